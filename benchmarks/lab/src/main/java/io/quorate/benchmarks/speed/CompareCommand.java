package io.quorate.benchmarks.speed;

import static io.quorate.benchmarks.harness.OptionChecks.requireRange;

import io.quorate.benchmarks.harness.ExperimentClock;
import io.quorate.benchmarks.harness.ProcessCluster;
import io.quorate.benchmarks.harness.Statistics;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import picocli.CommandLine;
import picocli.CommandLine.Option;

/**
 * The command behind {@code scripts/compare}. It runs the same loads on Quorate, on SOFAJRaft and on any other system
 * that is given. The systems take turns, so that a change in the machine's speed affects all alike.
 */
@CommandLine.Command(
        name = "compare",
        showDefaultValues = true,
        sortOptions = false,
        usageHelpWidth = 120,
        description = "Measures Quorate, with its defaults, against SOFAJRaft. See docs/reference/performance.md.",
        footer = "%nExample:%n  scripts/compare --rounds 5")
public final class CompareCommand extends SpeedCommand {
    private static final String QUORATE = "quorate";
    private static final String JRAFT = "jraft";
    private static final List<ComparisonRow> ORDERED = List.of(
            ComparisonRow.EMPTY,
            ComparisonRow.LARGE,
            ComparisonRow.SHARED,
            ComparisonRow.SEPARATE,
            ComparisonRow.ALONE);

    @Option(names = "--rounds", paramLabel = "N", description = "Runs of each system on each row.")
    int rounds = 3;

    @Option(names = "--tail-seconds", paramLabel = "SECONDS", description = "The run at half of Quorate's peak.")
    int tailSeconds = 30;

    @Option(
            names = "--peer",
            paramLabel = "NAME=PROGRAM",
            description = "A further system; ExternalSystem.java has its protocol.")
    Map<String, Path> peers = new LinkedHashMap<>();

    private CompareCommand() {
        super("compare");
    }

    public static void main(String[] arguments) {
        System.exit(new CompareCommand().execute(arguments));
    }

    @Override
    void measure(Map<String, Object> results) throws IOException, InterruptedException {
        requireRange("--rounds", rounds, 1, 1000);
        requireRange("--tail-seconds", tailSeconds, 1, 3600);
        if (peers.containsKey(QUORATE) || peers.containsKey(JRAFT)) {
            throw new IllegalArgumentException("--peer needs a name other than quorate and jraft.");
        }
        Map<String, List<String>> commands = new LinkedHashMap<>(Map.of(JRAFT, jraft()));
        peers.forEach((name, program) ->
                commands.put(name, List.of(program.toAbsolutePath().toString())));
        List<ExternalSystem> started = new ArrayList<>();
        try (QuorateSystem group = QuorateSystem.echo(this, QUORATE)) {
            List<SystemMeasurements> entrants =
                    new ArrayList<>(List.of(new SystemMeasurements(QUORATE, group, List.of(ComparisonRow.values()))));
            for (Map.Entry<String, List<String>> peer : commands.entrySet()) {
                ExperimentClock.say("Starting " + peer.getKey() + ".");
                started.add(new ExternalSystem(peer.getKey(), peer.getValue()));
                entrants.add(new SystemMeasurements(peer.getKey(), started.get(started.size() - 1), ORDERED));
            }
            contest(entrants);
            report(entrants, results);
            results.put("halfOfPeak", tail(group, entrants.get(0)));
        } finally {
            for (ExternalSystem peer : started) {
                peer.close();
            }
        }
    }

    /**
     * Returns the command that starts JRaft. It gets this JVM's options, and a class path of its own with the version
     * of Netty that it was built for.
     */
    private List<String> jraft() {
        List<String> command = new ArrayList<>();
        command.add(ProcessCluster.jdkProgram("java"));
        command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
        command.addAll(List.of(
                "-cp",
                System.getenv().getOrDefault("JRAFT_CLASSPATH", ""),
                "io.quorate.benchmarks.jraft.RaftGroup",
                scratch.toString(),
                out.resolve("logs").resolve(JRAFT).toString()));
        return command;
    }

    private void contest(List<SystemMeasurements> entrants) throws IOException, InterruptedException {
        for (SystemMeasurements entrant : entrants) {
            entrant.warmUp(warmupSeconds);
            entrant.choose();
        }
        List<SystemMeasurements> order = new ArrayList<>(entrants);
        for (int round = 1; round <= rounds; round++) {
            ExperimentClock.say("Round " + round + " of " + rounds + ".");
            for (ComparisonRow row : ComparisonRow.values()) {
                for (SystemMeasurements entrant : order) {
                    if (entrant.runs(row)) {
                        entrant.measure(row, seconds);
                    }
                }
            }
            Collections.rotate(order, 1);
        }
    }

    private void report(List<SystemMeasurements> entrants, Map<String, Object> results) throws IOException {
        SystemMeasurements own = entrants.get(0);
        BarChartData bars = new BarChartData();
        for (ComparisonRow row : ORDERED) {
            Map<String, Object> figures = new LinkedHashMap<>();
            Map<String, Double> ratios = new LinkedHashMap<>();
            for (SystemMeasurements entrant : entrants) {
                SystemMeasurements.Summary summary = entrant.summary(row);
                figures.put(entrant.name, summary);
                bars.add(row.title, entrant.name, summary.median());
                ratios.put(entrant.name, Statistics.ratio(own.summary(row).median(), summary.median()));
            }
            ratios.remove(QUORATE);
            figures.put("ratios", ratios);
            results.put(row.key, figures);
        }
        SystemMeasurements.Summary reads = own.summary(ComparisonRow.READS);
        double overOrdered = Statistics.ratio(
                reads.median(), own.summary(ComparisonRow.EMPTY).median());
        results.put(ComparisonRow.READS.key, Map.of(QUORATE, reads, "ratios", Map.of("ordered", overOrdered)));
        bars.plot(out.resolve("compare.png"), "Medians of interleaved runs");
    }

    private Map<String, Object> tail(QuorateSystem group, SystemMeasurements own)
            throws IOException, InterruptedException {
        LoadSpec load = LoadSpec.of(0, 0).at(own.summary(ComparisonRow.EMPTY).median() / 2);
        ExperimentClock.say("Sending " + load + ".");
        int before = group.checkpoints();
        SpeedSample sample = group.run(load.lasting(tailSeconds)).requireClean();
        Map<String, Object> figures = new LinkedHashMap<>();
        figures.put("offered", load.rate());
        figures.put(QUORATE, sample);
        figures.put("checkpoints", group.checkpoints() - before);
        figures.put("p99OverP50", Statistics.ratio((double) sample.p99Micros(), (double) sample.p50Micros()));
        return figures;
    }
}
