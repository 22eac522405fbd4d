package io.quorate.accounting;

import io.quorate.chain.Decision;
import io.quorate.crypto.SignatureScheme;
import io.quorate.crypto.Signer;
import io.quorate.crypto.Verifier;
import io.quorate.host.Event;
import io.quorate.host.Host;
import io.quorate.membership.Member;
import io.quorate.message.Message;
import io.quorate.storage.Checkpoint;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The accounts of the replicas that this one is linked with. Unless a method says otherwise, it is for ordering. */
public final class PeerAccounts {
    /** Longer than needed, so that a flood is not let in again at every moment. */
    private static final long SHORTEST_PAUSE_MILLIS = 500;

    private record Entry(Member member, PeerAccount account) {}

    private final Host host;
    private volatile Map<Integer, Entry> entries = Map.of();

    /** The peer whose message is being handled. Whatever ordering sends to it meanwhile is an answer. */
    private @Nullable Integer asker;

    private int verifications;

    PeerAccounts(Host host) {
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

    /** Charges a message that has arrived, and pauses a peer that is past its means. */
    public void onMessage(int peer, Message message) {
        PeerAccount account = of(peer);
        pause(peer, account == null ? 0 : account.onMessage(message));
    }

    private void pause(int peer, long overdrawnMillis) {
        if (overdrawnMillis > 0) {
            host.count(Event.PAUSED_SENDER);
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

    /** The same scheme, whose checks count toward {@link #answering}. Only ordering's own thread may use it. */
    public SignatureScheme counting(SignatureScheme scheme) {
        return new SignatureScheme() {
            @Override
            public Signer signer(byte[] privateKey) {
                return scheme.signer(privateKey);
            }

            @Override
            public Verifier verifier(byte[] publicKey) {
                Verifier verifier = scheme.verifier(publicKey);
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

    /** For any thread. */
    void onRejected(int peer) {
        PeerAccount account = of(peer);
        pause(peer, account == null ? 0 : account.onRejected());
    }

    /** For any thread. */
    void onAsked(int peer) {
        PeerAccount account = of(peer);
        if (account != null) {
            account.onAsked();
        }
    }

    /**
     * For any thread, before it reads decisions or a checkpoint for a peer. In the crash model no peer lies, so one that
     * asks is in need.
     */
    public boolean mayReadHistory(int peer) {
        PeerAccount account = of(peer);
        return account == null || !host.known().get().quorum().byzantine() || account.mayReadHistory(recoveryBytes());
    }

    /** For any thread. */
    void onHistorySent(int peer, int bytes) {
        PeerAccount account = of(peer);
        if (account != null) {
            account.onHistorySent(bytes, recoveryBytes());
        }
    }

    /** What a peer with an empty disk may need: the state, and two periods of the log. More comes slowly. */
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
