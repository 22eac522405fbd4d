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
public final class ExperimentCommand implements Callable<Integer> {
    private static final String NAMES =
            "checkpoints, recovery, durability (both), overlap, log-modes, scaling, ages, kv-size, kv-rewind, kv-lock, tuples,"
                    + " misbehaviour, membership or turnover";

    @Parameters(paramLabel = "NAME", description = NAMES, showDefaultValue = CommandLine.Help.Visibility.NEVER)
    String name = "";

    @Mixin
    ExperimentOptions options = new ExperimentOptions();

    @Mixin
    MisbehaviourOptions misbehaviour = new MisbehaviourOptions();

    @Option(names = "--help", usageHelp = true, description = "Show this text.")
    boolean help;

    private ExperimentCommand() {}

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new ExperimentCommand())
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
                case "checkpoints" -> large(results, LargeStateExperiment.Part.CHECKPOINTS);
                case "recovery" ->
                    large(results, LargeStateExperiment.Part.TRANSFER, LargeStateExperiment.Part.RECOVERY);
                case "durability" -> large(results, LargeStateExperiment.Part.values());
                case "overlap" -> PairedClusterExperiments.overlap(options, results);
                case "log-modes" -> PairedClusterExperiments.logModes(options, results);
                case "scaling" -> ScalingExperiments.run(options, results);
                case "ages" -> ScalingExperiments.ages(options, results);
                case "kv-size" -> KeyValueSizeExperiment.run(options, results);
                case "kv-rewind" -> KeyValueRewindExperiment.run(options, results);
                case "kv-lock" -> KeyValueLockExperiment.run(options, results);
                case "tuples" -> TupleSpaceExperiment.run(options, results);
                case "misbehaviour" -> MisbehaviourExperiment.run(options, misbehaviour, results);
                case "membership" -> MembershipExperiments.events(options, results);
                case "turnover" -> MembershipExperiments.turnover(options, results);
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

    private void large(Map<String, Object> results, LargeStateExperiment.Part... parts)
            throws IOException, InterruptedException {
        LargeStateExperiment.run(options, options.stateMb, Set.of(parts), results);
    }
}
