package io.quorate.benchmarks.experiments;

import io.quorate.Client;
import io.quorate.ClusterStatus;
import io.quorate.ReplicaStatus;
import io.quorate.benchmarks.harness.ExperimentClock;
import io.quorate.benchmarks.harness.ProcessCluster;
import io.quorate.benchmarks.harness.ThroughputTimeline;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The experiments {@code membership} and {@code turnover}. They measure throughput while replicas are added, killed and
 * removed, through one client that is connected before the first change.
 */
final class MembershipExperiments {
    private static final int THREADS = 30;

    private interface Action {
        void perform(ProcessCluster cluster) throws IOException, InterruptedException;
    }

    private record Step(String name, Action action) {}

    private MembershipExperiments() {}

    /**
     * Adds a replica, kills the leader, restarts it and removes a replica: the four events of figure 2.8 in the TClouds
     * report D2.2.4.
     */
    static void events(ExperimentOptions options, Map<String, Object> results)
            throws IOException, InterruptedException {
        run(
                "membership",
                options,
                results,
                List.of(
                        new Step("add replica 4", cluster -> {
                            cluster.command("member", "add", "4");
                            cluster.command("up", "4");
                        }),
                        new Step("kill the leader", cluster -> cluster.kill(leader(cluster))),
                        new Step("restart it", cluster -> cluster.command("up")),
                        new Step("remove replica 3", cluster -> cluster.command("member", "remove", "3"))));
    }

    /** Grows the cluster from four members to seven, shrinks it again, and then replaces every member. */
    static void turnover(ExperimentOptions options, Map<String, Object> results)
            throws IOException, InterruptedException {
        List<Step> steps = new ArrayList<>();
        for (String id : List.of("4", "5", "6")) {
            steps.add(new Step("add " + id, cluster -> {
                cluster.command("member", "add", id);
                cluster.command("up", id);
            }));
        }
        for (String id : List.of("4", "5", "6")) {
            steps.add(new Step("remove " + id, cluster -> cluster.command("member", "remove", id)));
        }
        steps.add(new Step("fleet roll", cluster -> cluster.command("fleet", "roll")));
        run("turnover", options, results, steps);
    }

    private static int leader(ProcessCluster cluster) {
        try (Client client = cluster.connect()) {
            return client.status().leader();
        }
    }

    private static void run(String name, ExperimentOptions options, Map<String, Object> results, List<Step> steps)
            throws IOException, InterruptedException {
        try (ProcessCluster cluster = options.processes(name)) {
            cluster.init(MapListWriters.SERVICE, "service.classpath=" + System.getProperty("quorate.examples", "."));
            cluster.up();
            // The default timeout, so that a long stall fails calls as it would a user's.
            try (Client client = cluster.connect().withTimeout(Duration.ofSeconds(10))) {
                MapListWriters writers = new MapListWriters(client, THREADS);
                try (writers) {
                    Thread.sleep(options.warmupSeconds * 1000L);
                    ThroughputPlot.Panel panel = perform(steps, cluster, client, writers.timeline, options, results);
                    ThroughputPlot.save(options.out.resolve(name + ".png"), "calls a second", List.of(panel));
                } finally {
                    results.putAll(writers.totals());
                }
                results.put("auditAgrees", client.audit().agree());
            }
        }
    }

    private static ThroughputPlot.Panel perform(
            List<Step> steps,
            ProcessCluster cluster,
            Client client,
            ThroughputTimeline timeline,
            ExperimentOptions options,
            Map<String, Object> results)
            throws IOException, InterruptedException {
        long startMillis = ExperimentClock.millis();
        List<ThroughputPlot.Mark> marks = new ArrayList<>();
        List<Map<String, Object>> rows = new ArrayList<>();
        results.put("steps", rows);
        for (Step step : Stream.concat(Stream.of(new Step("before", none -> {})), steps.stream())
                .toList()) {
            long fromMillis = ExperimentClock.millis();
            ExperimentClock.say(step.name());
            step.action().perform(cluster);
            awaitVotes(client, fromMillis + options.patienceSeconds * 1000L);
            long tookMillis = ExperimentClock.millis() - fromMillis;
            Thread.sleep(options.seconds * 1000L);
            ThroughputTimeline.Series series = timeline.between(fromMillis, ExperimentClock.millis());
            Map<String, Object> row = new LinkedHashMap<>();
            row.put("step", step.name());
            row.put("tookMillis", tookMillis);
            row.put("opsPerSecond", series.opsPerSecond());
            row.put("longestGapMillis", series.longestGapMillis());
            row.put("members", describe(client.status()));
            rows.add(row);
            marks.add(new ThroughputPlot.Mark(step.name(), (fromMillis - startMillis) / 1e3));
        }
        ThroughputTimeline.Series whole = timeline.between(startMillis, ExperimentClock.millis());
        results.put("longestGapMillis", whole.longestGapMillis());
        return new ThroughputPlot.Panel(
                THREADS + " threads append to lists", whole.perSecond(), List.of(), marks.subList(1, marks.size()));
    }

    private static void awaitVotes(Client client, long deadlineMillis) throws IOException, InterruptedException {
        while (client.status().replicas().stream()
                .anyMatch(
                        row -> row.state() != ReplicaStatus.State.VOTING && row.state() != ReplicaStatus.State.DOWN)) {
            if (ExperimentClock.millis() > deadlineMillis) {
                throw new IOException("A replica never gained its vote: " + describe(client.status()));
            }
            Thread.sleep(100);
        }
    }

    private static String describe(ClusterStatus status) {
        return status.replicas().stream()
                .map(row -> row.id()
                        + (row.state() == ReplicaStatus.State.VOTING
                                ? ""
                                : " " + row.state().name().toLowerCase(Locale.ROOT)))
                .collect(Collectors.joining(", ", "f " + status.f() + ", leader " + status.leader() + ": ", ""));
    }
}
