package io.quorate.benchmarks.experiments;

import io.quorate.Client;
import io.quorate.benchmarks.ClosedLoop;
import io.quorate.benchmarks.EchoService;
import io.quorate.benchmarks.LoadResult;
import io.quorate.benchmarks.experiments.instrumented.InjectedDelay;
import io.quorate.benchmarks.experiments.instrumented.SlowEchoService;
import io.quorate.benchmarks.experiments.instrumented.SlowSyncStorage;
import io.quorate.benchmarks.harness.ExperimentClock;
import io.quorate.benchmarks.harness.ProcessCluster;
import io.quorate.benchmarks.harness.Statistics;
import io.quorate.storage.StorageProvider;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * The experiments {@code overlap} and {@code log-modes}. Each runs two clusters that differ in one respect, and loads
 * them in alternating turns, so that a change in the machine's speed affects both alike.
 */
final class PairedClusterExperiments {
    /** One cluster's rounds, and their medians. */
    record Side(double opsPerSecond, double p50Micros, List<Long> rounds) {
        static Side of(List<LoadResult> results) {
            List<Long> rounds = results.stream()
                    .map(result -> Math.round(result.opsPerSecond()))
                    .toList();
            return new Side(
                    Statistics.median(rounds),
                    Statistics.median(
                            results.stream().map(LoadResult::p50Micros).toList()),
                    rounds);
        }
    }

    private record Contender(String name, Client client) {}

    private static final int WARMING_BYTES = 8;

    /**
     * The warm-up uses few callers, so that batches are small and the code that runs once for each instance gets
     * compiled.
     */
    private static final int WARMING_CALLERS = 3;

    private static final Duration RAMP = Duration.ofMillis(500);

    private PairedClusterExperiments() {}

    /**
     * Measures the gain from executing a batch while its log record is being synced, with a disk and a service that
     * each take 5 ms.
     */
    static void overlap(ExperimentOptions options, Map<String, Object> results)
            throws IOException, InterruptedException {
        try (ProcessCluster overlapped = options.processes("overlapped");
                ProcessCluster serial = options.processes("serial");
                Client first = startSlow(overlapped, false);
                Client second = startSlow(serial, true)) {
            List<Contender> pair = List.of(new Contender("overlapped", first), new Contender("serial", second));
            warmUp(options, pair, WARMING_BYTES, WARMING_CALLERS);
            results.put("manyCallers", compare(options, pair, 0, options.callers));
            results.put("oneCaller", compare(options, pair, 0, 1));
        }
    }

    /** Compares a synced log with one that is kept in memory. */
    static void logModes(ExperimentOptions options, Map<String, Object> results)
            throws IOException, InterruptedException {
        try (ProcessCluster synced = options.processes("sync");
                ProcessCluster memory = options.processes("memory");
                Client first = startEcho(synced, "sync");
                Client second = startEcho(memory, "memory")) {
            List<Contender> pair = List.of(new Contender("sync", first), new Contender("memory", second));
            warmUp(options, pair, KeyValueWriters.VALUE_BYTES, options.callers);
            results.putAll(compare(options, pair, KeyValueWriters.VALUE_BYTES, options.callers));
        }
    }

    private static Client startEcho(ProcessCluster cluster, String mode) throws IOException, InterruptedException {
        cluster.init("echo", "log.mode=" + mode);
        cluster.up();
        return cluster.connect();
    }

    /**
     * Starts a cluster with the slow disk and the slow service. The slow storage is registered on the boot class path,
     * because that is searched first and a replica takes the first provider that it finds.
     */
    private static Client startSlow(ProcessCluster cluster, boolean serial) throws IOException, InterruptedException {
        Path boot = cluster.root().resolve("boot");
        Path services = Files.createDirectories(boot.resolve("META-INF/services"));
        Files.writeString(services.resolve(StorageProvider.class.getName()), SlowSyncStorage.class.getName());
        cluster.init(SlowEchoService.class.getName(), "service.classpath=" + System.getProperty("quorate.lab", "."));
        List<String> options = Stream.concat(
                        Stream.of(
                                "-XX:+UseParallelGC",
                                "-Xbootclasspath/a:" + boot,
                                "-D" + InjectedDelay.SERIAL_PROPERTY + "=" + serial),
                        Stream.of(ProcessCluster.javaOptions().split("\\s+")).filter(option -> !option.isEmpty()))
                .toList();
        // The launcher's class path lacks the slow storage, so these replicas run with the experiment's own.
        for (int id : ProcessCluster.IDS) {
            cluster.java(
                    options,
                    "io.quorate.cli.Main",
                    cluster.logFile(id),
                    "replica",
                    cluster.directory(id).toString());
        }
        long deadline = System.nanoTime() + TimeUnit.MINUTES.toNanos(1);
        for (int id : ProcessCluster.IDS) {
            while (!cluster.log(id).text().contains(SlowSyncStorage.ANNOUNCEMENT)) {
                if (System.nanoTime() - deadline > 0) {
                    throw new IOException("Replica " + id + " did not take the slow disk.");
                }
                Thread.sleep(100);
            }
        }
        return cluster.connect();
    }

    private static void warmUp(ExperimentOptions options, List<Contender> pair, int requestBytes, int callers)
            throws InterruptedException {
        for (Contender contender : pair) {
            ExperimentClock.say("Warming up: " + contender.name());
            turn(contender, requestBytes, callers, options.warmupSeconds);
        }
    }

    private static Map<String, Object> compare(
            ExperimentOptions options, List<Contender> pair, int requestBytes, int callers)
            throws InterruptedException {
        List<List<LoadResult>> rounds = List.of(new ArrayList<>(), new ArrayList<>());
        for (int round = 0; round < options.rounds; round++) {
            for (int side : List.of(round % 2, 1 - round % 2)) {
                LoadResult result = turn(pair.get(side), requestBytes, callers, options.seconds);
                rounds.get(side).add(result);
                ExperimentClock.say(pair.get(side).name() + ", " + callers + " in flight: "
                        + Math.round(result.opsPerSecond()) + " a second");
            }
        }
        Side first = Side.of(rounds.get(0));
        Side second = Side.of(rounds.get(1));
        Map<String, Object> results = new LinkedHashMap<>();
        results.put("callers", callers);
        results.put(pair.get(0).name(), first);
        results.put(pair.get(1).name(), second);
        results.put("ratio", Statistics.ratio(first.opsPerSecond(), second.opsPerSecond()));
        return results;
    }

    private static LoadResult turn(Contender contender, int requestBytes, int callers, int seconds)
            throws InterruptedException {
        byte[] request = EchoService.request(requestBytes, 0);
        LoadResult result = ClosedLoop.run(
                List.of(() -> contender.client().submit(request)), callers, 0, RAMP, Duration.ofSeconds(seconds));
        result.firstError().ifPresent(cause -> {
            throw new IllegalStateException(
                    "A request to the " + contender.name() + " cluster failed: " + cause, cause);
        });
        return result;
    }
}
