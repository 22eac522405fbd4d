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
 * Gathers every reason to complain of the leader: its absence, its lateness, a request that it ignores, its pace.
 *
 * <p>No peer's claim stops a clock here, since a faulty leader can make correct replicas seem to be ahead of each other
 * whenever it likes. A replica that lags may still be waiting for something that is long decided. So when a timer runs
 * out, it notes how far a correct peer has got, once, and complains when it has got there itself and the reason stands.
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

    /** The instance to reach before complaining; {@link Long#MAX_VALUE} while no timer has run out. */
    private long complainAt = Long.MAX_VALUE;

    /** The pool's timers must run on the suspicion's clock. */
    Watch(Host host, VoteJournal journal, Suspicion suspicion, Pending pending, Latencies latencies) {
        this.journal = journal;
        this.suspicion = suspicion;
        this.pending = pending;
        this.latencies = latencies;
        pace = new Pace(host, pending, latencies);
    }

    /**
     * Time does not count against the leader while this replica's own disk is behind.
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
     * For a replica that may vote, once after each tick.
     *
     * @param unfinished whether it needs the open instance to be decided
     * @param alsoLate a reason from a timer that is kept elsewhere
     */
    @Nullable
    String complaint(Ledger ledger, LeaderChange leaderChange, boolean unfinished, @Nullable String alsoLate) {
        View view = ledger.view();
        String reason = suspicion.lateness(view, leaderChange, unfinished);
        reason = reason == null ? alsoLate : reason;
        if (pending.isOverdue(suspicion.timeoutMillis())) {
            reason = "a request that was forwarded to it is still not ordered";
        }
        // A claim that is withdrawn lowers the mark: a peer that restarts may forget a decision that only it had.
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

    /** Before the batch's bundles leave the pool. */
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

    /** A leader keeps its debt, and pending bundles their timers, so that changes of view cannot shield it. */
    void onNewView(boolean sameLeader) {
        if (!sameLeader) {
            pace.onNewLeader();
        }
        suspicion.onNewRegency(false);
    }
}
