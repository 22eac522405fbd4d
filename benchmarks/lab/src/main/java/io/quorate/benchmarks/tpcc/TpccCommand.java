package io.quorate.benchmarks.tpcc;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.quorate.benchmarks.harness.ExperimentClock;
import io.quorate.benchmarks.tpcc.transactions.TransactionCounts;
import io.quorate.testkit.postgres.PostgresServer;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/**
 * The command behind {@code scripts/tpcc}. It measures TPC-C on four replicas and then on one unreplicated database,
 * and reports both.
 */
@CommandLine.Command(
        name = "tpcc",
        sortOptions = false,
        usageHelpWidth = 120,
        description = "Runs TPC-C on four replicas, then on one unreplicated database. See docs/internals/tpcc.md.",
        footer = "%nExample:%n  scripts/tpcc --engines h2,postgresql,hsqldb,h2 --json")
public final class TpccCommand implements Callable<Integer> {
    /**
     * The longest warm-up of the baseline. Its throughput is steady by then, and a longer run would only let its tables
     * grow.
     */
    private static final Duration BASELINE_WARMUP = Duration.ofSeconds(30);

    @Mixin
    TpccOptions options = new TpccOptions();

    @Option(names = "--json", description = "Print the report as JSON.")
    boolean json;

    @Option(names = "--verbose", description = "Print a failure's stack trace.")
    boolean verbose;

    @Option(names = "--help", usageHelp = true, description = "Show this text.")
    boolean help;

    private final Map<String, Object> report = new LinkedHashMap<>();
    private final List<String> violations = new ArrayList<>();

    private TpccCommand() {}

    public static void main(String[] arguments) {
        TpccCommand tpcc = new TpccCommand();
        System.exit(new CommandLine(tpcc)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setExecutionExceptionHandler((failure, line, parsed) -> tpcc.explain(failure))
                .execute(arguments));
    }

    @Override
    public Integer call() throws IOException, SQLException, InterruptedException {
        options.validate();
        if (!options.onlyBaseline) {
            replicated();
        }
        if (!options.noBaseline) {
            standalone();
        }
        report.put("consistent", violations.isEmpty());
        report.put("violations", violations);
        if (json) {
            System.out.println(new ObjectMapper().writeValueAsString(report));
        } else {
            report.forEach((name, value) -> System.out.printf(Locale.ROOT, "%-28s %s%n", name, value));
        }
        return violations.isEmpty() ? 0 : 1;
    }

    private void replicated() throws IOException, SQLException, InterruptedException {
        ExperimentClock.say("The replicas' logs will be in " + options.out + ".");
        try (ReplicatedDatabase site = new ReplicatedDatabase(options)) {
            site.start();
            TpccMeasurement measurement = TpccMeasurement.take(site, options, options.warmup());
            report.put("tpmC", measurement.tpmC());
            report.put("abortRate", measurement.measured().all().abortRate());
            report.put("abortRates", measurement.byKind(TransactionCounts.Counts::abortRate));
            report.put("meanLatencyMillis", measurement.byKind(TransactionCounts.Counts::meanMillis));
            report.put("loadSeconds", measurement.loadSeconds());
            note("replicas", measurement);
            boolean agreed = site.audit();
            report.put("auditAgreed", agreed);
            if (!agreed) {
                violations.add("The audit did not get one digest from all four replicas.");
            }
        }
    }

    private void standalone() throws IOException, SQLException, InterruptedException {
        TpccEngine engine = options.engines.get(0);
        ExperimentClock.say("Starting the baseline on " + engine + ".");
        try (MeasuredDatabase database = engine == TpccEngine.POSTGRESQL
                ? new StandalonePostgresDatabase(PostgresServer.start(options.scratch))
                : new StandaloneFileDatabase(engine, options.scratch)) {
            TpccMeasurement measurement = TpccMeasurement.take(
                    database, options, Collections.min(List.of(options.warmup(), BASELINE_WARMUP)));
            report.put("standaloneTpmC", measurement.tpmC());
            report.put("standaloneAbortRate", measurement.measured().all().abortRate());
            report.put("standaloneMeanLatencyMillis", measurement.byKind(TransactionCounts.Counts::meanMillis));
            report.put("standaloneLoadSeconds", measurement.loadSeconds());
            note("baseline", measurement);
        }
    }

    /**
     * Records a measurement's violations. It also prints them at once, because a later failure would leave no report.
     */
    private void note(String side, TpccMeasurement measurement) {
        ExperimentClock.say("The " + side + " reached " + measurement.tpmC() + " tpmC.");
        measurement.violations().forEach((condition, place) -> {
            String violation = "Condition " + condition + " fails on the " + side + " at " + place + ".";
            ExperimentClock.say(violation);
            violations.add(violation);
        });
    }

    private int explain(Exception failure) {
        String state = failure instanceof SQLException refusal && refusal.getSQLState() != null
                ? " (SQLState " + refusal.getSQLState() + ")"
                : "";
        System.err.println("tpcc: " + Objects.requireNonNullElse(failure.getMessage(), failure) + state);
        if (verbose) {
            failure.printStackTrace();
        }
        return violations.isEmpty() ? 2 : 1;
    }
}
