package io.quorate.ordering;

import io.quorate.host.Host;
import io.quorate.membership.View;
import io.quorate.message.PeerMessage.Position;
import io.quorate.message.Standing;
import io.quorate.ordering.leaderchange.LeaderChange;
import org.jspecify.annotations.Nullable;

/**
 * Decides when to complain of the leader. Its clock stands still while this replica's own disk or process does, and
 * for no other reason, so its own slowness deposes nobody and a leader cannot talk its way out.
 */
final class Suspicion {
    /** A longer gap between ticks was a pause of this process. */
    private static final long LONGEST_TICK_MILLIS = 175;

    private static final int MOST_DOUBLINGS = 6;

    private final Host host;
    private final Peers peers;
    private final Latencies latencies;
    private long lastTickMillis;
    private long now;
    private long heardMillis;
    private long progressMillis;
    private int doublings;

    Suspicion(Host host, Peers peers, Latencies latencies) {
        this.latencies = latencies;
        this.host = host;
        this.peers = peers;
        this.lastTickMillis = host.now();
    }

    long now() {
        return now;
    }

    /** Doubling is for delays that are not known, so what has been measured is not doubled too. */
    long timeoutMillis() {
        return Math.max(host.settings().timeoutMillis() << doublings, latencies.timeoutMillis());
    }

    void onTick(boolean diskBehind) {
        now += diskBehind ? 0 : Math.min(host.now() - lastTickMillis, LONGEST_TICK_MILLIS);
        lastTickMillis = host.now();
    }

    void onDecided() {
        if (doublings > 0 && now - progressMillis < timeoutMillis() / 4) {
            doublings--;
        }
        progressMillis = now;
    }

    void onNewRegency(boolean lastDecidedNothing) {
        if (lastDecidedNothing) {
            doublings = Math.min(doublings + 1, MOST_DOUBLINGS);
        }
        heardMillis = now;
        progressMillis = now;
    }

    /** Why the leader cannot lead, if that is plain without waiting. */
    @Nullable
    String absence(View view, LeaderChange leaderChange) {
        if (leaderChange.leader() == host.self() || isIsolated(view)) {
            return null;
        }
        Peers.Peer leader = peers.get(leaderChange.leader());
        Position position = leader.position;
        if (!leader.linked && leader.everLinked) {
            return "its connection is gone";
        }
        if (position != null && position.standing() == Standing.LEARNING && position.view() == view.number()) {
            return "it has lost its votes";
        }
        return null;
    }

    /**
     * Why the leader has had long enough, if it has.
     *
     * @param unfinished whether this replica needs the open instance to be decided
     */
    @Nullable
    String lateness(View view, LeaderChange leaderChange, boolean unfinished) {
        boolean isolated = isIsolated(view);
        if (!unfinished || isolated) {
            progressMillis = now;
        }
        if (now - progressMillis > 2 * timeoutMillis()) {
            return "an instance has stayed undecided for " + (now - progressMillis) + " ms";
        }
        if (leaderChange.leader() == host.self()) {
            return null;
        }
        Peers.Peer leader = peers.get(leaderChange.leader());
        if (leader.heard || isolated) {
            heardMillis = now;
        }
        leader.heard = false;
        // Replicas that are started together come up some moments apart.
        boolean starting = !leader.everLinked && leaderChange.regency() == 0;
        long allowedMillis =
                Math.max(starting ? 4 * timeoutMillis() : timeoutMillis() * 3 / 2, 3 * Peers.POSITION_MILLIS);
        return now - heardMillis > allowedMillis ? "it has been silent for " + (now - heardMillis) + " ms" : null;
    }

    /** Without enough links for a quorum a complaint achieves nothing, and would linger once they are back. */
    private boolean isIsolated(View view) {
        return !view.quorum()
                .outnumbersFaults(peers.votersWhere(view, peer -> peer.linked).size() + 1);
    }
}
