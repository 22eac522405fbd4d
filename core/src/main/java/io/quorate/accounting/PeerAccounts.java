package io.quorate.accounting;

import io.quorate.crypto.SignatureScheme;
import io.quorate.crypto.SignatureVerifier;
import io.quorate.crypto.Signer;
import io.quorate.host.CountedEvent;
import io.quorate.host.ReplicaHost;
import io.quorate.membership.Member;
import io.quorate.message.Message;
import io.quorate.protocol.vote.Decision;
import io.quorate.storage.Checkpoint;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The accounts of the replicas that this one is linked with. It charges their messages, and pauses a peer that costs
 * too much. Unless a method says otherwise, only the ordering thread may call it.
 */
public final class PeerAccounts {
    /**
     * The least time for which a peer is paused, so that a flooding peer is not let in again after every few
     * milliseconds.
     */
    private static final long SHORTEST_PAUSE_MILLIS = 500;

    private record Entry(Member member, PeerAccount account) {}

    private final ReplicaHost host;
    private volatile Map<Integer, Entry> entries = Map.of();

    /** The peer whose message is being handled. Whatever ordering sends to it meanwhile is an answer. */
    private @Nullable Integer asker;

    private int verifications;

    PeerAccounts(ReplicaHost host) {
        this.host = host;
    }

    /** An account belongs to a replica's keys, so one that takes over an id starts with no debt. */
    void keepOnly(List<Member> peers) {
        Map<Integer, Entry> kept = new TreeMap<>();
        for (Member peer : peers) {
            Entry old = entries.get(peer.id());
            kept.put(
                    peer.id(),
                    old != null && old.member().hasKeysOf(peer)
                            ? old
                            : new Entry(
                                    peer,
                                    new PeerAccount(
                                            host.clock(), host.settings().maxRequestBytes())));
        }
        entries = kept;
    }

    /** Charges a message that has arrived, and pauses the peer if it is past its limit. */
    public void onMessage(int peer, Message message) {
        PeerAccount account = of(peer);
        pause(peer, account == null ? 0 : account.onMessage(message));
    }

    private void pause(int peer, long overdrawnMillis) {
        if (overdrawnMillis > 0) {
            host.count(CountedEvent.PAUSED_SENDER);
            host.network().pause(peer, Math.max(overdrawnMillis, SHORTEST_PAUSE_MILLIS));
        }
    }

    /** Runs the handling of a peer's message, and charges the peer for the answers and signature checks that it causes. */
    public void answering(int peer, Runnable handling) {
        asker = peer;
        verifications = 0;
        try {
            handling.run();
        } finally {
            asker = null;
        }
        PeerAccount account = verifications == 0 ? null : of(peer);
        if (account != null) {
            pause(peer, account.onVerified(verifications));
        }
    }

    /**
     * Wraps a scheme so that the signatures which it verifies during {@link #answering} are charged to the peer. Only
     * the ordering thread may use the result.
     */
    public SignatureScheme counting(SignatureScheme scheme) {
        return new SignatureScheme() {
            @Override
            public Signer signer(byte[] privateKey) {
                return scheme.signer(privateKey);
            }

            @Override
            public SignatureVerifier verifier(byte[] publicKey) {
                SignatureVerifier verifier = scheme.verifier(publicKey);
                return (message, signature) -> {
                    verifications++;
                    return verifier.verify(message, signature);
                };
            }
        };
    }

    /** Charges a message that ordering is about to send, and returns whether to send it. */
    boolean maySend(int peer, Message message) {
        PeerAccount account = asker != null && asker == peer ? of(peer) : null;
        return account == null || account.tryAnswer(message.encodedBytes());
    }

    public void onDecided(Decision decision) {
        long bytes = decision.encodedBytes();
        boolean own = decision.batch().header().proposer() == host.self();
        entries.values().forEach(entry -> entry.account().onDecided(bytes, own));
    }

    /** Charges an invalid message, and pauses the peer if it is past its limit. Any thread may call it. */
    void onRejected(int peer) {
        PeerAccount account = of(peer);
        pause(peer, account == null ? 0 : account.onRejected());
    }

    /** Notes a request to the peer, whose answer will be free. Any thread may call it. */
    void onAsked(int peer) {
        PeerAccount account = of(peer);
        if (account != null) {
            account.onAsked();
        }
    }

    /**
     * Whether decisions or a checkpoint may be read from the disk for a peer. In the crash model they always may, since
     * no peer asks without need. Any thread may call it.
     */
    public boolean mayReadHistory(int peer) {
        PeerAccount account = of(peer);
        return account == null || !host.known().get().quorum().byzantine() || account.mayReadHistory(recoveryBytes());
    }

    /** Charges decisions, offers or a chunk that were sent to the peer. Any thread may call it. */
    void onHistorySent(int peer, int bytes) {
        PeerAccount account = of(peer);
        if (account != null) {
            account.onHistorySent(bytes, recoveryBytes());
        }
    }

    /**
     * How much a peer with an empty disk may need: twice the size of the state and of one checkpoint period's log.
     * Anything more is sent at a low rate.
     */
    private long recoveryBytes() {
        List<Checkpoint> checkpoints = host.storage().checkpoints().list();
        long stateBytes = checkpoints.isEmpty() ? 0 : checkpoints.get(0).bytes();
        long periodBytes = host.settings().checkpointing().periodBytes(stateBytes);
        return 2 * (stateBytes + Math.max(periodBytes, host.settings().maxRequestBytes()));
    }

    private @Nullable PeerAccount of(int peer) {
        Entry entry = entries.get(peer);
        return entry == null ? null : entry.account();
    }
}
