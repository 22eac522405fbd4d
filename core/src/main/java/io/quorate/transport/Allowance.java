package io.quorate.transport;

/**
 * How many bytes one connection may hold in one direction. Past its first few it also draws on a pool that it shares
 * with others, so that thousands of clients cannot each take the most. Thread-safe.
 */
final class Allowance {
    private static final int UNPOOLED_BYTES = 64 * 1024;

    private final Budget pool;
    private long held;

    Allowance(Budget pool) {
        this.pool = pool;
    }

    /** Takes the bytes, unless the connection would then hold more than {@code most} or the pool is empty. */
    synchronized boolean take(long bytes, long most) {
        if (held + bytes > most) {
            return false;
        }
        long drawn = pooled(held + bytes) - pooled(held);
        if (drawn > 0 && !pool.take(drawn)) {
            return false;
        }
        held += bytes;
        return true;
    }

    synchronized void giveBack(long bytes) {
        long returned = pooled(held) - pooled(held - bytes);
        held -= bytes;
        if (returned > 0) {
            pool.giveBack(returned);
        }
    }

    private static long pooled(long bytes) {
        return Math.max(0, bytes - UNPOOLED_BYTES);
    }
}
