package io.quorate.client;

import java.util.Arrays;

/** How long ordered calls take when nothing holds them up, which sets a client's timers and its bundles in flight. */
final class Distance {
    private static final int RECENT = 8;

    /** From this long on, it pays to have the next bundle wait at the leader. */
    private static final long NEAR_MILLIS = 5;

    private static final long LONG_MILLIS = 20;
    private static final long SHORTEST_PATIENCE_MILLIS = 1000;
    static final long LONGEST_PATIENCE_MILLIS = 4000;

    /** On a long link a call waits about this long, at most, for a bundle of its own. */
    private static final long FLIGHT_GAP_MILLIS = 50;

    private static final int MOST_FURTHER_FLIGHTS = 15;

    private final long[] recent = new long[RECENT];
    private int next;
    private boolean known;
    private long leastMillis;

    /** Whether a call of this length is more likely to have crossed a region than a room. */
    static boolean isLong(long millis) {
        return millis >= LONG_MILLIS;
    }

    /** The quickest call so far, or 0. */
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

    /** From the least time ever, since more and smaller bundles would only add to an overload. */
    int furtherFlights() {
        return leastMillis < NEAR_MILLIS
                ? 0
                : (int) Math.min(1 + leastMillis / FLIGHT_GAP_MILLIS, MOST_FURTHER_FLIGHTS);
    }
}
