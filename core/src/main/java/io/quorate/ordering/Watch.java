package io.quorate.ordering;

import io.quorate.chain.Batch;
import io.quorate.host.Host;
import io.quorate.membership.View;
import io.quorate.ordering.leaderchange.LeaderChange;
import io.quorate.ordering.pending.Pending;
import org.jspecify.annotations.Nullable;

/** Gathers every reason to complain of the leader: its absence, its lateness, a request that it ignores, its pace. */
final class Watch {
    private final Journal journal;
    private final Suspicion suspicion;
    private final Pending pending;
    private final Latencies latencies;
    private final Pace pace;
    private boolean termDecided = true;
    private long wantedAtLastTick;
    private boolean behind;

    /** The pool's timers must run on the suspicion's clock. */
    Watch(Host host, Journal journal, Suspicion suspicion, Pending pending, Latencies latencies) {
        this.journal = journal;
        this.suspicion = suspicion;
        this.pending = pending;
        this.latencies = latencies;
        pace = new Pace(host, pending, latencies);
    }

    /** Time does not count against the leader while this replica lags behind its peers, or its disk behind it. */
    void onTick(boolean behindPeers) {
        behind = behindPeers || !journal.isSynced(wantedAtLastTick);
        wantedAtLastTick = journal.wanted();
        latencies.onTick();
        suspicion.onTick(behind);
    }

    /**
     * For a replica that may vote, once after each tick.
     *
     * @param unfinished whether it needs the open instance to be decided
     */
    @Nullable
    String complaint(View view, LeaderChange term, boolean unfinished) {
        String reason = suspicion.lateness(view, term, unfinished);
        if (pending.isOverdue(suspicion.timeoutMillis())) {
            reason = "a request that was forwarded to it is still not ordered";
        }
        if (pace.onTick(behind)) {
            reason = "it orders requests far more slowly than the network and the disks allow";
        }
        return reason == null ? suspicion.absence(view, term) : reason;
    }

    void afterBurst(int leader, boolean follows) {
        latencies.watch(journal);
        if (follows) {
            pace.watch(leader);
        }
    }

    /** Before the batch's bundles leave the pool. */
    void onDecided(Batch batch) {
        pace.onDecided(batch);
    }

    void onNewInstance() {
        suspicion.onDecided();
        termDecided = true;
    }

    void onNewRegency() {
        pace.onNewLeader();
        suspicion.onNewRegency(!termDecided);
        termDecided = false;
    }

    /** A leader keeps its debt, and pending bundles their timers, so that changes of view cannot shield it. */
    void onNewView(boolean sameLeader) {
        if (!sameLeader) {
            pace.onNewLeader();
        }
        suspicion.onNewRegency(false);
    }
}
