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
     * A replay takes a snapshot for each audit or backup that it passes, so this many make a checkpoint due.
     * Each replica allows up to three more before the first such checkpoint, so that they then take turns.
     */
    private static final int SNAPSHOTS = 4;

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
        snapshots = hasTooManySnapshots(ledger) ? spareSnapshots(ledger) : 0;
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
        return snapshots >= SNAPSHOTS + spareSnapshots(ledger);
    }

    private int spareSnapshots(Ledger ledger) {
        return place(ledger.view()) % SNAPSHOTS;
    }

    /**
     * True once for each point. A point at which no checkpoint is taken is thus forgotten. If it stayed due, a client could
     * make all replicas pause together by acknowledging its results.
     */
    boolean reachesPoint(Ledger ledger) {
        long before = period;
        period = Math.max(period, period(ledger));
        return period > before;
    }

    boolean isWorthWriting(Ledger ledger, long resultBytes) {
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
