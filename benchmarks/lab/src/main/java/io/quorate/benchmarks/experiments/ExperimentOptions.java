package io.quorate.benchmarks.experiments;

import static io.quorate.benchmarks.harness.OptionChecks.requireDirectory;
import static io.quorate.benchmarks.harness.OptionChecks.requireRange;

import io.quorate.Client;
import io.quorate.benchmarks.harness.ProcessCluster;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of the experiments. Sizes are in MB of 1,000,000 bytes. */
final class ExperimentOptions {
    @Option(names = "--out", paramLabel = "DIR", description = "For plots and the replicas' logs.")
    Path out = Path.of("target", "experiments");

    @Option(names = "--scratch", paramLabel = "DIR", description = "On the disk to measure; clusters are made in it.")
    Path scratch = Path.of(System.getProperty("java.io.tmpdir"));

    @Option(
            names = "--state-mb",
            paramLabel = "N",
            description = "The store's size; for scaling, the larger one. Past 1500, put an -Xmx of three times"
                    + " that in JAVA_OPTS.")
    int stateMb = 1000;

    @Option(names = "--period-percent", paramLabel = "N", description = "The checkpoint period, against the state.")
    int periodPercent = 100;

    @Option(names = "--checkpoints", paramLabel = "N", description = "How many of each replica's a run lasts for.")
    int checkpoints = 2;

    @Option(names = "--callers", paramLabel = "N", description = "Requests in flight, over one session.")
    int callers = 128;

    @Option(names = "--warmup", paramLabel = "SECONDS", description = "Load before measuring, after each start.")
    int warmupSeconds = 40;

    @Option(
            names = "--rounds",
            paramLabel = "N",
            description = "Turns of each side of a comparison; for kv-lock, kills.")
    int rounds = 3;

    @Option(
            names = "--seconds",
            paramLabel = "SECONDS",
            description = "The length of one such turn, or of a step's aftermath.")
    int seconds = 5;

    @Option(names = "--ages-mb", paramLabel = "N", split = ",", description = "For ages: restart after these writes.")
    List<Integer> agesMb = List.of(200, 400, 800, 1600);

    @Option(names = "--reuse", paramLabel = "FILE", description = "For scaling: a recovery's results at --state-mb.")
    @Nullable
    Path reuse;

    @Option(names = "--patience", paramLabel = "SECONDS", description = "The longest wait for any one step.")
    int patienceSeconds = 300;

    void validate() {
        requireRange("--state-mb", stateMb, 10, 100_000);
        requireRange("--period-percent", periodPercent, 1, 100_000);
        requireRange("--checkpoints", checkpoints, 1, 1000);
        requireRange("--callers", callers, 1, 4096);
        requireRange("--warmup", warmupSeconds, 0, 3600);
        requireRange("--rounds", rounds, 1, 1000);
        requireRange("--seconds", seconds, 1, 3600);
        requireRange("--patience", patienceSeconds, 1, 86_400);
        int least = 1;
        for (int age : agesMb) {
            requireRange("The next of --ages-mb", age, least, 10_000_000);
            least = age + 1;
        }
        requireDirectory("--scratch", scratch);
    }

    ProcessCluster processes(String name) throws IOException {
        return new ProcessCluster(scratch, out.resolve("logs").resolve(name));
    }

    KeyValueWriters writers(Client client, int sizeMb) {
        return new KeyValueWriters(client, sizeMb, callers, Duration.ofSeconds(patienceSeconds));
    }
}
