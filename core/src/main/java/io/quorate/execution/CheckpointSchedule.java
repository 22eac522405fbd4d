package io.quorate.execution;

import io.quorate.host.ReplicaSettings.Checkpointing;
import io.quorate.ledger.Ledger;
import io.quorate.membership.View;

/** Decides when a replica takes a checkpoint: at its own point of each period, so that the others answer meanwhile. */
final class CheckpointSchedule {
    /**
     * Any client can leave results unacknowledged, and every checkpoint then writes them again. So a point is passed over
     * until the log has grown by this many times their size. Their pool is small enough that this is no more log than a
     * full state needs.
     */
    private static final int LOG_BYTES_PER_RESULT_BYTE = 4;

    /**
     * A replay takes a snapshot for each audit or backup that it passes, so only a few may follow the last checkpoint.
     * Replicas allow from this many to twice as many, so that they seldom reach their limits together.
     */
    private static final int FEWEST_SNAPSHOTS = 4;

    private final Checkpointing settings;
    private final int self;
    private long periodBytes;
    private long period;
    private long requestsAtLast;
    private long weightAtLast;
    private double snapshots;

    CheckpointSchedule(Checkpointing settings, int self) {
        this.settings = settings;
        this.self = self;
    }

    /** The ledger stands at a checkpoint of this size. */
    void begin(Ledger ledger, long checkpointBytes) {
        periodBytes = settings.periodBytes(checkpointBytes);
        period = period(ledger);
        requestsAtLast = ledger.requests();
        weightAtLast = ledger.weightBytes();
        snapshots = 0;
    }

    void passOverNextPoint() {
        period++;
    }

    /** A snapshot counts for less beside large results, or cheap backups could have those written again and again. */
    void onSnapshot(long bytes, long resultBytes) {
        if (bytes > 0) {
            snapshots += Math.min(1, (double) bytes / Math.max(1, resultBytes));
        }
    }

    boolean hasTooManySnapshots(Ledger ledger) {
        return snapshots >= FEWEST_SNAPSHOTS + place(ledger.view()) % FEWEST_SNAPSHOTS;
    }

    /**
     * Whether a point has been passed at which a checkpoint is worth taking. One that is not is forgotten. If it stayed
     * due, a client could make all replicas pause together by acknowledging its results.
     */
    boolean reachesPoint(Ledger ledger, long resultBytes) {
        long now = period(ledger);
        if (now <= period) {
            return false;
        }
        period = now;
        return settings.periodBytes() != Checkpointing.AUTO
                || 2 * (ledger.requests() - requestsAtLast) >= settings.periodRequests()
                || ledger.weightBytes() - weightAtLast >= LOG_BYTES_PER_RESULT_BYTE * resultBytes;
    }

    /** Requests and bytes both use up a period, in whatever mix they come. */
    private long period(Ledger ledger) {
        double periods =
                (double) ledger.requests() / settings.periodRequests() + (double) ledger.weightBytes() / periodBytes;
        View view = ledger.view();
        double offset =
                settings.staggered() ? (double) place(view) / view.members().size() : 0;
        return (long) Math.floor(periods - offset);
    }

    private int place(View view) {
        return Math.max(0, view.indexOf(self));
    }
}
