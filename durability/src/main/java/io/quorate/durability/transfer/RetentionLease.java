package io.quorate.durability.transfer;

import io.quorate.protocol.limits.ProtocolLimits;

/**
 * Limits how long a replica keeps stored states for one reader, so that a reader that is stuck or faulty cannot fill
 * the disk.
 */
final class RetentionLease {
    /** A lease that is not used for this long lapses. */
    static final long IDLE_MILLIS = 120_000;

    /** Even a lease that is in use lapses after this long, plus one second for each MiB that it keeps. */
    private static final long LIFE_MILLIS = 600_000;

    private final long endMillis;
    private long usedMillis;

    RetentionLease(long bytes, long nowMillis) {
        endMillis = nowMillis + LIFE_MILLIS + bytes / ProtocolLimits.MIB * 1000;
        usedMillis = nowMillis;
    }

    void use(long nowMillis) {
        usedMillis = nowMillis;
    }

    boolean hasLapsed(long nowMillis) {
        return nowMillis - usedMillis > IDLE_MILLIS || nowMillis > endMillis;
    }
}
