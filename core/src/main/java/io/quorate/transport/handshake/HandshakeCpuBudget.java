package io.quorate.transport.handshake;

import java.util.concurrent.TimeUnit;

/**
 * Limits one kind of work for unauthenticated connections to a quarter of one processor core, so that a flood of them
 * cannot starve the replica.
 *
 * <p>Most of a handshake's work is done before the other end is known, so it is charged to this one budget. It is
 * refunded if the other end proves an identity, which has a rate limit of its own. Not thread-safe.
 */
public final class HandshakeCpuBudget {
    private static final int PARTS_OF_A_CORE = 4;

    /**
     * The time that may be spent in one burst. It is enough for all the clients that reconnect when a replica starts,
     * before the JVM has compiled its code.
     */
    private static final long BURST_NANOS = TimeUnit.SECONDS.toNanos(2);

    /**
     * Limits the debt, because a pause of the whole process is measured as work and would otherwise cause an even
     * longer pause.
     */
    private static final long MOST_DEBT_NANOS = TimeUnit.MILLISECONDS.toNanos(25);

    private long creditNanos = BURST_NANOS;
    private long updatedNanos;

    public HandshakeCpuBudget(long nowNanos) {
        updatedNanos = nowNanos;
    }

    /**
     * Charges the time, and returns for how many nanoseconds this work must now pause. A negative charge is a refund.
     */
    public long charge(long nowNanos, long spentNanos) {
        long earnedNanos = (nowNanos - updatedNanos) / PARTS_OF_A_CORE;
        updatedNanos = nowNanos;
        creditNanos = Math.max(-MOST_DEBT_NANOS, Math.min(BURST_NANOS, creditNanos + earnedNanos - spentNanos));
        return Math.max(0, -creditNanos) * PARTS_OF_A_CORE;
    }
}
