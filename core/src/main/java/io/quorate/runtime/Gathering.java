package io.quorate.runtime;

/**
 * Holds the next bundle back for the moment in which callers who have just had their results call again. Otherwise they
 * split into groups that take turns, and each instance carries only some of them. A lone caller is never held.
 */
final class Gathering {
    /** With no call for this long, the others are taken to have gone. */
    static final long QUIET_NANOS = 300_000;

    static final long LONGEST_NANOS = 1_500_000;

    private long expected;
    private long sinceNanos;
    private long lastCallNanos;

    /**
     * At the end of a burst.
     *
     * @param calls how many came in it
     * @param settled how many ordered calls had their results in it
     * @return for how long to hold what is queued, or 0
     */
    long onBurst(int calls, int settled, long nowNanos) {
        if (settled > 0) {
            sinceNanos = expected == 0 ? nowNanos : sinceNanos;
            lastCallNanos = nowNanos;
            expected += settled;
        }
        // Second, since a caller that blocks may be back within the burst that settled its call.
        if (calls > 0) {
            expected = Math.max(0, expected - calls);
            lastCallNanos = nowNanos;
        }
        long left = Math.min(lastCallNanos - nowNanos + QUIET_NANOS, sinceNanos - nowNanos + LONGEST_NANOS);
        if (left <= 0) {
            expected = 0;
        }
        return expected == 0 ? 0 : left;
    }
}
