package io.quorate.benchmarks.speed;

import static java.util.Objects.requireNonNull;

import io.quorate.benchmarks.experiments.Clock;
import io.quorate.benchmarks.experiments.Figures;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The measurements of one system in a comparison. Where a {@link Row} offers several loads, it first tries them all, so
 * that each system is measured on the load that suits it best.
 */
final class Entrant {
    /**
     * The results of all rounds of one row. The spread is the difference between the fastest and the slowest round, as
     * a share of the median.
     */
    record Summary(double median, double spread, List<Long> rounds, double p50Micros, double p99Micros, String load) {}

    private static final int TRIAL_SECONDS = 2;

    final String name;
    private final Contender contender;
    private final Map<Row, List<Sample>> rounds = new EnumMap<>(Row.class);
    private final Map<Load, Long> trials = new HashMap<>();

    Entrant(String name, Contender contender, List<Row> rows) {
        this.name = name;
        this.contender = contender;
        rows.forEach(row -> rounds.put(row, new ArrayList<>()));
    }

    boolean runs(Row row) {
        return rounds.containsKey(row);
    }

    /**
     * Runs every load in turn for this long in all, and each at least once. Only the last trial of a load counts in
     * choosing the best.
     */
    void warmUp(int seconds) throws IOException, InterruptedException {
        List<Load> loads =
                rounds.keySet().stream().flatMap(row -> row.loads.stream()).toList();
        long endMillis = Clock.millis() + 1000L * seconds;
        for (int i = 0; i < loads.size() || Clock.millis() < endMillis; i++) {
            trial(loads.get(i % loads.size()));
        }
    }

    /** Tries again the loads of each row that has several, now that the JVMs are equally warm for all of them. */
    void choose() throws IOException, InterruptedException {
        for (Row row : rounds.keySet()) {
            for (Load load : row.loads.size() > 1 ? row.loads : List.<Load>of()) {
                trial(load);
            }
        }
    }

    Load best(Row row) {
        return Collections.max(row.loads, Comparator.comparing(load -> trials.getOrDefault(load, 0L)));
    }

    void measure(Row row, int seconds) throws IOException, InterruptedException {
        requireNonNull(rounds.get(row)).add(run("", best(row).lasting(seconds)).requireClean());
    }

    Summary summary(Row row) {
        List<Sample> samples = requireNonNull(rounds.get(row));
        List<Long> rates = samples.stream().map(Sample::opsPerSecond).toList();
        double median = Figures.median(rates);
        return new Summary(
                median,
                Figures.ratio((double) (Collections.max(rates) - Collections.min(rates)), median),
                rates,
                Figures.median(samples.stream().map(Sample::p50Micros).toList()),
                Figures.median(samples.stream().map(Sample::p99Micros).toList()),
                best(row).toString());
    }

    private void trial(Load load) throws IOException, InterruptedException {
        Sample sample = run("Warming up ", load.lasting(TRIAL_SECONDS));
        trials.put(load, sample.errors() == 0 ? sample.opsPerSecond() : 0);
    }

    private Sample run(String phase, Load load) throws IOException, InterruptedException {
        Sample sample = contender.run(load);
        Clock.say(phase + name + ", " + load + ": " + sample);
        return sample;
    }
}
