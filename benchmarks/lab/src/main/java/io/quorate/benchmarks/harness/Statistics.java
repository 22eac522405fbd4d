package io.quorate.benchmarks.harness;

import java.util.Collection;

/** The medians and ratios that the benchmarks report. */
public final class Statistics {
    private Statistics() {}

    public static double median(Collection<? extends Number> values) {
        double[] sorted =
                values.stream().mapToDouble(Number::doubleValue).sorted().toArray();
        if (sorted.length == 0) {
            throw new IllegalStateException("Nothing was measured.");
        }
        return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
    }

    /** Returns {@code part / whole}, rounded to three decimals. */
    public static double ratio(double part, double whole) {
        if (whole == 0) {
            throw new IllegalStateException("The figure to compare with is 0; measure for longer, or a larger state.");
        }
        return Math.round(part / whole * 1000) / 1000.0;
    }
}
