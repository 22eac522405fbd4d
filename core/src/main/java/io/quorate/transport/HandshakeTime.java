package io.quorate.transport;

import java.util.concurrent.TimeUnit;

/**
 * Holds one kind of work for strangers to a quarter of one core. Most of a handshake is done before it is known who is
 * at the other end, so that work is charged to all strangers together. It is refunded when it turns out to be an
 * identity's, whose own rate then limits it. For one thread.
 */
final class HandshakeTime {
    private static final int PARTS_OF_A_CORE = 4;

    /** Enough for all the clients that return at once when a replica starts, while its code is still cold. */
    private static final long BURST_NANOS = TimeUnit.SECONDS.toNanos(2);

    /** A pause of the whole process looks like work, and must not be answered with a longer one. */
    private static final long MOST_DEBT_NANOS = TimeUnit.MILLISECONDS.toNanos(25);

    private long creditNanos = BURST_NANOS;
    private long updatedNanos;

    HandshakeTime(long nowNanos) {
        updatedNanos = nowNanos;
    }

    /** Returns how long such work must now pause. A negative charge is a refund. */
    long charge(long nowNanos, long spentNanos) {
        long earnedNanos = (nowNanos - updatedNanos) / PARTS_OF_A_CORE;
        updatedNanos = nowNanos;
        creditNanos = Math.max(-MOST_DEBT_NANOS, Math.min(BURST_NANOS, creditNanos + earnedNanos - spentNanos));
        return Math.max(0, -creditNanos) * PARTS_OF_A_CORE;
    }
}
