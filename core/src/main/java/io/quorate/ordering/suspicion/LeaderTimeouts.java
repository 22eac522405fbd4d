package io.quorate.ordering.suspicion;

import io.quorate.host.ReplicaHost;
import io.quorate.membership.View;
import io.quorate.message.ParticipationState;
import io.quorate.message.PeerMessage.Position;
import io.quorate.ordering.leaderchange.LeaderChange;
import io.quorate.ordering.peers.PeerLatencies;
import io.quorate.ordering.peers.PeerProgress;
import org.jspecify.annotations.Nullable;

/**
 * The timeouts after which a replica complains that the leader is absent, silent or not deciding.
 *
 * <p>They run on a clock of their own, which stands still while this replica's disk is behind or its process is paused.
 * So a replica's own slowness does not count against the leader. Nothing that a peer says stops that clock, so a faulty
 * leader cannot put off a complaint. The timeout doubles with each regency that decides nothing, and halves with quick
 * decisions.
 */
public final class LeaderTimeouts {
    /** The most that the clock advances in one tick. A longer gap between ticks means that this process was paused. */
    private static final long LONGEST_TICK_MILLIS = 175;

    private static final int MOST_DOUBLINGS = 6;

    private final ReplicaHost host;
    private final PeerProgress peers;
    private final PeerLatencies latencies;
    private long lastTickMillis;
    private long now;
    private long heardMillis;
    private long progressMillis;
    private int doublings;

    public LeaderTimeouts(ReplicaHost host, PeerProgress peers, PeerLatencies latencies) {
        this.latencies = latencies;
        this.host = host;
        this.peers = peers;
        this.lastTickMillis = host.now();
    }

    public long now() {
        return now;
    }

    /**
     * The current timeout. Doubling is meant for delays that are unknown, so it applies to the setting and not to the
     * measured round trips.
     */
    public long timeoutMillis() {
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

    public void onNewRegency(boolean lastDecidedNothing) {
        if (lastDecidedNothing) {
            doublings = Math.min(doublings + 1, MOST_DOUBLINGS);
        }
        heardMillis = now;
        progressMillis = now;
    }

    /**
     * Returns a reason to replace the leader that needs no waiting, or null: its connection has closed, or it has lost
     * its votes.
     */
    @Nullable
    String absence(View view, LeaderChange leaderChange) {
        if (leaderChange.leader() == host.self() || isIsolated(view)) {
            return null;
        }
        PeerProgress.Peer leader = peers.get(leaderChange.leader());
        Position position = leader.position;
        if (!leader.linked && leader.everLinked) {
            return "its connection is gone";
        }
        if (position != null
                && position.standing() == ParticipationState.LEARNING
                && position.view() == view.number()) {
            return "it has lost its votes";
        }
        return null;
    }

    /**
     * Returns a reason to replace the leader if an instance has stayed undecided, or the leader silent, for too long.
     * Otherwise it returns null.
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
        PeerProgress.Peer leader = peers.get(leaderChange.leader());
        if (leader.heard || isolated) {
            heardMillis = now;
        }
        leader.heard = false;
        // Replicas that are started together come up some moments apart.
        boolean starting = !leader.everLinked && leaderChange.regency() == 0;
        long allowedMillis =
                Math.max(starting ? 4 * timeoutMillis() : timeoutMillis() * 3 / 2, 3 * PeerProgress.POSITION_MILLIS);
        return now - heardMillis > allowedMillis ? "it has been silent for " + (now - heardMillis) + " ms" : null;
    }

    /**
     * Whether this replica reaches at most f members, itself included. It then does not complain, because the fault is
     * probably its own, and its STOP would still count once the links are back.
     */
    private boolean isIsolated(View view) {
        return !view.quorum()
                .outnumbersFaults(peers.votersWhere(view, peer -> peer.linked).size() + 1);
    }
}
