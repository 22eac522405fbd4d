package io.quorate.benchmarks.speed;

import static java.util.Objects.requireNonNull;

import io.quorate.benchmarks.harness.ExperimentClock;
import io.quorate.benchmarks.harness.Statistics;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The measurements of one system in a comparison. Where a {@link ComparisonRow} offers several loads, it first tries them all, so
 * that each system is measured on the load that suits it best.
 */
final class SystemMeasurements {
    /**
     * The results of all rounds of one row. The spread is the difference between the fastest and the slowest round, as
     * a share of the median.
     */
    record Summary(double median, double spread, List<Long> rounds, double p50Micros, double p99Micros, String load) {}

    private static final int TRIAL_SECONDS = 2;

    final String name;
    private final BenchmarkedSystem system;
    private final Map<ComparisonRow, List<SpeedSample>> rounds = new EnumMap<>(ComparisonRow.class);
    private final Map<LoadSpec, Long> trials = new HashMap<>();

    SystemMeasurements(String name, BenchmarkedSystem system, List<ComparisonRow> rows) {
        this.name = name;
        this.system = system;
        rows.forEach(row -> rounds.put(row, new ArrayList<>()));
    }

    boolean runs(ComparisonRow row) {
        return rounds.containsKey(row);
    }

    /**
     * Runs every load in turn for this long in all, and each at least once. Only the last trial of a load counts in
     * choosing the best.
     */
    void warmUp(int seconds) throws IOException, InterruptedException {
        List<LoadSpec> loads =
                rounds.keySet().stream().flatMap(row -> row.loads.stream()).toList();
        long endMillis = ExperimentClock.millis() + 1000L * seconds;
        for (int i = 0; i < loads.size() || ExperimentClock.millis() < endMillis; i++) {
            trial(loads.get(i % loads.size()));
        }
    }

    /** Tries again the loads of each row that has several, now that the JVMs are equally warm for all of them. */
    void choose() throws IOException, InterruptedException {
        for (ComparisonRow row : rounds.keySet()) {
            for (LoadSpec load : row.loads.size() > 1 ? row.loads : List.<LoadSpec>of()) {
                trial(load);
            }
        }
    }

    LoadSpec best(ComparisonRow row) {
        return Collections.max(row.loads, Comparator.comparing(load -> trials.getOrDefault(load, 0L)));
    }

    void measure(ComparisonRow row, int seconds) throws IOException, InterruptedException {
        requireNonNull(rounds.get(row)).add(run("", best(row).lasting(seconds)).requireClean());
    }

    Summary summary(ComparisonRow row) {
        List<SpeedSample> samples = requireNonNull(rounds.get(row));
        List<Long> rates = samples.stream().map(SpeedSample::opsPerSecond).toList();
        double median = Statistics.median(rates);
        return new Summary(
                median,
                Statistics.ratio((double) (Collections.max(rates) - Collections.min(rates)), median),
                rates,
                Statistics.median(samples.stream().map(SpeedSample::p50Micros).toList()),
                Statistics.median(samples.stream().map(SpeedSample::p99Micros).toList()),
                best(row).toString());
    }

    private void trial(LoadSpec load) throws IOException, InterruptedException {
        SpeedSample sample = run("Warming up ", load.lasting(TRIAL_SECONDS));
        trials.put(load, sample.errors() == 0 ? sample.opsPerSecond() : 0);
    }

    private SpeedSample run(String phase, LoadSpec load) throws IOException, InterruptedException {
        SpeedSample sample = system.run(load);
        ExperimentClock.say(phase + name + ", " + load + ": " + sample);
        return sample;
    }
}
