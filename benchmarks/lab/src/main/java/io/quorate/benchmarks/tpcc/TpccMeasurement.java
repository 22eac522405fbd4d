package io.quorate.benchmarks.tpcc;

import io.quorate.benchmarks.harness.ExperimentClock;
import io.quorate.benchmarks.tpcc.data.TpccLoader;
import io.quorate.benchmarks.tpcc.data.TpccScale;
import io.quorate.benchmarks.tpcc.data.WorkerThreads;
import io.quorate.benchmarks.tpcc.transactions.TpccTerminal;
import io.quorate.benchmarks.tpcc.transactions.TpccTransactionKind;
import io.quorate.benchmarks.tpcc.transactions.TransactionCounts;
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
record TpccMeasurement(double loadSeconds, long tpmC, TransactionCounts measured, Map<String, String> violations) {
    private static final Duration PROGRESS_PERIOD = Duration.ofSeconds(5);

    static TpccMeasurement take(MeasuredDatabase database, TpccOptions options, Duration warmup)
            throws SQLException, IOException, InterruptedException {
        TpccScale scale = options.scale();
        long began = ExperimentClock.millis();
        TpccLoader.load(database, scale, ExperimentClock::say);
        database.settle();
        double loadSeconds = ExperimentClock.secondsSince(began);
        ExperimentClock.say("The load took " + loadSeconds + " s.");

        TransactionCounts tally = new TransactionCounts();
        TransactionCounts measured;
        Duration length;
        try (WorkerThreads terminals = new WorkerThreads(options.terminals, (number, stopped) -> {
            try (TpccTerminal terminal = new TpccTerminal(database, scale, number)) {
                while (!stopped.getAsBoolean()) {
                    terminal.next(options.mix, tally);
                }
            }
        })) {
            watch(terminals, tally, warmup, "Warming up");
            TransactionCounts before = tally.copy();
            long start = System.nanoTime();
            Duration half = options.duration().dividedBy(2);
            watch(terminals, tally, half, "Measuring");
            database.midway();
            watch(terminals, tally, half, "Measuring");
            measured = tally.since(before);
            length = Duration.ofNanos(System.nanoTime() - start);
            terminals.stop();
            terminals.join();
        }
        ExperimentClock.say("Checking the consistency conditions.");
        return new TpccMeasurement(
                loadSeconds, measured.tpmC(length), measured, TpccConsistencyCheck.violations(database, scale, tally));
    }

    /** Computes a figure for each kind of transaction that completed at least once. */
    Map<String, Double> byKind(ToDoubleFunction<TransactionCounts.Counts> figure) {
        Map<String, Double> figures = new LinkedHashMap<>();
        for (TpccTransactionKind kind : TpccTransactionKind.values()) {
            if (measured.of(kind).completed() > 0) {
                figures.put(kind.label(), figure.applyAsDouble(measured.of(kind)));
            }
        }
        return figures;
    }

    private static void watch(WorkerThreads terminals, TransactionCounts tally, Duration length, String phase)
            throws SQLException, InterruptedException {
        long steps = (long) Math.ceil((double) length.toNanos() / PROGRESS_PERIOD.toNanos());
        for (long i = 0; i < steps; i++) {
            Duration step = length.dividedBy(steps);
            TransactionCounts before = tally.copy();
            terminals.watch(step);
            TransactionCounts during = tally.since(before);
            ExperimentClock.say(phase + ": " + during.tpmC(step) + " tpmC, abort rate "
                    + during.all().abortRate());
        }
    }
}
