package io.quorate.benchmarks.experiments;

import io.quorate.Client;
import io.quorate.ReplicaStatus;
import io.quorate.benchmarks.experiments.Timeline.Series;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Wipes a follower under load, and watches it come back. */
final class Recovery {
    /**
     * @param seconds from the command that starts the replica until it votes and has caught up, or patience ran out
     * @param transferMillis the part in which it found, fetched and checked a state, by its own log
     * @param shareOfBaseline the throughput in those seconds, against that of four replicas taking their checkpoints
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

    /** The cap is the live heap of a restarted, idle replica that holds the state, and the allowance. */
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
     * A cap proves a bound, which samples of the heap would not. It is a run of its own, with G1, which can fill the
     * whole heap, because so tight a heap slows a replica. For that reason too, the load ends when the transfer does.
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

    /** Under load nobody is ever level, so caught up means no more than one poll behind the slowest of the others. */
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
