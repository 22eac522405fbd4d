package io.quorate.benchmarks.experiments;

import io.quorate.Client;
import io.quorate.benchmarks.experiments.ReplicaLog.Pause;
import io.quorate.benchmarks.experiments.Timeline.Series;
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
final class LargeState {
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

    record Run(Series throughput, double medianCheckpointMillis, List<Plot.Bar> checkpoints) {}

    private static final int MARGIN_SECONDS = 2;

    private final Options options;
    private final int stateMb;
    private final Processes cluster;
    private final Map<String, Object> results;

    private LargeState(Options options, int stateMb, Processes cluster, Map<String, Object> results) {
        this.options = options;
        this.stateMb = stateMb;
        this.cluster = cluster;
        this.results = results;
    }

    static void run(Options options, int stateMb, Set<Part> parts, Map<String, Object> results)
            throws IOException, InterruptedException {
        try (Processes cluster = options.processes("state-" + stateMb)) {
            new LargeState(options, stateMb, cluster, results).run(parts);
        }
    }

    private void run(Set<Part> parts) throws IOException, InterruptedException {
        long periodBytes = stateMb * Writers.MB * options.periodPercent / 100;
        results.putAll(
                new TreeMap<>(Map.of("stateMb", stateMb, "periodBytes", periodBytes, "callers", options.callers)));
        cluster.init(
                TimedStore.class.getName(),
                "service.classpath=" + System.getProperty("quorate.lab", "."),
                "checkpoint.period-bytes=" + periodBytes,
                "checkpoint.stagger=false");
        cluster.up();
        Run together = fill(parts.contains(Part.CHECKPOINTS));
        double restoreMillis = restartStaggered();
        long idleHeapBytes = parts.contains(Part.RECOVERY) ? cluster.liveHeapBytes(Processes.IDS.get(0)) : 0;
        try (Client client = cluster.connect();
                Writers load = options.writers(client, stateMb)) {
            Run staggered = measure("staggered", load);
            if (together != null) {
                Plot.save(
                        options.out.resolve("checkpoints.png"),
                        UNIT,
                        List.of(panel("Replicas take turns", staggered), panel("All at once", together)));
            }
            if (!parts.contains(Part.TRANSFER)) {
                return;
            }
            // With two newer checkpoints, a replica's log no longer reaches back to the start.
            load.await("the logs to be truncated", () -> hasCheckpointed(0, 2));
            Recovery recovery = new Recovery(cluster, client, load, stateMb, staggered.throughput());
            Recovery.Timed several = recovery.timed("several");
            results.put("severalSenders", several.result());
            results.put(
                    "costs",
                    new Costs(
                            stateMb, options.periodPercent, staggered.medianCheckpointMillis(), restoreMillis, (double)
                                    several.result().transferMillis()));
            if (parts.contains(Part.RECOVERY)) {
                load.runFor(options.warmupSeconds);
                Recovery.Timed one = recovery.timed("one");
                results.put("oneSender", one.result());
                Plot.save(options.out.resolve("recovery.png"), UNIT, List.of(several.panel(), one.panel()));
                results.put("heap", recovery.capped(idleHeapBytes));
            }
        }
    }

    /**
     * Fills the store, and waits until every replica has a checkpoint of the full state. If asked, it measures the
     * throughput during those checkpoints.
     */
    private @Nullable Run fill(boolean measured) throws IOException, InterruptedException {
        Clock.say("Filling the store with " + stateMb + " MB");
        try (Client client = cluster.connect()) {
            Writers.fill(client, stateMb);
            try (Writers load = options.writers(client, stateMb)) {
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
        Clock.say("Restarting with staggered checkpoints");
        cluster.down();
        List<ReplicaLog> before = new ArrayList<>();
        for (int id : Processes.IDS) {
            cluster.set(id, "checkpoint.stagger", "true");
            before.add(cluster.log(id));
        }
        long startMillis = Clock.millis();
        cluster.up();
        results.put("restartSeconds", Clock.secondsSince(startMillis));
        List<Long> restores = new ArrayList<>();
        for (int id : Processes.IDS) {
            restores.addAll(cluster.log(id).since(before.get(id)).restoreMillis());
        }
        return Figures.median(restores);
    }

    private Run measure(String name, Writers load) throws IOException, InterruptedException {
        Clock.say("Warming up, then measuring " + options.checkpoints + " checkpoints of each replica, " + name);
        load.runFor(options.warmupSeconds);
        long startMillis = Clock.millis();
        load.await("the checkpoints", () -> hasCheckpointed(startMillis, options.checkpoints));
        load.runFor(MARGIN_SECONDS);
        Series series = load.timeline().between(startMillis, Clock.millis());
        List<Long> millis = new ArrayList<>();
        for (int id : Processes.IDS) {
            fullCheckpoints(id, startMillis).forEach(pause -> millis.add(pause.millis()));
        }
        Run run = new Run(series, Figures.median(millis), Plot.checkpoints(cluster, startMillis));
        results.put(name, run);
        Clock.say(series + "; a checkpoint takes " + run.medianCheckpointMillis() + " ms");
        return run;
    }

    private boolean hasCheckpointed(long sinceMillis, int times) throws IOException {
        for (int id : Processes.IDS) {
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
        return checkpointBytes >= stateMb * Writers.MB * 98 / 100;
    }

    private Plot.Panel panel(String title, Run run) {
        Series series = run.throughput();
        return new Plot.Panel(
                title + ", " + stateMb + " MB: " + series.secondsWithoutProgress()
                        + " seconds without progress, longest gap " + series.longestGapMillis() + " ms",
                series.perSecond(),
                run.checkpoints());
    }
}
