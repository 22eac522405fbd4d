package io.quorate.client;

import java.util.Arrays;

/**
 * Estimates how long ordered calls take when nothing holds them up. The client's timeouts and its number of bundles in
 * flight follow the estimate, so that the same settings work in one room and across continents.
 */
final class CallLatency {
    private static final int RECENT = 8;

    /** From this latency on, it pays to send the next bundle early, so that it is already waiting at the leader. */
    private static final long NEAR_MILLIS = 5;

    private static final long LONG_MILLIS = 20;
    private static final long SHORTEST_PATIENCE_MILLIS = 1000;
    static final long LONGEST_PATIENCE_MILLIS = 4000;

    /** On a slow link, enough bundles may be in flight that a call waits at most about this long to be sent. */
    private static final long FLIGHT_GAP_MILLIS = 50;

    private static final int MOST_FURTHER_FLIGHTS = 15;

    private final long[] recent = new long[RECENT];
    private int next;
    private boolean known;
    private long leastMillis;

    /** Whether a call that took this long probably crossed a wide-area network. */
    static boolean isLong(long millis) {
        return millis >= LONG_MILLIS;
    }

    /** The latency of the fastest call so far, or 0. */
    long leastMillis() {
        return leastMillis;
    }

    void onSettled(long millis) {
        if (!known) {
            known = true;
            leastMillis = millis;
            Arrays.fill(recent, millis);
        }
        recent[next] = millis;
        next = (next + 1) % RECENT;
        leastMillis = Math.min(leastMillis, millis);
    }

    /** How long to wait for an answer before asking again. */
    long patienceMillis() {
        long usualMillis = Long.MAX_VALUE;
        for (long millis : recent) {
            usualMillis = Math.min(usualMillis, millis);
        }
        return Math.max(SHORTEST_PATIENCE_MILLIS, Math.min(3 * usualMillis, LONGEST_PATIENCE_MILLIS));
    }

    /**
     * How many extra bundles may be in flight. This follows the lowest latency ever seen and not the recent one, since
     * an overload also raises latency, and more and smaller bundles would make it worse.
     */
    int furtherFlights() {
        return leastMillis < NEAR_MILLIS
                ? 0
                : (int) Math.min(1 + leastMillis / FLIGHT_GAP_MILLIS, MOST_FURTHER_FLIGHTS);
    }
}
