package io.quorate.benchmarks.speed;

import static io.quorate.benchmarks.harness.OptionChecks.requireDirectory;
import static io.quorate.benchmarks.harness.OptionChecks.requireRange;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Option;

/**
 * The base of {@link MicrobenchCommand} and {@link CompareCommand}. It holds their common options, and prints and saves their
 * results as JSON.
 */
abstract class SpeedCommand implements Callable<Integer> {
    @Option(names = "--warmup", paramLabel = "SECONDS", description = "Load on each cluster before it is measured.")
    int warmupSeconds = 90;

    @Option(names = "--seconds", paramLabel = "SECONDS", description = "The length of one run.")
    int seconds = 5;

    @Option(names = "--out", paramLabel = "DIR", description = "For the results, plots and the replicas' logs.")
    Path out = Path.of("target", "speed");

    @Option(names = "--scratch", paramLabel = "DIR", description = "On the disk to measure; clusters are made in it.")
    Path scratch = Path.of(System.getProperty("java.io.tmpdir"));

    @Option(names = "--help", usageHelp = true, description = "Show this text.")
    boolean help;

    private final String name;

    SpeedCommand(String name) {
        this.name = name;
    }

    abstract void measure(Map<String, Object> results) throws IOException, InterruptedException;

    int execute(String[] arguments) {
        return new CommandLine(this)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setExecutionExceptionHandler((failure, line, parsed) -> {
                    System.err.println(name + ": " + failure.getMessage());
                    return failure instanceof IllegalArgumentException ? 2 : 1;
                })
                .execute(arguments);
    }

    /** Runs the measurements. If one fails, those so far are still reported. */
    @Override
    public Integer call() throws IOException, InterruptedException {
        requireRange("--warmup", warmupSeconds, 0, 3600);
        requireRange("--seconds", seconds, 1, 3600);
        requireDirectory("--scratch", scratch);
        Files.createDirectories(out);
        Map<String, Object> results = new LinkedHashMap<>();
        try {
            measure(results);
        } finally {
            if (!results.isEmpty()) {
                String text =
                        new ObjectMapper().writerWithDefaultPrettyPrinter().writeValueAsString(results);
                System.out.println(text);
                Files.writeString(out.resolve(name + ".json"), text + "\n");
            }
        }
        return 0;
    }
}
