package io.quorate.benchmarks.experiments;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/**
 * The command behind {@code scripts/experiment}. It runs one named experiment on real replica processes, and prints its
 * results as JSON.
 */
@CommandLine.Command(
        name = "experiment",
        showDefaultValues = true,
        sortOptions = false,
        usageHelpWidth = 110,
        description = "Measures four replica processes on this machine. See docs/reference/performance.md.")
public final class Experiment implements Callable<Integer> {
    private static final String NAMES =
            "checkpoints, recovery, durability (both), overlap, log-modes, scaling, ages, kv-size, kv-rewind, kv-lock, tuples,"
                    + " misbehaviour, membership or turnover";

    @Parameters(paramLabel = "NAME", description = NAMES, showDefaultValue = CommandLine.Help.Visibility.NEVER)
    String name = "";

    @Mixin
    Options options = new Options();

    @Mixin
    MisbehaviourOptions misbehaviour = new MisbehaviourOptions();

    @Option(names = "--help", usageHelp = true, description = "Show this text.")
    boolean help;

    private Experiment() {}

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new Experiment())
                .setExecutionExceptionHandler((failure, line, parsed) -> {
                    System.err.println("experiment: " + failure.getMessage());
                    return failure instanceof IllegalArgumentException ? 2 : 1;
                })
                .execute(arguments));
    }

    /** Runs the experiment. If it fails, the measurements so far are still printed. */
    @Override
    public Integer call() throws IOException, InterruptedException {
        options.validate();
        Files.createDirectories(options.out);
        Map<String, Object> results = new LinkedHashMap<>();
        try {
            switch (name) {
                case "checkpoints" -> large(results, LargeState.Part.CHECKPOINTS);
                case "recovery" -> large(results, LargeState.Part.TRANSFER, LargeState.Part.RECOVERY);
                case "durability" -> large(results, LargeState.Part.values());
                case "overlap" -> Comparisons.overlap(options, results);
                case "log-modes" -> Comparisons.logModes(options, results);
                case "scaling" -> Scaling.run(options, results);
                case "ages" -> Scaling.ages(options, results);
                case "kv-size" -> StoreSize.run(options, results);
                case "kv-rewind" -> StoreRewind.run(options, results);
                case "kv-lock" -> StoreLock.run(options, results);
                case "tuples" -> Tuples.run(options, results);
                case "misbehaviour" -> Misbehaviour.run(options, misbehaviour, results);
                case "membership" -> Reconfigurations.events(options, results);
                case "turnover" -> Reconfigurations.turnover(options, results);
                default -> throw new IllegalArgumentException("'" + name + "' is unknown. Choose " + NAMES + ".");
            }
        } finally {
            if (!results.isEmpty()) {
                System.out.println(
                        new ObjectMapper().writerWithDefaultPrettyPrinter().writeValueAsString(results));
            }
        }
        return 0;
    }

    private void large(Map<String, Object> results, LargeState.Part... parts) throws IOException, InterruptedException {
        LargeState.run(options, options.stateMb, Set.of(parts), results);
    }
}
