package io.quorate.testkit.simulation.world;

import java.util.Arrays;
import java.util.random.RandomGenerator;

/**
 * The round-trip times between the sites of a simulated network. Replicas are assigned to the sites round-robin by id,
 * and clients round-robin in the order in which they were created.
 */
public final class SiteDistances {
    public static final SiteDistances ONE = new SiteDistances(new double[1][1]);

    private final double[][] roundTripMillis;

    public SiteDistances(double[][] roundTripMillis) {
        this.roundTripMillis = roundTripMillis;
    }

    /** Places two to five sites at random on a plane, with round trips of up to about 400 ms. */
    public static SiteDistances random(RandomGenerator random) {
        int count = random.nextInt(2, 6);
        double width = 35 << random.nextInt(4);
        double[] x = random.doubles(count, 0, width).toArray();
        double[] y = random.doubles(count, 0, width).toArray();
        double[][] millis = new double[count][count];
        for (int from = 0; from < count; from++) {
            for (int to = 0; to < count; to++) {
                millis[from][to] = (double) Math.round(StrictMath.hypot(x[from] - x[to], y[from] - y[to]));
            }
        }
        return new SiteDistances(millis);
    }

    public int count() {
        return roundTripMillis.length;
    }

    public double roundTripMillis(int from, int to) {
        return roundTripMillis[siteOf(from)][siteOf(to)];
    }

    long oneWayMicros(int from, int to) {
        return (long) (500 * roundTripMillis(from, to));
    }

    private int siteOf(int address) {
        return (address < 0 ? -1 - address : address) % count();
    }

    @Override
    public String toString() {
        return Arrays.deepToString(roundTripMillis);
    }
}
