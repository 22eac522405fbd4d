package io.quorate.ordering.views;

import io.quorate.crypto.Digest;
import io.quorate.host.ReplicaHost;
import io.quorate.membership.View;
import io.quorate.message.PeerMessage;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Agrees on an id for a cluster whose logs are kept only in memory. After a restart of the whole cluster, nothing shows
 * how its members voted before. So each such start gets a new cluster id, made from a fresh nonce of every member.
 * Votes sign the id, so no earlier vote counts under the new one.
 *
 * <p>A replica that restarts while the cluster runs adopts the id that enough peers report. It is then not a founder,
 * and has to rejoin before it votes.
 */
public final class MemoryClusterIdAgreement {
    private static final long REPEAT_MILLIS = 250;

    private final ReplicaHost host;
    private final View view;
    private final Digest nonce;
    private final Map<Integer, PeerMessage.Founding> heard = new TreeMap<>();
    private List<Digest> founders = List.of();
    private long sendMillis = Long.MIN_VALUE;

    public MemoryClusterIdAgreement(ReplicaHost host) {
        this.host = host;
        this.view = host.keys().genesis().view();
        this.nonce = Digest.nonce(host.random());
        settle();
    }

    /**
     * The cluster's id. It is null until every member's nonce has been heard, or enough members report the same list of
     * nonces.
     */
    public @Nullable Digest clusterId() {
        return founders.isEmpty() ? null : host.keys().genesis().id(founders);
    }

    /** Whether this run's nonce is part of the id, so that no earlier run can have signed for it. */
    public boolean isFounder() {
        return founders.contains(nonce);
    }

    /** Whether the peer uses the same cluster id. If it does not, its other messages must be ignored. */
    public boolean agreesWith(int peer) {
        PeerMessage.Founding last = heard.get(peer);
        return last != null && !founders.isEmpty() && last.founders().equals(founders);
    }

    public void onMessage(int peer, PeerMessage.Founding message) {
        if (view.member(peer) != null) {
            heard.put(peer, message);
            settle();
        }
    }

    public void onPeerLink(int peer, boolean up) {
        heard.remove(peer);
        if (up) {
            host.network().send(peer, new PeerMessage.Founding(nonce, founders));
        }
    }

    public void onTick() {
        if (host.now() >= sendMillis) {
            announce();
        }
    }

    private void announce() {
        sendMillis = host.now() + REPEAT_MILLIS;
        host.network().broadcast(new PeerMessage.Founding(nonce, founders));
    }

    private void settle() {
        if (!founders.isEmpty()) {
            return;
        }
        List<List<Digest>> named =
                heard.values().stream().map(PeerMessage.Founding::founders).toList();
        List<Digest> own = view.ids().stream()
                .map(id -> id == host.self() ? nonce : nonceOf(id))
                .toList();
        List<List<Digest>> rivals =
                named.stream().filter(other -> !other.isEmpty()).distinct().toList();
        if (!own.contains(Digest.ZERO) && rivals.isEmpty()) {
            founders = own;
        } else if (!own.contains(Digest.ZERO)
                && rivals.size() == 1
                && rivals.get(0).contains(nonce)) {
            founders = rivals.get(0); // Another member may have restarted since these were heard.
        } else {
            founders = named.stream()
                    .filter(other -> !other.isEmpty() && view.quorum().vouchedBy(Collections.frequency(named, other)))
                    .findFirst()
                    .orElse(List.of());
        }
        if (!founders.isEmpty()) {
            announce();
        }
    }

    private Digest nonceOf(int peer) {
        PeerMessage.Founding last = heard.get(peer);
        return last == null ? Digest.ZERO : last.nonce();
    }
}
