package io.quorate.benchmarks.faulty.traffic;

import static java.util.Objects.requireNonNull;

import io.quorate.benchmarks.EchoService;
import io.quorate.benchmarks.faulty.FaultyProcessControl;
import io.quorate.crypto.Digest;
import io.quorate.crypto.Signer;
import io.quorate.host.ReplicaSettings;
import io.quorate.identity.PartyIdentity;
import io.quorate.message.ClientMessage;
import io.quorate.message.Message;
import io.quorate.message.ReplyMessage;
import io.quorate.protocol.batch.ClientRequest;
import io.quorate.protocol.batch.OpenSessionBundle;
import io.quorate.protocol.batch.RequestBundle;
import io.quorate.protocol.batch.RequestKind;
import io.quorate.protocol.batch.SessionId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A client session over raw connections, whose owner decides what each bundle holds, when it is sent and which replicas
 * get it. It asks no replica for whole results, so only their digests come back, however large they are. One thread at
 * a time may use it.
 */
final class ScriptedRawSession {
    private static final int NO_REPLIER = -1;
    private static final long TIMEOUT_MILLIS = 600_000;
    private static final long RESEND_MILLIS = 2000;

    private final AttackTarget target;
    private final PartyIdentity identity;
    private final Supplier<List<Integer>> recipients;
    private final Digest clusterId;
    private final Signer key = RawFloodSession.newKey();
    private final OpenSessionBundle open;
    private final Map<Integer, ReconnectingRawLink> links = new HashMap<>();
    private final NavigableMap<Long, byte[]> unanswered = new ConcurrentSkipListMap<>();
    private volatile @Nullable SessionId id;
    private long next;

    /** Opens the session, and returns once that has succeeded. {@code recipients} is asked again at each send. */
    ScriptedRawSession(AttackTarget target, PartyIdentity identity, Supplier<List<Integer>> recipients) {
        this.target = target;
        this.identity = identity;
        this.recipients = recipients;
        clusterId = identity.genesis().id();
        int maxReplyBytes = ReplicaSettings.DEFAULTS.maxRequestBytes();
        open = OpenSessionBundle.of(
                clusterId, identity.name(), identity.signer(), key.publicPart(), TIMEOUT_MILLIS, maxReplyBytes);
        List<byte[]> opening = List.of(RawLink.frame(new ClientMessage.Submit(open, NO_REPLIER, false)));
        do {
            transmit(opening);
        } while (!await(() -> id != null));
    }

    /** A command of the echo service. */
    static ClientRequest echo(int requestBytes, int resultBytes) {
        return new ClientRequest(RequestKind.COMMAND, EchoService.request(requestBytes, resultBytes));
    }

    SessionId id() {
        return requireNonNull(id);
    }

    /** Its connection to a replica, on which that replica sends its results. */
    ReconnectingRawLink link(int replica) {
        return links.computeIfAbsent(
                replica,
                absent -> new ReconnectingRawLink(target, identity, replica, RawLink.Purpose.CLIENT, this::onMessage));
    }

    /** Sends the next bundle without waiting. */
    void send(List<ClientRequest> requests) {
        prepare(requests).run();
    }

    /**
     * Signs the next bundle, and returns the action that sends it. The bundle acknowledges all earlier ones, whether or
     * not they were answered.
     */
    Runnable prepare(List<ClientRequest> requests) {
        RequestBundle bundle = RequestBundle.of(clusterId, key, id(), next, next, false, requests);
        byte[] frame = RawLink.frame(new ClientMessage.Submit(bundle, NO_REPLIER, false));
        unanswered.put(next++, frame);
        return () -> transmit(List.of(frame));
    }

    /** Waits until some replica has executed every bundle, and sends again those that seem to have been dropped. */
    void awaitResults() {
        while (!await(unanswered::isEmpty)) {
            transmit(List.copyOf(unanswered.values()));
        }
    }

    private void transmit(List<byte[]> frames) {
        recipients.get().forEach(replica -> link(replica).send(frames));
    }

    private synchronized boolean await(BooleanSupplier condition) {
        long endNanos = System.nanoTime() + RESEND_MILLIS * 1_000_000;
        try {
            while (!condition.getAsBoolean() && System.nanoTime() < endNanos) {
                wait(Math.max(1, (endNanos - System.nanoTime()) / 1_000_000));
            }
        } catch (InterruptedException e) {
            FaultyProcessControl.fail(e);
        }
        return condition.getAsBoolean();
    }

    private synchronized void onMessage(Message message) {
        if (message instanceof ReplyMessage.Opened opened && opened.claim().equals(open.claim())) {
            id = opened.session();
        } else if (message instanceof ReplyMessage.Reply reply
                && reply.session().equals(id)) {
            Map<Long, byte[]> answered = unanswered.headMap(reply.number(), true);
            target.executedBundles.add(answered.size());
            answered.clear();
        }
        notifyAll();
    }
}
