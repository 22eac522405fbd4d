package io.quorate.flow;

/** Allows a burst of events, and after it one in each interval. Thread-safe. */
final class RateLimit {
    private final long intervalMillis;
    private final long burst;

    /** When the events so far will have been paid for. */
    private long paidMillis = Long.MIN_VALUE;

    RateLimit(long intervalMillis, long burst) {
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
