package io.quorate.ordering.consensus;

import io.quorate.chain.Certificate;
import io.quorate.crypto.Digest;
import io.quorate.membership.View;
import io.quorate.message.PeerMessage.StopData;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where a regency starts, as everyone works it out from a SYNC.
 *
 * @param instance no WRITE is sent below it
 * @param bound the only batch that may be written in that instance, if an earlier regency may have decided one
 */
public record RegencyStart(long instance, @Nullable Digest bound) {
    /** For a regency that needs no SYNC. */
    public static final RegencyStart FREE = new RegencyStart(0, null);

    public static RegencyStart of(View view, List<StopData> reports) {
        long instance = reports.stream()
                        .mapToLong(report -> decided(view, report))
                        .max()
                        .orElseThrow()
                + 1;
        Certificate highest = null;
        for (StopData report : reports) {
            Certificate lock = report.lock();
            if (lock != null
                    && lock.instance() == instance
                    && (highest == null || lock.regency() > highest.regency())) {
                highest = lock;
            }
        }
        return new RegencyStart(instance, highest == null ? null : highest.digest());
    }

    public static long decided(View view, StopData report) {
        Certificate decision = report.decision();
        return decision == null ? view.firstInstance() - 1 : decision.instance();
    }

    /** Whether this start was worked out from a SYNC. It is replaced by {@link #FREE} once the regency has decided. */
    public boolean followsSync() {
        return instance > FREE.instance;
    }

    /** The batch to which this instance is bound, if it is. */
    public @Nullable Digest boundAt(long other) {
        return other == instance ? bound : null;
    }
}
