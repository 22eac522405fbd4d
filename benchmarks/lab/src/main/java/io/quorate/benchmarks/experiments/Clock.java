package io.quorate.benchmarks.experiments;

import java.util.Locale;

/** Time that never steps, counted as the timestamps in the replicas' logs are. */
public final class Clock {
    private static final long ORIGIN_MILLIS = System.currentTimeMillis();
    private static final long ORIGIN_NANOS = System.nanoTime();

    private Clock() {}

    public static long millis() {
        return ORIGIN_MILLIS + (System.nanoTime() - ORIGIN_NANOS) / 1_000_000;
    }

    public static double secondsSince(long millis) {
        return (millis() - millis) / 1000.0;
    }

    /** Reports progress. */
    public static void say(String text) {
        System.err.printf(Locale.ROOT, "%6.1f s  %s%n", secondsSince(ORIGIN_MILLIS), text);
    }
}
