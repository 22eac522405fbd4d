package io.quorate.benchmarks.experiments;

import io.quorate.Client;
import io.quorate.ReplicaStatus;
import io.quorate.benchmarks.experiments.Timeline.Series;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/**
 * Wipes a follower's disk while the cluster is under load, and measures how long it takes to catch up and how much
 * throughput the clients lose meanwhile.
 */
final class Recovery {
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

    record Timed(Result result, Plot.Panel panel) {}

    /**
     * The result of a recovery with a capped heap. The cap is the live heap of a restarted, idle replica that holds the
     * state, plus 128 MB.
     */
    record Capped(long idleLiveHeapBytes, long maxHeapBytes, boolean caughtUp, double seconds, long checkpointBytes) {}

    private static final long ALLOWANCE_BYTES = 128 * Writers.MB;

    /** The JVM rounds a maximum heap up to a multiple of this. */
    private static final long HEAP_STEP_BYTES = 2 << 20;

    private static final int BEFORE_SECONDS = 10;
    private static final int AFTER_SECONDS = 2;

    private final Processes cluster;
    private final Client client;
    private final Writers load;
    private final int stateMb;
    private final Series baseline;

    /** What every other replica had executed when the status was last asked for. */
    private long target;

    Recovery(Processes cluster, Client client, Writers load, int stateMb, Series baseline) {
        this.cluster = cluster;
        this.client = client.withTimeout(Duration.ofSeconds(10));
        this.load = load;
        this.stateMb = stateMb;
        this.baseline = baseline;
    }

    Timed timed(String senders) throws IOException, InterruptedException {
        long plotMillis = Math.max(load.timeline().originMillis(), Clock.millis() - BEFORE_SECONDS * 1000);
        int id = wipeFollower(senders);
        ReplicaLog before = cluster.log(id);
        long startMillis = Clock.millis();
        cluster.up(Processes.javaOptions(), List.of(id));
        boolean caughtUp = load.runUntil(() -> hasCaughtUp(id));
        long endMillis = Clock.millis();
        ReplicaLog log = requireTransfer(cluster.log(id).since(before));
        Series meanwhile = load.timeline().between(startMillis, endMillis);
        Result result = new Result(
                id,
                caughtUp,
                (endMillis - startMillis) / 1000.0,
                log.transferMillis().stream().mapToLong(Long::longValue).sum(),
                log.fetchedBytes(),
                baseline.opsPerSecond(),
                Figures.ratio((double) meanwhile.opsPerSecond(), (double) baseline.opsPerSecond()),
                meanwhile);
        Clock.say(result.toString());
        load.runFor(AFTER_SECONDS);
        List<Plot.Bar> bars = new ArrayList<>();
        bars.add(
                new Plot.Bar(Plot.Kind.RECOVERY, id, (startMillis - plotMillis) / 1e3, (endMillis - plotMillis) / 1e3));
        bars.addAll(Plot.checkpoints(cluster, plotMillis));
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
                new Plot.Panel(
                        title,
                        load.timeline().between(plotMillis, Clock.millis()).perSecond(),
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
        Clock.say("Its heap is capped at " + maxBytes + " bytes");
        ReplicaLog before = cluster.log(id);
        long startMillis = Clock.millis();
        cluster.up("-XX:+UseG1GC -XX:+ExitOnOutOfMemoryError -Xmx" + maxBytes, List.of(id));
        load.runUntil(() -> !cluster.isRunning(id)
                || !cluster.log(id).since(before).transferMillis().isEmpty());
        load.stop();
        boolean caughtUp = load.runUntil(() -> !cluster.isRunning(id) || hasCaughtUp(id)) && cluster.isRunning(id);
        ReplicaLog log = cluster.log(id).since(before);
        if (caughtUp) {
            requireTransfer(log);
        }
        return new Capped(idleHeapBytes, maxBytes, caughtUp, Clock.secondsSince(startMillis), log.fetchedBytes());
    }

    private int wipeFollower(String senders) throws IOException {
        int id = Math.floorMod(client.status().leader() - 1, Processes.IDS.size());
        Clock.say("Killing and wiping replica " + id + ", which will recover with transfer.senders=" + senders);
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

    private ReplicaLog requireTransfer(ReplicaLog log) throws IOException {
        if (log.transferMillis().isEmpty() || !LargeState.isFull(log.fetchedBytes(), stateMb)) {
            throw new IOException("The wiped replica's log shows no finished transfer of the whole state.");
        }
        return log;
    }
}
