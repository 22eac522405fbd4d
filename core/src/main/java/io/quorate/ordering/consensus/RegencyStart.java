package io.quorate.ordering.consensus;

import io.quorate.crypto.Digest;
import io.quorate.membership.View;
import io.quorate.message.PeerMessage.StopData;
import io.quorate.protocol.vote.QuorumCertificate;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where a regency takes over from the earlier ones. Every replica works out the same start from the quorum of STOPDATA
 * reports in the leader's SYNC.
 *
 * @param instance the first instance that no report shows to be decided. No WRITE is sent below it.
 * @param bound the only batch that may be proposed in that instance, or null if any may be
 */
public record RegencyStart(long instance, @Nullable Digest bound) {
    /** The start of a regency that needs no SYNC: regency 0 of a view, or one that has already decided an instance. */
    public static final RegencyStart FREE = new RegencyStart(0, null);

    /**
     * Rule 8 of {@link Consensus}. A batch that was decided is locked by a quorum, and any two quorums share a correct
     * replica, so one of the reports holds that lock or a later lock on the same batch.
     */
    public static RegencyStart of(View view, List<StopData> reports) {
        long instance = reports.stream()
                        .mapToLong(report -> decided(view, report))
                        .max()
                        .orElseThrow()
                + 1;
        QuorumCertificate highest = null;
        for (StopData report : reports) {
            QuorumCertificate lock = report.lock();
            if (lock != null
                    && lock.instance() == instance
                    && (highest == null || lock.regency() > highest.regency())) {
                highest = lock;
            }
        }
        return new RegencyStart(instance, highest == null ? null : highest.digest());
    }

    /**
     * The last instance that a report shows to be decided. Without a decision of this view, it is the instance that
     * began the view.
     */
    public static long decided(View view, StopData report) {
        QuorumCertificate decision = report.decision();
        return decision == null ? view.firstInstance() - 1 : decision.instance();
    }

    /** Whether this start was worked out from a SYNC. It is replaced by {@link #FREE} once the regency has decided. */
    public boolean followsSync() {
        return instance > FREE.instance;
    }

    /** Returns the only batch that may be proposed in the given instance, or null if any may be. */
    public @Nullable Digest boundAt(long other) {
        return other == instance ? bound : null;
    }
}
