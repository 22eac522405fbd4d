package io.quorate.runtime;

import io.quorate.chain.Limits;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/** Bounds the unfinished calls and their bytes. Callers wait in turn, so that small requests starve no large one. */
final class Room {
    static final int CALLS = 65_536;
    static final int BYTES = 64 * Limits.MIB;

    private final Semaphore calls = new Semaphore(CALLS, true);
    private final Semaphore bytes = new Semaphore(BYTES, true);

    /** What a payload counts for. One past the bound fills the room alone. */
    static int weight(byte[] payload) {
        return Math.min(payload.length, BYTES);
    }

    /** Takes room if there is any, ahead of those who wait. */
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
