package io.quorate.benchmarks.attacks;

import static io.quorate.benchmarks.harness.OptionChecks.requireRange;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quorate.benchmarks.harness.EchoCallers;
import io.quorate.benchmarks.harness.ExperimentClock;
import io.quorate.benchmarks.harness.ProcessCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/**
 * The command behind {@code scripts/attacks}. It runs the chosen {@link AttackCase}s against real replica processes on this
 * machine, prints the measurements as JSON, and exits with 1 if any trial missed a target.
 *
 * <p>Cases with the same faulty replica share one cluster, and so one warm-up. Each trial has new faulty identities,
 * which are revoked at its end. The share that a trial keeps is measured against the higher of two undisturbed rates,
 * so JVMs that are still getting faster lower it.
 */
@CommandLine.Command(
        name = "attacks",
        showDefaultValues = true,
        sortOptions = false,
        usageHelpWidth = 110,
        description = "Measures correct clients beside faulty parties of their own cluster, on this machine."
                + " See docs/internals/fuzzing-and-chaos.md.")
public final class AttacksCommand implements Callable<Integer> {
    private static final int WARMUP_CALLERS = 8;

    @Option(names = "--case", paramLabel = "CASE", split = ",", description = "The cases to run.")
    List<String> names = AttackCase.names();

    @Option(names = "--callers", paramLabel = "N", split = ",", description = "Each case runs with each of these.")
    List<Integer> callers = List.of(32, 1);

    @Mixin
    AttackSchedule schedule = new AttackSchedule();

    @Option(names = "--out", paramLabel = "DIR", description = "For the results and the replicas' logs.")
    Path out = Path.of("target", "attacks");

    @Option(names = "--help", usageHelp = true, description = "Show this text.")
    boolean help;

    private final List<AttackOutcome> outcomes = new ArrayList<>();

    private AttacksCommand() {}

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new AttacksCommand())
                .setExecutionExceptionHandler((failure, line, parsed) -> {
                    System.err.println("attacks: " + Objects.requireNonNullElse(failure.getMessage(), failure));
                    return 2;
                })
                .execute(arguments));
    }

    /** Runs the cases. If one fails, the measurements so far are still printed. */
    @Override
    public Integer call() throws IOException, InterruptedException {
        schedule.validate();
        callers.forEach(count -> requireRange("--callers", count, 1, 256));
        List<AttackCase> cases = names.stream().map(AttackCase::named).toList();
        Files.createDirectories(out);
        try {
            for (FaultyReplicaRole faulty : FaultyReplicaRole.values()) {
                run(
                        faulty,
                        cases.stream()
                                .filter(each -> each.faultyReplica() == faulty)
                                .toList());
            }
        } finally {
            report();
        }
        long missed = outcomes.stream().filter(each -> !each.misses().isEmpty()).count();
        ExperimentClock.say(missed + " of " + outcomes.size() + " trials missed a target.");
        return missed == 0 ? 0 : 1;
    }

    private void run(FaultyReplicaRole faulty, List<AttackCase> cases) throws IOException, InterruptedException {
        if (cases.isEmpty()) {
            return;
        }
        Path logs = out.resolve("logs").resolve(faulty.name().toLowerCase(Locale.ROOT));
        try (ProcessCluster processes = new ProcessCluster(Path.of(System.getProperty("java.io.tmpdir")), logs)) {
            EchoCluster cluster = new EchoCluster(processes, faulty);
            ExperimentClock.say("Warming up a cluster, whose logs will be in " + logs + ".");
            warmUp(cluster, cases);
            for (AttackCase trial : cases) {
                for (int count : callers) {
                    AttackOutcome outcome = AttackTrial.run(cluster, trial, count, schedule);
                    outcomes.add(outcome);
                    ExperimentClock.say(outcome.summary());
                    outcome.misses().forEach(miss -> ExperimentClock.say("    MISSED. " + miss));
                    if (!cluster.isWhole()) {
                        ExperimentClock.say("This cluster's remaining cases are left out.");
                        return;
                    }
                }
            }
        }
    }

    /**
     * Loads the cluster until its JVMs have compiled their hot code. Small commands run the most code in a given time,
     * so they get three quarters of the warm-up even if the cases use large ones.
     */
    private void warmUp(EchoCluster cluster, List<AttackCase> cases) throws InterruptedException {
        long quarterMillis = 250L * schedule.warmupSeconds;
        load(cluster, AttackCase.SMALL_BYTES, 2 * quarterMillis);
        load(cluster, cases.stream().mapToInt(AttackCase::commandBytes).max().orElseThrow(), quarterMillis);
        load(cluster, AttackCase.SMALL_BYTES, quarterMillis);
    }

    private static void load(EchoCluster cluster, int commandBytes, long millis) throws InterruptedException {
        EchoCallers load = cluster.load(WARMUP_CALLERS, commandBytes);
        try (load) {
            Thread.sleep(millis);
        }
    }

    private void report() throws IOException {
        ObjectMapper json = new ObjectMapper();
        ArrayNode trials = json.createArrayNode();
        for (AttackOutcome outcome : outcomes) {
            ObjectNode trial = json.valueToTree(outcome);
            trials.add(trial.put("kept", outcome.rates().kept()).putPOJO("misses", outcome.misses()));
        }
        String text = json.writerWithDefaultPrettyPrinter().writeValueAsString(trials);
        System.out.println(text);
        Files.writeString(out.resolve("attacks.json"), text + "\n");
    }
}
