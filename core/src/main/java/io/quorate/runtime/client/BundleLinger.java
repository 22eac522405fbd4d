package io.quorate.runtime.client;

/**
 * Delays a client's next bundle for up to 1.5 ms, so that callers who have just received their results can join it.
 *
 * <p>Without the delay, threads that each call in a loop split into groups that take turns, and each consensus instance
 * carries only some of them. The delay ends as soon as there has been a new call for each result, so a single caller is
 * never delayed.
 */
final class BundleLinger {
    /** If no call arrives for this long, the remaining callers are assumed not to be coming back. */
    static final long QUIET_NANOS = 300_000;

    static final long LONGEST_NANOS = 1_500_000;

    private long expected;
    private long sinceNanos;
    private long lastCallNanos;

    /**
     * Decides at the end of a burst whether to delay the queued calls. A burst is all the inputs that are ready on
     * the client's event loop at one moment.
     *
     * @param calls how many new calls arrived in the burst
     * @param settled how many ordered calls received their results in the burst
     * @return for how many nanoseconds to delay, or 0 to send now
     */
    long onBurst(int calls, int settled, long nowNanos) {
        if (settled > 0) {
            sinceNanos = expected == 0 ? nowNanos : sinceNanos;
            lastCallNanos = nowNanos;
            expected += settled;
        }
        // New calls are counted after the results, because a blocking caller may call again within the burst that gave
        // it its result.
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
