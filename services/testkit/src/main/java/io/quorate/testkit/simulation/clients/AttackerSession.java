package io.quorate.testkit.simulation.clients;

import static java.util.Objects.requireNonNull;

import io.quorate.crypto.Digest;
import io.quorate.crypto.Signer;
import io.quorate.message.ClientMessage;
import io.quorate.message.Message;
import io.quorate.message.ReplyMessage;
import io.quorate.protocol.batch.Bundle;
import io.quorate.protocol.batch.ClientRequest;
import io.quorate.protocol.batch.OpenSessionBundle;
import io.quorate.protocol.batch.RequestBundle;
import io.quorate.protocol.batch.RequestKind;
import io.quorate.protocol.batch.SessionId;
import io.quorate.protocol.limits.ProtocolLimits;
import io.quorate.testkit.simulation.cluster.SimulatedReplica;
import io.quorate.testkit.simulation.cluster.SimulationContext;
import io.quorate.testkit.simulation.cluster.SimulationSetup;
import io.quorate.testkit.simulation.service.CallSpec;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One session of an attacking client, on connections of its own. Its messages are valid, and are chosen to cost the
 * replicas as much as possible.
 */
public final class AttackerSession extends RawProtocolClient {
    private static final int REPEAT_MILLIS = 1000;

    private final String identity;

    private final Signer identityKey;
    private Signer key;
    private @Nullable Digest clusterId;
    private @Nullable SessionId id;
    private long view;
    private long next;
    private long acknowledged;
    /** The OPEN or bundle that has yet to be answered. It is repeated to {@code receivers}. */
    private @Nullable Bundle unanswered;

    private List<Integer> receivers = List.of();

    private boolean reading = true;

    public AttackerSession(SimulationContext context, String identity) {
        super(context, identity);
        this.identity = identity;
        identityKey = context.keys.client(identity, context.views.current()).identityKey();
        key = context.keys.newKey();
        connect();
    }

    /** Whether it is open, and its last bundle has been answered. */
    public boolean isIdle() {
        return id != null && unanswered == null;
    }

    /** How many bundles it has sent. */
    public long sent() {
        return next;
    }

    /**
     * Makes the next bundle acknowledge all results so far. Without this, the session makes the replicas keep its
     * results for as long as the protocol allows.
     */
    public void acknowledge() {
        acknowledged = next;
    }

    /** Sends a bundle, and repeats it until it is answered. */
    public void submit(List<Integer> replicas, List<CallSpec> jobs) {
        sendUntilAnswered(replicas, bundle(next++, jobs));
    }

    /** Returns a bundle that skips a sequence number, so that it can never be ordered. */
    public RequestBundle unorderable(List<CallSpec> jobs) {
        return bundle(next + 1, jobs);
    }

    /**
     * Sends copies of a message to each replica that has read nearly all the earlier ones. The function makes the
     * message for a replica's id.
     */
    public void flood(int copies, Function<Integer, Message> maker) {
        for (int replica : context.views.current().ids()) {
            if (requireNonNull(context.machines.get(replica)).keepsUpWith(address)) {
                Message message = maker.apply(replica);
                for (int i = 0; i < copies; i++) {
                    context.network.send(address, replica, message);
                }
            }
        }
    }

    public Message askAgain() {
        return new ClientMessage.AskAgain(requireNonNull(id), next - 1);
    }

    public Message read(int replier, CallSpec spec) {
        return new ClientMessage.Read(context.nextCall(), view, replier, List.of(spec.payload(0)));
    }

    /** Returns an empty bundle with the last bundle's number. Replicas answer it with that bundle's results. */
    public RequestBundle repetition() {
        return bundle(next - 1, List.of());
    }

    /**
     * Begins a frame of this length, and never ends it, on each connection that is not already in the middle of one.
     */
    public void beginFrames(int bytes) {
        for (SimulatedReplica replica : context.machines.values()) {
            if (replica.isRunning()) {
                replica.running().transport.onPartialFrame(address, bytes);
            }
        }
    }

    public void stopReading() {
        reading = false;
    }

    @Override
    public boolean isReading() {
        return reading;
    }

    public void kill() {
        exit(20);
    }

    /** Follows the session's progress. Unlike the production client, it believes any single replica. */
    @Override
    public void onMessage(int peer, long connection, Message message) {
        if (message instanceof ReplyMessage.Notice notice) {
            view = notice.view();
            if (clusterId == null) {
                clusterId = notice.clusterId();
                open();
            } else if (unanswered instanceof OpenSessionBundle open && notice.admitted()) {
                context.network.send(address, peer, new ClientMessage.Submit(open, peer, false));
            }
        } else if (message instanceof ReplyMessage.Opened opened
                && unanswered instanceof OpenSessionBundle open
                && opened.claim().equals(open.claim())) {
            id = opened.session();
            context.faultySessions.add(opened.session());
            unanswered = null;
        } else if (message instanceof ReplyMessage.Reply reply
                && reply.session().equals(id)
                && reply.number() == next - 1) {
            unanswered = null;
        } else if (message instanceof ReplyMessage.Expired expired
                && expired.session().equals(id)) {
            key = context.keys.newKey();
            open();
        }
    }

    private void open() {
        id = null;
        next = 0;
        acknowledged = 0;
        sendUntilAnswered(
                context.views.current().ids(),
                OpenSessionBundle.of(
                        requireNonNull(clusterId),
                        identity,
                        identityKey,
                        key.publicPart(),
                        context.setup.sessionTimeoutMillis,
                        SimulationSetup.MAX_REQUEST_BYTES));
    }

    private RequestBundle bundle(long number, List<CallSpec> jobs) {
        List<ClientRequest> requests = new ArrayList<>();
        for (CallSpec spec : jobs) {
            long call = context.nextCall();
            byte[] payload = spec.payload(call);
            if (spec.operation() == RequestKind.COMMAND) {
                context.calls.onFaultyClientCommand(call, identity, CallSpec.checksum(payload));
            }
            requests.add(new ClientRequest(spec.operation(), payload));
        }
        long oldest = Math.max(acknowledged, number - ProtocolLimits.UNACKNOWLEDGED_BUNDLES + 1);
        return RequestBundle.of(requireNonNull(clusterId), key, requireNonNull(id), number, oldest, false, requests);
    }

    private void sendUntilAnswered(List<Integer> replicas, Bundle bundle) {
        unanswered = bundle;
        receivers = replicas;
        send(bundle, false);
    }

    /**
     * Sends the bundle until it is answered. Each replica is asked for the whole results, rather than for their
     * digests.
     */
    private void send(Bundle bundle, boolean repeat) {
        if (isRunning() && bundle.equals(unanswered)) {
            for (int replica : receivers) {
                context.network.send(address, replica, new ClientMessage.Submit(bundle, replica, repeat));
            }
            context.world.schedule().afterMillis(REPEAT_MILLIS, () -> send(bundle, true));
        }
    }
}
