package io.quorate.ordering.suspicion;

import io.quorate.host.ReplicaHost;
import io.quorate.ledger.Ledger;
import io.quorate.membership.View;
import io.quorate.ordering.consensus.VoteJournal;
import io.quorate.ordering.leaderchange.LeaderChange;
import io.quorate.ordering.peers.PeerLatencies;
import io.quorate.ordering.pending.PendingBundles;
import io.quorate.protocol.batch.Batch;
import org.jspecify.annotations.Nullable;

/**
 * Decides, at each tick, whether a replica should ask for a new leader. It gathers every reason: the leader is absent
 * or silent, an instance stays undecided, a forwarded request is not ordered, or the leader is too slow.
 *
 * <p>No peer's claim stops a timer, since a faulty leader can make correct replicas seem to be ahead of each other
 * whenever it likes. But a replica that really lags may be waiting for something that was decided long ago. So when a
 * timer runs out, the replica notes once how far a correct peer has got, and complains only when it has got there
 * itself and the reason still stands.
 */
public final class LeaderMonitor {
    private final VoteJournal journal;
    private final LeaderTimeouts timeouts;
    private final PendingBundles pending;
    private final PeerLatencies latencies;
    private final SlowLeaderDetector slowLeaders;
    private boolean regencyDecided = true;
    private long wantedAtLastTick;
    private boolean diskBehind;
    private long vouchedDecided;

    /** The instance to decide before complaining, or {@link Long#MAX_VALUE} while no timer has run out. */
    private long complainAt = Long.MAX_VALUE;

    /** The timers of the waiting bundles must run on the clock of the given timeouts. */
    public LeaderMonitor(
            ReplicaHost host,
            VoteJournal journal,
            LeaderTimeouts timeouts,
            PendingBundles pending,
            PeerLatencies latencies) {
        this.journal = journal;
        this.timeouts = timeouts;
        this.pending = pending;
        this.latencies = latencies;
        slowLeaders = new SlowLeaderDetector(host, pending, latencies);
    }

    /**
     * Advances the timers, unless this replica's own disk is behind, which means that a sync wanted at the last tick is
     * not done yet.
     *
     * @param vouched an instance that a correct peer has decided
     */
    public void onTick(long vouched) {
        vouchedDecided = vouched;
        diskBehind = !journal.isSynced(wantedAtLastTick);
        wantedAtLastTick = journal.wanted();
        latencies.onTick();
        timeouts.onTick(diskBehind);
    }

    /**
     * Returns why the leader should be replaced, or null. A replica that may vote calls it once after each tick.
     *
     * @param unfinished whether this replica needs the open instance to be decided
     * @param alsoLate a reason from a timer that is kept elsewhere, or null
     */
    public @Nullable String complaint(
            Ledger ledger, LeaderChange leaderChange, boolean unfinished, @Nullable String alsoLate) {
        View view = ledger.view();
        String reason = timeouts.lateness(view, leaderChange, unfinished);
        reason = reason == null ? alsoLate : reason;
        if (pending.isOverdue(timeouts.timeoutMillis())) {
            reason = "a request that was forwarded to it is still not ordered";
        }
        // The instance to wait for can fall but never rise. It must be able to fall, because a peer that restarts may
        // forget a decision that only it had.
        complainAt = reason == null ? Long.MAX_VALUE : Math.min(complainAt, vouchedDecided);
        if (ledger.instance() < complainAt) {
            reason = null;
        }
        if (slowLeaders.onTick(diskBehind, vouchedDecided)) {
            reason = "it orders requests far more slowly than the network and the disks allow";
        }
        return reason == null ? timeouts.absence(view, leaderChange) : reason;
    }

    public void afterBurst(int leader, boolean follows) {
        latencies.timeSyncs(journal);
        if (follows) {
            slowLeaders.watch(leader);
        }
    }

    /** Call it before the batch's bundles leave the pool. */
    public void onDecided(Batch batch, long fetchMillis) {
        slowLeaders.onDecided(batch, fetchMillis);
    }

    /** A state transfer has passed over some decisions. */
    public void onSkipped() {
        slowLeaders.onSkipped();
    }

    public void onNewInstance() {
        timeouts.onDecided();
        regencyDecided = true;
    }

    public void onNewRegency() {
        complainAt = Long.MAX_VALUE;
        slowLeaders.onNewLeader();
        timeouts.onNewRegency(!regencyDecided);
        regencyDecided = false;
    }

    /**
     * A leader that stays keeps its debt, and waiting bundles keep their timers, so that a slow leader cannot escape
     * through changes of view.
     */
    public void onNewView(boolean sameLeader) {
        if (!sameLeader) {
            slowLeaders.onNewLeader();
        }
        timeouts.onNewRegency(false);
    }
}
