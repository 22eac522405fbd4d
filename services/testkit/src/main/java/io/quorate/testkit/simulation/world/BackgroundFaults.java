package io.quorate.testkit.simulation.world;

import java.util.random.RandomGenerator;

/**
 * The delays and fault rates that hold throughout a simulated run, as opposed to single injected faults. Each rate is a
 * probability for one message or one task.
 *
 * @param latencyMicros the longest ordinary delay of a message
 * @param reordering the rate of messages that are delayed by up to fifty times as much, so that later ones overtake
 *     them
 * @param diskMicros the longest ordinary wait for the log's thread
 * @param stalls the rate at which a thread stops for up to three seconds
 */
public record BackgroundFaults(
        int latencyMicros, double loss, double duplication, double reordering, int diskMicros, double stalls) {
    public static final BackgroundFaults CALM = new BackgroundFaults(1000, 0, 0, 0, 2000, 0);

    public static BackgroundFaults random(RandomGenerator random) {
        return new BackgroundFaults(
                200 << random.nextInt(8),
                rate(random, 0.2),
                rate(random, 0.2),
                rate(random, 0.3),
                200 << random.nextInt(8),
                rate(random, 0.002));
    }

    /** The form in which a trace shows these rates. It is part of the trace's fingerprint. */
    @Override
    public String toString() {
        return "Weather[latencyMicros=" + latencyMicros + ", loss=" + loss + ", duplication=" + duplication
                + ", reordering=" + reordering + ", diskMicros=" + diskMicros + ", stalls=" + stalls + "]";
    }

    /**
     * Draws a rate, which is zero in half of the runs, because one kind of fault often hides the bugs that another
     * would find.
     */
    private static double rate(RandomGenerator random, double most) {
        return random.nextBoolean() ? 0 : most / (1 << random.nextInt(7));
    }
}
