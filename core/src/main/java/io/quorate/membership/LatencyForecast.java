package io.quorate.membership;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.IntPredicate;

/**
 * Predicts the latency that a client beside each member would see, for a given leader and weights. It follows one
 * instance's messages over the round-trip times that the members report. All times are in milliseconds, and are
 * infinite where too few links are known.
 */
public final class LatencyForecast {
    /** The round-trip time that one member reports to another, or infinity if it reports none. */
    public interface Claims {
        double millis(int from, int to);
    }

    private final View view;
    private final boolean tentative;
    private final double[][] oneWay;

    /** Uses the longer of the two times that a link's ends report, so that no member can make itself seem nearer. */
    public LatencyForecast(View view, Claims claims, boolean tentative) {
        this.view = view;
        this.tentative = tentative;
        List<Integer> ids = view.ids();
        oneWay = new double[ids.size()][ids.size()];
        for (int i = 0; i < ids.size(); i++) {
            for (int j = 0; j < i; j++) {
                oneWay[i][j] =
                        Math.max(claims.millis(ids.get(i), ids.get(j)), claims.millis(ids.get(j), ids.get(i))) / 2;
                oneWay[j][i] = oneWay[i][j];
            }
        }
    }

    View view() {
        return view;
    }

    double oneWayMillis(int from, int to) {
        return oneWay[view.indexOf(from)][view.indexOf(to)];
    }

    /** A command's latency at each member's site, in the order of their ids. */
    public double[] commandMillis(int leader, List<Integer> heavy) {
        Quorum quorum = view.withHeavy(heavy).quorum();
        int[] weights = weights(quorum);
        double[] proposed = oneWay[view.indexOf(leader)];
        double[] accepted =
                quorum.byzantine() ? latest(proposed, heard(proposed, weights, quorum::reachedByWeight)) : proposed;
        double[] certified = heard(accepted, weights, quorum::reachedByWeight);
        int[] ones = new int[weights.length];
        Arrays.fill(ones, 1);
        double[] replied = heard(latest(proposed, certified), ones, quorum::vouchedBy);
        double[] millis = new double[weights.length];
        // Tentative replies reach a site when the ACCEPTs that were sent with them do.
        Arrays.setAll(
                millis,
                site -> proposed[site] + (tentative ? Math.min(certified[site], replied[site]) : replied[site]));
        return millis;
    }

    /** A query's latency at each member's site, which is one round trip to the nearest quorum. */
    public double[] queryMillis(List<Integer> heavy) {
        Quorum quorum = view.withHeavy(heavy).quorum();
        int[] weights = weights(quorum);
        double[] millis = heard(new double[weights.length], weights, quorum::reachedByWeight);
        return Arrays.stream(millis).map(back -> 2 * back).toArray();
    }

    /** The median latency over the sites that get an answer at all. */
    public static double median(double[] bySite) {
        double[] sorted =
                Arrays.stream(bySite).filter(Double::isFinite).sorted().toArray();
        return sorted.length == 0
                ? Double.POSITIVE_INFINITY
                : (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
    }

    private int[] weights(Quorum quorum) {
        return view.members().stream()
                .mapToInt(member -> quorum.weightOf(member.id()))
                .toArray();
    }

    /** When each site has heard from enough members, if each member sends at the given time. */
    private double[] heard(double[] sent, int[] weights, IntPredicate enough) {
        double[] millis = new double[sent.length];
        Arrays.fill(millis, Double.POSITIVE_INFINITY);
        for (int site = 0; site < sent.length; site++) {
            double[] distance = oneWay[site];
            Integer[] byArrival = new Integer[sent.length];
            Arrays.setAll(byArrival, sender -> sender);
            Arrays.sort(byArrival, Comparator.comparingDouble(sender -> sent[sender] + distance[sender]));
            int weight = 0;
            for (int sender : byArrival) {
                weight += weights[sender];
                if (enough.test(weight)) {
                    millis[site] = sent[sender] + distance[sender];
                    break;
                }
            }
        }
        return millis;
    }

    private static double[] latest(double[] one, double[] other) {
        double[] later = new double[one.length];
        Arrays.setAll(later, site -> Math.max(one[site], other[site]));
        return later;
    }
}
