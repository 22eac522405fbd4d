package io.quorate.flowcontrol;

/** A rate limit that allows a burst of events, and after that one event in each interval. Thread-safe. */
final class BurstRateLimit {
    private final long intervalMillis;
    private final long burst;

    /** The time by which the events so far would have happened at one per interval. */
    private long paidMillis = Long.MIN_VALUE;

    BurstRateLimit(long intervalMillis, long burst) {
        this.intervalMillis = intervalMillis;
        this.burst = burst;
    }

    synchronized boolean tryTake(long nowMillis) {
        long nextMillis = Math.max(paidMillis, nowMillis) + intervalMillis;
        if (nextMillis - nowMillis > burst * intervalMillis) {
            return false;
        }
        paidMillis = nextMillis;
        return true;
    }
}
