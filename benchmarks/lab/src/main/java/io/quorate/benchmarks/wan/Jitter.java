package io.quorate.benchmarks.wan;

import java.util.random.RandomGenerator;

/**
 * What a link adds to its delay. The published figures are medians, so this is a model.
 *
 * @param share the mean of an exponential addition, against the delay
 * @param losses how many pieces are held up as if they were lost, and sent again after a timeout
 */
record Jitter(double share, double losses) {
    static final Jitter CALM = new Jitter(0.02, 0);
    static final Jitter ROUGH = new Jitter(0.1, 0.002);

    private static final double RESEND_MILLIS = 200;

    long delayNanos(double roundTripMillis, RandomGenerator random) {
        double millis = roundTripMillis / 2 * (1 + share * random.nextExponential());
        boolean lost = roundTripMillis > 0 && random.nextDouble() < losses;
        return (long) (1e6 * (millis + (lost ? roundTripMillis + RESEND_MILLIS : 0)));
    }
}
