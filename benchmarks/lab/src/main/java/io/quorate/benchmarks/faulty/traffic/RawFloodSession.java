package io.quorate.benchmarks.faulty.traffic;

import io.quorate.crypto.Digest;
import io.quorate.crypto.Ed25519Scheme;
import io.quorate.crypto.SignatureScheme;
import io.quorate.crypto.Signer;
import io.quorate.identity.PartyIdentity;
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
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * One session of a {@link RawFlood}. It keeps as many signed bundles ready as the protocol lets a session have
 * unacknowledged, each with one command. Thread-safe.
 */
final class RawFloodSession {
    private final Digest clusterId;
    private final OpenSessionBundle open;
    private final Signer key;
    private final List<ClientRequest> content;
    private final NavigableMap<Long, byte[]> window = new TreeMap<>();
    private @Nullable SessionId id;
    private long executed;

    /**
     * Prepares the OPEN, and sends nothing.
     *
     * @param forging whether the bundles are signed with a different key from the one that opens the session
     */
    RawFloodSession(PartyIdentity identity, byte[] command, boolean forging) {
        clusterId = identity.genesis().id();
        Signer announced = newKey();
        open = open(identity, identity.signer(), announced);
        key = forging ? newKey() : announced;
        content = List.of(new ClientRequest(RequestKind.COMMAND, command));
    }

    /**
     * Makes an OPEN whose signature is well formed but wrong, so that a replica must do a whole verification to reject
     * it.
     */
    static byte[] forgedOpen(PartyIdentity identity) {
        Signer genuine = identity.signer();
        Signer forger = new Signer() {
            @Override
            public byte[] publicPart() {
                return genuine.publicPart();
            }

            @Override
            public byte[] sign(byte[] message) {
                return genuine.sign(new byte[0]);
            }
        };
        return submit(open(identity, forger, newKey()));
    }

    synchronized long executed() {
        return executed;
    }

    /** The frame that asks for this session, until it is open. */
    synchronized List<byte[]> opening() {
        return id == null ? List.of(submit(open)) : List.of();
    }

    /** The frames of the unanswered bundles, by number, from this one on. */
    synchronized NavigableMap<Long, byte[]> unanswered(long from) {
        for (long number = executed + window.size();
                id != null && window.size() < ProtocolLimits.UNACKNOWLEDGED_BUNDLES;
                number++) {
            window.put(number, submit(RequestBundle.of(clusterId, key, id, number, executed, false, content)));
        }
        return new TreeMap<>(window.tailMap(from, true));
    }

    /**
     * Follows the session's progress. It believes the first replica that answers, so that it can send further bundles
     * as early as possible.
     */
    synchronized void onMessage(Message message) {
        if (message instanceof ReplyMessage.Opened opened && opened.claim().equals(open.claim())) {
            id = opened.session();
        } else if (message instanceof ReplyMessage.Reply reply
                && reply.session().equals(id)) {
            executed = Math.max(executed, reply.number() + 1);
            window.headMap(executed).clear();
        }
    }

    private static OpenSessionBundle open(PartyIdentity identity, Signer identityKey, Signer sessionKey) {
        return OpenSessionBundle.of(
                identity.genesis().id(), identity.name(), identityKey, sessionKey.publicPart(), 600_000, 1024);
    }

    private static byte[] submit(Bundle bundle) {
        return RawLink.frame(new ClientMessage.Submit(bundle, 0, false));
    }

    static Signer newKey() {
        byte[] secret = new byte[SignatureScheme.KEY_BYTES];
        ThreadLocalRandom.current().nextBytes(secret);
        return new Ed25519Scheme().signer(secret);
    }
}
