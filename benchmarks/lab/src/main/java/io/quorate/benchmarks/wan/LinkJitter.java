package io.quorate.benchmarks.wan;

import java.util.random.RandomGenerator;

/**
 * The random delay that an emulated link adds to its fixed one. Published round-trip times are only medians, so this is
 * a model and not measured data.
 *
 * @param share the mean of an exponentially distributed addition, as a share of the fixed delay
 * @param losses the share of pieces that are delayed as if they had been lost and sent again after a timeout
 */
record LinkJitter(double share, double losses) {
    static final LinkJitter CALM = new LinkJitter(0.02, 0);
    static final LinkJitter ROUGH = new LinkJitter(0.1, 0.002);

    private static final double RESEND_MILLIS = 200;

    long delayNanos(double roundTripMillis, RandomGenerator random) {
        double millis = roundTripMillis / 2 * (1 + share * random.nextExponential());
        boolean lost = roundTripMillis > 0 && random.nextDouble() < losses;
        return (long) (1e6 * (millis + (lost ? roundTripMillis + RESEND_MILLIS : 0)));
    }
}
