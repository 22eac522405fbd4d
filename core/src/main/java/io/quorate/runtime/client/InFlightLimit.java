package io.quorate.runtime.client;

import io.quorate.protocol.limits.ProtocolLimits;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/**
 * Limits the number of a client's unfinished calls and the total size of their requests. Waiting callers are served in
 * order, so that a stream of small requests cannot starve a large one.
 */
final class InFlightLimit {
    static final int CALLS = 65_536;
    static final int BYTES = 64 * ProtocolLimits.MIB;

    private final Semaphore calls = new Semaphore(CALLS, true);
    private final Semaphore bytes = new Semaphore(BYTES, true);

    /**
     * The bytes that a request counts for. One that is larger than the limit counts as the whole limit, so that it can
     * still be sent alone.
     */
    static int weight(byte[] payload) {
        return Math.min(payload.length, BYTES);
    }

    /** Reserves capacity if it is free now, even if other callers are waiting. It never blocks. */
    boolean tryTake(int weight) {
        if (!calls.tryAcquire()) {
            return false;
        }
        if (bytes.tryAcquire(weight)) {
            return true;
        }
        calls.release();
        return false;
    }

    boolean take(int weight, long deadlineMillis, LongSupplier now) throws InterruptedException {
        if (!acquire(calls, 1, deadlineMillis, now)) {
            return false;
        }
        boolean taken = false;
        try {
            taken = weight == 0 || acquire(bytes, weight, deadlineMillis, now);
            return taken;
        } finally {
            if (!taken) {
                calls.release();
            }
        }
    }

    void giveBack(int count, int weight) {
        if (weight > 0) {
            bytes.release(weight);
        }
        calls.release(count);
    }

    private static boolean acquire(Semaphore semaphore, int permits, long deadlineMillis, LongSupplier now)
            throws InterruptedException {
        return semaphore.tryAcquire(permits, 0, TimeUnit.MILLISECONDS)
                || semaphore.tryAcquire(permits, deadlineMillis - now.getAsLong(), TimeUnit.MILLISECONDS);
    }
}
