package io.quorate.ordering;

import io.quorate.chain.Batch;
import io.quorate.host.Host;
import io.quorate.ledger.Ledger;
import io.quorate.membership.View;
import io.quorate.ordering.consensus.VoteJournal;
import io.quorate.ordering.leaderchange.LeaderChange;
import io.quorate.ordering.pending.Pending;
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
final class Watch {
    private final VoteJournal journal;
    private final Suspicion suspicion;
    private final Pending pending;
    private final Latencies latencies;
    private final Pace pace;
    private boolean regencyDecided = true;
    private long wantedAtLastTick;
    private boolean diskBehind;
    private long vouchedDecided;

    /** The instance to decide before complaining, or {@link Long#MAX_VALUE} while no timer has run out. */
    private long complainAt = Long.MAX_VALUE;

    /** The timers of the waiting bundles must run on the clock of the given timeouts. */
    Watch(Host host, VoteJournal journal, Suspicion suspicion, Pending pending, Latencies latencies) {
        this.journal = journal;
        this.suspicion = suspicion;
        this.pending = pending;
        this.latencies = latencies;
        pace = new Pace(host, pending, latencies);
    }

    /**
     * Advances the timers, unless this replica's own disk is behind, which means that a sync wanted at the last tick is
     * not done yet.
     *
     * @param vouched an instance that a correct peer has decided
     */
    void onTick(long vouched) {
        vouchedDecided = vouched;
        diskBehind = !journal.isSynced(wantedAtLastTick);
        wantedAtLastTick = journal.wanted();
        latencies.onTick();
        suspicion.onTick(diskBehind);
    }

    /**
     * Returns why the leader should be replaced, or null. A replica that may vote calls it once after each tick.
     *
     * @param unfinished whether this replica needs the open instance to be decided
     * @param alsoLate a reason from a timer that is kept elsewhere, or null
     */
    @Nullable
    String complaint(Ledger ledger, LeaderChange leaderChange, boolean unfinished, @Nullable String alsoLate) {
        View view = ledger.view();
        String reason = suspicion.lateness(view, leaderChange, unfinished);
        reason = reason == null ? alsoLate : reason;
        if (pending.isOverdue(suspicion.timeoutMillis())) {
            reason = "a request that was forwarded to it is still not ordered";
        }
        // The instance to wait for can fall but never rise. It must be able to fall, because a peer that restarts may
        // forget a decision that only it had.
        complainAt = reason == null ? Long.MAX_VALUE : Math.min(complainAt, vouchedDecided);
        if (ledger.instance() < complainAt) {
            reason = null;
        }
        if (pace.onTick(diskBehind, vouchedDecided)) {
            reason = "it orders requests far more slowly than the network and the disks allow";
        }
        return reason == null ? suspicion.absence(view, leaderChange) : reason;
    }

    void afterBurst(int leader, boolean follows) {
        latencies.watch(journal);
        if (follows) {
            pace.watch(leader);
        }
    }

    /** Call it before the batch's bundles leave the pool. */
    void onDecided(Batch batch, long fetchMillis) {
        pace.onDecided(batch, fetchMillis);
    }

    /** A state transfer has passed over some decisions. */
    void onSkipped() {
        pace.onSkipped();
    }

    void onNewInstance() {
        suspicion.onDecided();
        regencyDecided = true;
    }

    void onNewRegency() {
        complainAt = Long.MAX_VALUE;
        pace.onNewLeader();
        suspicion.onNewRegency(!regencyDecided);
        regencyDecided = false;
    }

    /**
     * A leader that stays keeps its debt, and waiting bundles keep their timers, so that a slow leader cannot escape
     * through changes of view.
     */
    void onNewView(boolean sameLeader) {
        if (!sameLeader) {
            pace.onNewLeader();
        }
        suspicion.onNewRegency(false);
    }
}
