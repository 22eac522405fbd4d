package io.quorate.benchmarks.harness;

import java.util.Locale;

/**
 * The clock of the experiments, and their progress output. It counts milliseconds since the epoch, so that its times
 * can be compared with the timestamps in the replicas' logs, but it never jumps when the wall clock is set.
 */
public final class ExperimentClock {
    private static final long ORIGIN_MILLIS = System.currentTimeMillis();
    private static final long ORIGIN_NANOS = System.nanoTime();

    private ExperimentClock() {}

    public static long millis() {
        return ORIGIN_MILLIS + (System.nanoTime() - ORIGIN_NANOS) / 1_000_000;
    }

    public static double secondsSince(long millis) {
        return (millis() - millis) / 1000.0;
    }

    /** Prints a line of progress, with the elapsed time, to standard error. */
    public static void say(String text) {
        System.err.printf(Locale.ROOT, "%6.1f s  %s%n", secondsSince(ORIGIN_MILLIS), text);
    }
}
