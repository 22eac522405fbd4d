package io.quorate.benchmarks.experiments;

import io.quorate.Client;
import io.quorate.benchmarks.experiments.instrumented.RestoreTimingStore;
import io.quorate.benchmarks.harness.ExperimentClock;
import io.quorate.benchmarks.harness.ProcessCluster;
import io.quorate.benchmarks.harness.ReplicaLogText;
import io.quorate.benchmarks.harness.ReplicaLogText.Pause;
import io.quorate.benchmarks.harness.Statistics;
import io.quorate.benchmarks.harness.ThroughputTimeline.Series;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The experiments {@code checkpoints}, {@code recovery} and {@code durability}, which measure how checkpoints and state
 * transfers of a large key-value store affect its clients. Filling the store is slow, so all parts run on one cluster.
 */
final class LargeStateExperiment {
    private static final String UNIT = "4 KiB writes a second";

    enum Part {
        /** Measures checkpoints that all replicas take at once, besides the staggered ones that are always measured. */
        CHECKPOINTS,
        /** Measures the recovery of a wiped replica with the default settings. */
        TRANSFER,
        /** Also measures a recovery from a single sender, and one with a capped heap. */
        RECOVERY
    }

    /**
     * Medians of the timings in the replicas' logs. Checkpoints and the transfer are timed under load, and restores
     * while all replicas restart at once.
     */
    record Costs(
            int stateMb, int periodPercent, double checkpointMillis, double restoreMillis, double transferMillis) {}

    record Run(Series throughput, double medianCheckpointMillis, List<ThroughputPlot.Bar> checkpoints) {}

    private static final int MARGIN_SECONDS = 2;

    private final ExperimentOptions options;
    private final int stateMb;
    private final ProcessCluster cluster;
    private final Map<String, Object> results;

    private LargeStateExperiment(
            ExperimentOptions options, int stateMb, ProcessCluster cluster, Map<String, Object> results) {
        this.options = options;
        this.stateMb = stateMb;
        this.cluster = cluster;
        this.results = results;
    }

    static void run(ExperimentOptions options, int stateMb, Set<Part> parts, Map<String, Object> results)
            throws IOException, InterruptedException {
        try (ProcessCluster cluster = options.processes("state-" + stateMb)) {
            new LargeStateExperiment(options, stateMb, cluster, results).run(parts);
        }
    }

    private void run(Set<Part> parts) throws IOException, InterruptedException {
        long periodBytes = stateMb * KeyValueWriters.MB * options.periodPercent / 100;
        results.putAll(
                new TreeMap<>(Map.of("stateMb", stateMb, "periodBytes", periodBytes, "callers", options.callers)));
        cluster.init(
                RestoreTimingStore.class.getName(),
                "service.classpath=" + System.getProperty("quorate.lab", "."),
                "checkpoint.period-bytes=" + periodBytes,
                "checkpoint.stagger=false");
        cluster.up();
        Run together = fill(parts.contains(Part.CHECKPOINTS));
        double restoreMillis = restartStaggered();
        long idleHeapBytes = parts.contains(Part.RECOVERY) ? cluster.liveHeapBytes(ProcessCluster.IDS.get(0)) : 0;
        try (Client client = cluster.connect();
                KeyValueWriters load = options.writers(client, stateMb)) {
            Run staggered = measure("staggered", load);
            if (together != null) {
                ThroughputPlot.save(
                        options.out.resolve("checkpoints.png"),
                        UNIT,
                        List.of(panel("Replicas take turns", staggered), panel("All at once", together)));
            }
            if (!parts.contains(Part.TRANSFER)) {
                return;
            }
            // With two newer checkpoints, a replica's log no longer reaches back to the start.
            load.await("the logs to be truncated", () -> hasCheckpointed(0, 2));
            WipedFollowerExperiment recovery =
                    new WipedFollowerExperiment(cluster, client, load, stateMb, staggered.throughput());
            WipedFollowerExperiment.Timed several = recovery.timed("several");
            results.put("severalSenders", several.result());
            results.put(
                    "costs",
                    new Costs(
                            stateMb, options.periodPercent, staggered.medianCheckpointMillis(), restoreMillis, (double)
                                    several.result().transferMillis()));
            if (parts.contains(Part.RECOVERY)) {
                load.runFor(options.warmupSeconds);
                WipedFollowerExperiment.Timed one = recovery.timed("one");
                results.put("oneSender", one.result());
                ThroughputPlot.save(options.out.resolve("recovery.png"), UNIT, List.of(several.panel(), one.panel()));
                results.put("heap", recovery.capped(idleHeapBytes));
            }
        }
    }

    /**
     * Fills the store, and waits until every replica has a checkpoint of the full state. If asked, it measures the
     * throughput during those checkpoints.
     */
    private @Nullable Run fill(boolean measured) throws IOException, InterruptedException {
        ExperimentClock.say("Filling the store with " + stateMb + " MB");
        try (Client client = cluster.connect()) {
            KeyValueWriters.fill(client, stateMb);
            try (KeyValueWriters load = options.writers(client, stateMb)) {
                if (measured) {
                    return measure("together", load);
                }
                load.await("a checkpoint of the full state", () -> hasCheckpointed(0, 1));
                return null;
            }
        }
    }

    /**
     * Restarts the cluster with staggered checkpoints, and returns the median time that restoring a checkpoint took.
     */
    private double restartStaggered() throws IOException, InterruptedException {
        ExperimentClock.say("Restarting with staggered checkpoints");
        cluster.down();
        List<ReplicaLogText> before = new ArrayList<>();
        for (int id : ProcessCluster.IDS) {
            cluster.set(id, "checkpoint.stagger", "true");
            before.add(cluster.log(id));
        }
        long startMillis = ExperimentClock.millis();
        cluster.up();
        results.put("restartSeconds", ExperimentClock.secondsSince(startMillis));
        List<Long> restores = new ArrayList<>();
        for (int id : ProcessCluster.IDS) {
            restores.addAll(cluster.log(id).since(before.get(id)).restoreMillis());
        }
        return Statistics.median(restores);
    }

    private Run measure(String name, KeyValueWriters load) throws IOException, InterruptedException {
        ExperimentClock.say(
                "Warming up, then measuring " + options.checkpoints + " checkpoints of each replica, " + name);
        load.runFor(options.warmupSeconds);
        long startMillis = ExperimentClock.millis();
        load.await("the checkpoints", () -> hasCheckpointed(startMillis, options.checkpoints));
        load.runFor(MARGIN_SECONDS);
        Series series = load.timeline().between(startMillis, ExperimentClock.millis());
        List<Long> millis = new ArrayList<>();
        for (int id : ProcessCluster.IDS) {
            fullCheckpoints(id, startMillis).forEach(pause -> millis.add(pause.millis()));
        }
        Run run = new Run(series, Statistics.median(millis), ThroughputPlot.checkpoints(cluster, startMillis));
        results.put(name, run);
        ExperimentClock.say(series + "; a checkpoint takes " + run.medianCheckpointMillis() + " ms");
        return run;
    }

    private boolean hasCheckpointed(long sinceMillis, int times) throws IOException {
        for (int id : ProcessCluster.IDS) {
            if (!cluster.isRunning(id)) {
                throw new IOException("Replica " + id + " has stopped; its log is in " + options.out + ".");
            }
            if (fullCheckpoints(id, sinceMillis).size() < times) {
                return false;
            }
        }
        return true;
    }

    private List<Pause> fullCheckpoints(int id, long sinceMillis) throws IOException {
        return cluster.log(id).checkpoints().stream()
                .filter(pause -> pause.startMillis() >= sinceMillis && isFull(pause.bytes(), stateMb))
                .toList();
    }

    /**
     * Whether a checkpoint holds the full state. It may be 2% short, because a checkpoint period as large as the state
     * ends just before the filling does.
     */
    static boolean isFull(long checkpointBytes, int stateMb) {
        return checkpointBytes >= stateMb * KeyValueWriters.MB * 98 / 100;
    }

    private ThroughputPlot.Panel panel(String title, Run run) {
        Series series = run.throughput();
        return new ThroughputPlot.Panel(
                title + ", " + stateMb + " MB: " + series.secondsWithoutProgress()
                        + " seconds without progress, longest gap " + series.longestGapMillis() + " ms",
                series.perSecond(),
                run.checkpoints());
    }
}
