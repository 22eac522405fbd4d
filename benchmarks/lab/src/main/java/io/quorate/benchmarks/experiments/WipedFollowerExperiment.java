package io.quorate.benchmarks.experiments;

import io.quorate.Client;
import io.quorate.ReplicaStatus;
import io.quorate.benchmarks.harness.ExperimentClock;
import io.quorate.benchmarks.harness.ProcessCluster;
import io.quorate.benchmarks.harness.ReplicaLogText;
import io.quorate.benchmarks.harness.Statistics;
import io.quorate.benchmarks.harness.ThroughputTimeline.Series;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/**
 * Wipes a follower's disk while the cluster is under load, and measures how long it takes to catch up and how much
 * throughput the clients lose meanwhile.
 */
final class WipedFollowerExperiment {
    /**
     * The measurements of one recovery.
     *
     * @param seconds the time from the command that starts the replica until it votes and has caught up, or until
     *     the wait timed out
     * @param transferMillis the part of that time in which it found, fetched and checked a state, according to its
     *     log
     * @param shareOfBaseline the throughput during the recovery, as a share of that of four replicas that take
     *     their checkpoints
     */
    record Result(
            int replica,
            boolean caughtUp,
            double seconds,
            long transferMillis,
            long checkpointBytes,
            long baselineOpsPerSecond,
            double shareOfBaseline,
            Series throughput) {}

    record Timed(Result result, ThroughputPlot.Panel panel) {}

    /**
     * The result of a recovery with a capped heap. The cap is the live heap of a restarted, idle replica that holds the
     * state, plus 128 MB.
     */
    record Capped(long idleLiveHeapBytes, long maxHeapBytes, boolean caughtUp, double seconds, long checkpointBytes) {}

    private static final long ALLOWANCE_BYTES = 128 * KeyValueWriters.MB;

    /** The JVM rounds a maximum heap up to a multiple of this. */
    private static final long HEAP_STEP_BYTES = 2 << 20;

    private static final int BEFORE_SECONDS = 10;
    private static final int AFTER_SECONDS = 2;

    private final ProcessCluster cluster;
    private final Client client;
    private final KeyValueWriters load;
    private final int stateMb;
    private final Series baseline;

    /** What every other replica had executed when the status was last asked for. */
    private long target;

    WipedFollowerExperiment(ProcessCluster cluster, Client client, KeyValueWriters load, int stateMb, Series baseline) {
        this.cluster = cluster;
        this.client = client.withTimeout(Duration.ofSeconds(10));
        this.load = load;
        this.stateMb = stateMb;
        this.baseline = baseline;
    }

    Timed timed(String senders) throws IOException, InterruptedException {
        long plotMillis = Math.max(load.timeline().originMillis(), ExperimentClock.millis() - BEFORE_SECONDS * 1000);
        int id = wipeFollower(senders);
        ReplicaLogText before = cluster.log(id);
        long startMillis = ExperimentClock.millis();
        cluster.up(ProcessCluster.javaOptions(), List.of(id));
        boolean caughtUp = load.runUntil(() -> hasCaughtUp(id));
        long endMillis = ExperimentClock.millis();
        ReplicaLogText log = requireTransfer(cluster.log(id).since(before));
        Series meanwhile = load.timeline().between(startMillis, endMillis);
        Result result = new Result(
                id,
                caughtUp,
                (endMillis - startMillis) / 1000.0,
                log.transferMillis().stream().mapToLong(Long::longValue).sum(),
                log.fetchedBytes(),
                baseline.opsPerSecond(),
                Statistics.ratio((double) meanwhile.opsPerSecond(), (double) baseline.opsPerSecond()),
                meanwhile);
        ExperimentClock.say(result.toString());
        load.runFor(AFTER_SECONDS);
        List<ThroughputPlot.Bar> bars = new ArrayList<>();
        bars.add(new ThroughputPlot.Bar(
                ThroughputPlot.Kind.RECOVERY, id, (startMillis - plotMillis) / 1e3, (endMillis - plotMillis) / 1e3));
        bars.addAll(ThroughputPlot.checkpoints(cluster, plotMillis));
        String title = String.format(
                Locale.ROOT,
                "transfer.senders=%s, %d MB: %s after %.1f s, at %.0f%% of the baseline",
                senders,
                stateMb,
                caughtUp ? "voting" : "still behind",
                result.seconds(),
                100 * result.shareOfBaseline());
        return new Timed(
                result,
                new ThroughputPlot.Panel(
                        title,
                        load.timeline()
                                .between(plotMillis, ExperimentClock.millis())
                                .perSecond(),
                        bars));
    }

    /**
     * Recovers a replica whose heap is capped, which proves a bound on the transfer's memory as samples of the heap
     * could not. It uses G1, which can fill the whole heap. So tight a heap slows a replica down, so this run is
     * separate from the timed ones, and the load stops when the transfer ends.
     */
    Capped capped(long idleHeapBytes) throws IOException, InterruptedException {
        long maxBytes = (idleHeapBytes + ALLOWANCE_BYTES) / HEAP_STEP_BYTES * HEAP_STEP_BYTES;
        int id = wipeFollower("several");
        ExperimentClock.say("Its heap is capped at " + maxBytes + " bytes");
        ReplicaLogText before = cluster.log(id);
        long startMillis = ExperimentClock.millis();
        cluster.up("-XX:+UseG1GC -XX:+ExitOnOutOfMemoryError -Xmx" + maxBytes, List.of(id));
        load.runUntil(() -> !cluster.isRunning(id)
                || !cluster.log(id).since(before).transferMillis().isEmpty());
        load.stop();
        boolean caughtUp = load.runUntil(() -> !cluster.isRunning(id) || hasCaughtUp(id)) && cluster.isRunning(id);
        ReplicaLogText log = cluster.log(id).since(before);
        if (caughtUp) {
            requireTransfer(log);
        }
        return new Capped(
                idleHeapBytes, maxBytes, caughtUp, ExperimentClock.secondsSince(startMillis), log.fetchedBytes());
    }

    private int wipeFollower(String senders) throws IOException {
        int id = Math.floorMod(client.status().leader() - 1, ProcessCluster.IDS.size());
        ExperimentClock.say(
                "Killing and wiping replica " + id + ", which will recover with transfer.senders=" + senders);
        cluster.wipe(id);
        cluster.set(id, "transfer.senders", senders);
        target = Long.MAX_VALUE;
        return id;
    }

    /**
     * Whether the replica votes and has executed what the slowest of the others had at the previous poll. Under load
     * the replicas are never exactly level.
     */
    private boolean hasCaughtUp(int id) {
        List<ReplicaStatus> rows = client.status().replicas();
        boolean caughtUp = rows.get(id).state() == ReplicaStatus.State.VOTING
                && rows.get(id).executed() >= target;
        target = rows.stream()
                .filter(row -> row.id() != id && row.state() != ReplicaStatus.State.DOWN)
                .mapToLong(ReplicaStatus::executed)
                .min()
                .orElse(Long.MAX_VALUE);
        return caughtUp;
    }

    private ReplicaLogText requireTransfer(ReplicaLogText log) throws IOException {
        if (log.transferMillis().isEmpty() || !LargeStateExperiment.isFull(log.fetchedBytes(), stateMb)) {
            throw new IOException("The wiped replica's log shows no finished transfer of the whole state.");
        }
        return log;
    }
}
