package io.quorate.execution.recovery;

import io.quorate.host.ReplicaSettings.Checkpointing;
import io.quorate.ledger.Ledger;
import io.quorate.membership.View;

/**
 * Decides when this replica takes a checkpoint. The log is divided into periods by its requests and bytes, and each
 * replica has its own point in the period. A replica executes nothing while it writes a checkpoint, so staggering the
 * points lets the others keep answering clients.
 */
final class CheckpointSchedule {
    /**
     * Any client can leave results unacknowledged, and every checkpoint then writes them again. To bound that cost, a
     * checkpoint is skipped until the log has grown by this many times their size. Kept results have a limit, so this
     * cannot postpone checkpoints, and the trimming of the log, for long.
     */
    private static final int LOG_BYTES_PER_RESULT_BYTE = 4;

    /**
     * A replay repeats the snapshot of each audit or backup in the log, so this many of them make a checkpoint due.
     * Each replica allows up to three more before its first such checkpoint, which staggers the replicas.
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

    /** Starts counting from a checkpoint of this size, at which the ledger stands. */
    void begin(Ledger ledger, long checkpointBytes) {
        periodBytes = settings.periodBytes(checkpointBytes);
        period = period(ledger);
        requestsAtLast = ledger.requests();
        weightAtLast = ledger.logBytes();
        snapshots = hasTooManySnapshots(ledger) ? spareSnapshots(ledger) : 0;
    }

    void passOverNextPoint() {
        period++;
    }

    /**
     * Counts an audit or backup. One that is smaller than the unacknowledged results counts only in part, or a client
     * could use cheap backups to have those results written again and again.
     */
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
     * Returns true once for each of this replica's points. A point at which no checkpoint is taken does not stay due.
     * If it did, a client could make all replicas pause together by acknowledging its results.
     */
    boolean reachesPoint(Ledger ledger) {
        long before = period;
        period = Math.max(period, period(ledger));
        return period > before;
    }

    /**
     * Whether to take the checkpoint at a point. With automatic periods, the log must have grown by half a period's
     * requests, or by four times the size of the unacknowledged results.
     */
    boolean isWorthWriting(Ledger ledger, long resultBytes) {
        return settings.periodBytes() != Checkpointing.AUTO
                || 2 * (ledger.requests() - requestsAtLast) >= settings.periodRequests()
                || ledger.logBytes() - weightAtLast >= LOG_BYTES_PER_RESULT_BYTE * resultBytes;
    }

    /** The number of the current period, shifted by this replica's offset. Requests and bytes both count toward it. */
    private long period(Ledger ledger) {
        double periods =
                (double) ledger.requests() / settings.periodRequests() + (double) ledger.logBytes() / periodBytes;
        View view = ledger.view();
        double offset =
                settings.staggered() ? (double) place(view) / view.members().size() : 0;
        return (long) Math.floor(periods - offset);
    }

    private int place(View view) {
        return Math.max(0, view.indexOf(self));
    }
}
