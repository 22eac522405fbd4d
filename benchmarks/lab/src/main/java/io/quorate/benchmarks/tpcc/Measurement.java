package io.quorate.benchmarks.tpcc;

import io.quorate.benchmarks.experiments.Clock;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.ToDoubleFunction;

/**
 * One TPC-C measurement of one database. {@link #take} loads the database, runs the terminals, and checks its
 * consistency.
 *
 * @param measured the transactions that ended within the measured time
 */
record Measurement(double loadSeconds, long tpmC, Tally measured, Map<String, String> violations) {
    private static final Duration PROGRESS_PERIOD = Duration.ofSeconds(5);

    static Measurement take(Site site, TpccOptions options, Duration warmup)
            throws SQLException, IOException, InterruptedException {
        Scale scale = options.scale();
        long began = Clock.millis();
        Loader.load(site, scale, Clock::say);
        site.settle();
        double loadSeconds = Clock.secondsSince(began);
        Clock.say("The load took " + loadSeconds + " s.");

        Tally tally = new Tally();
        Tally measured;
        Duration length;
        try (Crew terminals = new Crew(options.terminals, (number, stopped) -> {
            try (Terminal terminal = new Terminal(site, scale, number)) {
                while (!stopped.getAsBoolean()) {
                    terminal.next(options.mix, tally);
                }
            }
        })) {
            watch(terminals, tally, warmup, "Warming up");
            Tally before = tally.copy();
            long start = System.nanoTime();
            Duration half = options.duration().dividedBy(2);
            watch(terminals, tally, half, "Measuring");
            site.midway();
            watch(terminals, tally, half, "Measuring");
            measured = tally.since(before);
            length = Duration.ofNanos(System.nanoTime() - start);
            terminals.stop();
            terminals.join();
        }
        Clock.say("Checking the consistency conditions.");
        return new Measurement(
                loadSeconds, measured.tpmC(length), measured, Consistency.violations(site, scale, tally));
    }

    /** Computes a figure for each kind of transaction that completed at least once. */
    Map<String, Double> byKind(ToDoubleFunction<Tally.Counts> figure) {
        Map<String, Double> figures = new LinkedHashMap<>();
        for (Kind kind : Kind.values()) {
            if (measured.of(kind).completed() > 0) {
                figures.put(kind.label(), figure.applyAsDouble(measured.of(kind)));
            }
        }
        return figures;
    }

    private static void watch(Crew terminals, Tally tally, Duration length, String phase)
            throws SQLException, InterruptedException {
        long steps = (long) Math.ceil((double) length.toNanos() / PROGRESS_PERIOD.toNanos());
        for (long i = 0; i < steps; i++) {
            Duration step = length.dividedBy(steps);
            Tally before = tally.copy();
            terminals.watch(step);
            Tally during = tally.since(before);
            Clock.say(phase + ": " + during.tpmC(step) + " tpmC, abort rate "
                    + during.all().abortRate());
        }
    }
}
