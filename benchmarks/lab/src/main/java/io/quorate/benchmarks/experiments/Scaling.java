package io.quorate.benchmarks.experiments;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.quorate.Client;
import io.quorate.benchmarks.experiments.LargeState.Costs;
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
final class Scaling {
    /**
     * The measurements after a given amount has been written.
     *
     * @param restartSeconds the time from the command that starts all four replicas until a write has completed
     * @param diskBytes the disk use of the replica that uses the most
     */
    record Age(long writtenMb, int checkpoints, double restartSeconds, long diskBytes) {}

    private static final int AGED_STATE_MB = 10;
    private static final String AGED_PERIOD = "20MB";

    private Scaling() {}

    static void run(Options options, Map<String, Object> results) throws IOException, InterruptedException {
        Costs large = options.reuse == null ? measure(options, options.stateMb) : read(options.reuse, options);
        results.put("large", large);
        Costs small = measure(options, options.stateMb / 10);
        results.put("small", small);
        results.put("checkpointRatio", Figures.ratio(large.checkpointMillis(), small.checkpointMillis()));
        results.put("restoreRatio", Figures.ratio(large.restoreMillis(), small.restoreMillis()));
        results.put("transferRatio", Figures.ratio(large.transferMillis(), small.transferMillis()));
    }

    static void ages(Options options, Map<String, Object> results) throws IOException, InterruptedException {
        List<Age> ages = new ArrayList<>();
        results.put("ages", ages);
        try (Processes cluster = options.processes("ages")) {
            cluster.init("kv", "checkpoint.period-bytes=" + AGED_PERIOD);
            cluster.up();
            long writtenBytes = 0;
            for (int ageMb : options.agesMb) {
                try (Client client = cluster.connect()) {
                    // Rewriting the whole store in large transactions reaches the amount faster than single writes
                    // would.
                    for (; writtenBytes < ageMb * Writers.MB; writtenBytes += AGED_STATE_MB * Writers.MB) {
                        Writers.fill(client, AGED_STATE_MB);
                    }
                }
                Age age = restart(cluster, writtenBytes / Writers.MB);
                ages.add(age);
                Clock.say(age.toString());
            }
        }
    }

    private static Age restart(Processes cluster, long writtenMb) throws IOException, InterruptedException {
        cluster.down();
        long diskBytes = 0;
        for (int id : Processes.IDS) {
            diskBytes = Math.max(diskBytes, cluster.diskBytes(id));
        }
        int checkpoints = cluster.log(0).checkpoints().size();
        long startMillis = Clock.millis();
        cluster.up();
        try (Client client = cluster.connect()) {
            new KeyValueClient(client).put("restarted", "yes");
            return new Age(writtenMb, checkpoints, Clock.secondsSince(startMillis), diskBytes);
        }
    }

    private static Costs measure(Options options, int stateMb) throws IOException, InterruptedException {
        Map<String, Object> results = new HashMap<>();
        LargeState.run(options, stateMb, Set.of(LargeState.Part.TRANSFER), results);
        return (Costs) requireNonNull(results.get("costs"));
    }

    private static Costs read(Path file, Options options) throws IOException {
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
