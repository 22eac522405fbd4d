package io.quorate.ordering;

/** Makes one sender pay for work that leads nowhere, in time for which its connection is not read. */
final class Penalties {
    /** Enough for a correct party to repeat all that it has in flight. */
    private static final long FREE_MILLIS = 2000;

    private static final long MESSAGE_MILLIS = 5;
    private static final long BYTES_PER_MILLI = 20_000;
    private static final long LONGEST_PAUSE_MILLIS = 10_000;

    /** Longer than needed, so that a flood is not let in again at every moment. */
    private static final long SHORTEST_PAUSE_MILLIS = 500;

    private long paidMillis = Long.MIN_VALUE;

    boolean isOverdrawn(long nowMillis) {
        return paidMillis > nowMillis + FREE_MILLIS;
    }

    /** Returns for how long to stop reading; 0 while the sender is within its means. */
    long charge(long nowMillis, long bytes) {
        paidMillis = Math.max(paidMillis, nowMillis) + MESSAGE_MILLIS + bytes / BYTES_PER_MILLI;
        paidMillis = Math.min(paidMillis, nowMillis + FREE_MILLIS + LONGEST_PAUSE_MILLIS);
        long overMillis = paidMillis - nowMillis - FREE_MILLIS;
        return overMillis <= 0 ? 0 : Math.max(overMillis, SHORTEST_PAUSE_MILLIS);
    }
}
