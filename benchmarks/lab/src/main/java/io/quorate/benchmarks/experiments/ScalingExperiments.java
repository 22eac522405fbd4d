package io.quorate.benchmarks.experiments;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.quorate.Client;
import io.quorate.benchmarks.experiments.LargeStateExperiment.Costs;
import io.quorate.benchmarks.harness.ExperimentClock;
import io.quorate.benchmarks.harness.ProcessCluster;
import io.quorate.benchmarks.harness.Statistics;
import io.quorate.kv.KeyValueClient;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The experiments {@code scaling} and {@code ages}. The first compares the times of a checkpoint, a restore and a
 * transfer for two states that differ tenfold in size. The second checks whether restart time and disk use grow with
 * the amount that a cluster has written.
 */
final class ScalingExperiments {
    /**
     * The measurements after a given amount has been written.
     *
     * @param restartSeconds the time from the command that starts all four replicas until a write has completed
     * @param diskBytes the disk use of the replica that uses the most
     */
    record Age(long writtenMb, int checkpoints, double restartSeconds, long diskBytes) {}

    private static final int AGED_STATE_MB = 10;
    private static final String AGED_PERIOD = "20MB";

    private ScalingExperiments() {}

    static void run(ExperimentOptions options, Map<String, Object> results) throws IOException, InterruptedException {
        Costs large = options.reuse == null ? measure(options, options.stateMb) : read(options.reuse, options);
        results.put("large", large);
        Costs small = measure(options, options.stateMb / 10);
        results.put("small", small);
        results.put("checkpointRatio", Statistics.ratio(large.checkpointMillis(), small.checkpointMillis()));
        results.put("restoreRatio", Statistics.ratio(large.restoreMillis(), small.restoreMillis()));
        results.put("transferRatio", Statistics.ratio(large.transferMillis(), small.transferMillis()));
    }

    static void ages(ExperimentOptions options, Map<String, Object> results) throws IOException, InterruptedException {
        List<Age> ages = new ArrayList<>();
        results.put("ages", ages);
        try (ProcessCluster cluster = options.processes("ages")) {
            cluster.init("kv", "checkpoint.period-bytes=" + AGED_PERIOD);
            cluster.up();
            long writtenBytes = 0;
            for (int ageMb : options.agesMb) {
                try (Client client = cluster.connect()) {
                    // Rewriting the whole store in large transactions reaches the amount faster than single writes
                    // would.
                    for (;
                            writtenBytes < ageMb * KeyValueWriters.MB;
                            writtenBytes += AGED_STATE_MB * KeyValueWriters.MB) {
                        KeyValueWriters.fill(client, AGED_STATE_MB);
                    }
                }
                Age age = restart(cluster, writtenBytes / KeyValueWriters.MB);
                ages.add(age);
                ExperimentClock.say(age.toString());
            }
        }
    }

    private static Age restart(ProcessCluster cluster, long writtenMb) throws IOException, InterruptedException {
        cluster.down();
        long diskBytes = 0;
        for (int id : ProcessCluster.IDS) {
            diskBytes = Math.max(diskBytes, cluster.diskBytes(id));
        }
        int checkpoints = cluster.log(0).checkpoints().size();
        long startMillis = ExperimentClock.millis();
        cluster.up();
        try (Client client = cluster.connect()) {
            new KeyValueClient(client).put("restarted", "yes");
            return new Age(writtenMb, checkpoints, ExperimentClock.secondsSince(startMillis), diskBytes);
        }
    }

    private static Costs measure(ExperimentOptions options, int stateMb) throws IOException, InterruptedException {
        Map<String, Object> results = new HashMap<>();
        LargeStateExperiment.run(options, stateMb, Set.of(LargeStateExperiment.Part.TRANSFER), results);
        return (Costs) requireNonNull(results.get("costs"));
    }

    private static Costs read(Path file, ExperimentOptions options) throws IOException {
        ObjectMapper json = new ObjectMapper();
        JsonNode costs;
        try {
            costs = json.readTree(file.toFile()).path("costs");
        } catch (IOException e) {
            throw new IllegalArgumentException("Cannot read " + file + " as JSON: " + e.getMessage(), e);
        }
        if (costs.path("stateMb").asInt() != options.stateMb
                || costs.path("periodPercent").asInt() != options.periodPercent) {
            throw new IllegalArgumentException(
                    file + " does not hold the results of a recovery with this --state-mb and --period-percent.");
        }
        return json.treeToValue(costs, Costs.class);
    }
}
