package io.quorate.benchmarks.chaos;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.quorate.benchmarks.harness.ProcessCluster;
import io.quorate.text.QuantityParser;
import io.quorate.text.UntrustedText;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.ThreadLocalRandom;
import picocli.CommandLine;
import picocli.CommandLine.Option;

/**
 * The command behind {@code scripts/chaos}. It runs one {@link ChaosTrial}, checks that the recorded history is
 * linearizable, and prints a report.
 */
@CommandLine.Command(
        name = "chaos",
        sortOptions = false,
        usageHelpWidth = 110,
        description =
                "Kills, pauses and partitions four replicas on this machine. See docs/internals/fuzzing-and-chaos.md.")
public final class ChaosCommand implements Callable<Integer> {
    /** The history is kept in memory, at about 30 MB an hour. */
    private static final Duration LONGEST = Duration.ofHours(6);

    @Option(names = "--duration", paramLabel = "TIME", description = "Such as 90s, 20m or 1h. Default: 20m.")
    String duration = "20m";

    @Option(names = "--seed", paramLabel = "N", description = "Picks the faults. Default: a random one.")
    long seed = ThreadLocalRandom.current().nextInt(1_000_000);

    @Option(names = "--out", paramLabel = "DIR", description = "For logs and histories. Default: target/chaos.")
    Path out = Path.of("target", "chaos");

    @Option(names = "--json", description = "Print the report as JSON.")
    boolean json;

    @Option(names = "--help", usageHelp = true, description = "Show this text.")
    boolean help;

    private ChaosCommand() {}

    public static void main(String[] arguments) {
        // So that localhost means only the address on which the clients' proxies listen.
        System.setProperty("java.net.preferIPv4Stack", "true");
        System.exit(new CommandLine(new ChaosCommand())
                .setExecutionExceptionHandler((failure, line, parsed) -> {
                    System.err.println("chaos: " + Objects.requireNonNullElse(failure.getMessage(), failure));
                    return 2;
                })
                .execute(arguments));
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        Duration length = parse(duration);
        Path kept = Files.createDirectories(out.resolve("seed-" + seed));
        System.err.println("Seed " + seed + ". The replicas' logs will be in " + kept + ".");
        Map<String, Object> report = new LinkedHashMap<>();
        report.put("seed", seed);
        report.put("seconds", length.toSeconds());
        CallHistory history = new CallHistory();
        List<String> failures = new ArrayList<>();
        int basePort = ProcessCluster.freeBasePort();
        try (PartitionableNetwork network = new PartitionableNetwork(basePort);
                ProcessCluster processes = new ProcessCluster(Path.of(System.getProperty("java.io.tmpdir")), kept)) {
            // Catch the failure inside the try-with-resources. After a signal, closing the resources throws, so the
            // replicas that the clean-up killed are not reported as a failure of the cluster.
            try {
                new ChaosTrial(processes, network, basePort, history, report).run(seed, length);
            } catch (ChaosFailure failure) {
                failures.add(failure.getMessage());
            }
        }
        history.write(kept.resolve("history.txt"));
        history.violation().ifPresent(failures::add);
        report.put("calls", history.count(call -> !call.isUnknown()));
        report.put("unknownOutcomes", history.count(RecordedCall::isUnknown));
        report.put("keys", history.keys());
        print(report, failures, kept);
        return failures.isEmpty() ? 0 : 1;
    }

    private void print(Map<String, Object> report, List<String> failures, Path kept) throws IOException {
        if (json) {
            report.put("ok", failures.isEmpty());
            report.put("failures", failures);
            System.out.println(
                    new ObjectMapper().writerWithDefaultPrettyPrinter().writeValueAsString(report));
            return;
        }
        report.forEach((name, value) -> System.out.printf(Locale.ROOT, "%-22s %s%n", name, value));
        failures.forEach(failure -> System.out.println("\nFAILED. " + failure));
        System.out.println(
                failures.isEmpty()
                        ? "Passed: the history is linearizable, every healing brought progress, and the audit agrees."
                        : "\nLogs and history: " + kept + "\nThe same faults: scripts/chaos --seed " + seed
                                + " --duration " + duration);
    }

    private static Duration parse(String text) {
        Duration parsed = Duration.ofMillis(QuantityParser.MILLIS.parse(text).orElse(0L));
        if (parsed.toSeconds() < 1 || parsed.compareTo(LONGEST) > 0) {
            throw new IllegalArgumentException("--duration must be from 1s to " + LONGEST.toHours()
                    + "h, such as 90s or 20m, not '" + UntrustedText.printable(text) + "'.");
        }
        return parsed;
    }
}
