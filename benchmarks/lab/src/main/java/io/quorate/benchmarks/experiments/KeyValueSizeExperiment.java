package io.quorate.benchmarks.experiments;

import io.quorate.Client;
import io.quorate.benchmarks.harness.ExperimentClock;
import io.quorate.benchmarks.harness.ProcessCluster;
import io.quorate.benchmarks.harness.Statistics;
import io.quorate.kv.Entry;
import io.quorate.kv.KeyValueClient;
import io.quorate.kv.Range;
import java.io.BufferedWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;

/**
 * The experiment {@code kv-size}. It measures the import time and heap use of a key-value store with a million entries,
 * and compares its read latency with that of a store a tenth the size.
 */
final class KeyValueSizeExperiment {
    private static final int SMALL = 100_000;
    private static final int LARGE = 1_000_000;
    private static final int SCANNED = 10;
    private static final int READS = 8000;

    private KeyValueSizeExperiment() {}

    static void run(ExperimentOptions options, Map<String, Object> results) throws IOException, InterruptedException {
        try (ProcessCluster large = options.processes("kv-large");
                ProcessCluster small = options.processes("kv-small")) {
            results.put("importSeconds", fill(large, LARGE));
            List<Long> heapsMb = new ArrayList<>();
            for (int id : ProcessCluster.IDS) {
                heapsMb.add(large.liveHeapBytes(id) / 1_000_000);
            }
            results.put("liveHeapMb", heapsMb);
            fill(small, SMALL);
            try (Client ofSmall = small.connect();
                    Client ofLarge = large.connect()) {
                compareReads(new KeyValueClient(ofSmall), new KeyValueClient(ofLarge), results);
            }
        }
    }

    /** Starts the cluster, imports the entries, and returns the seconds that the import took. */
    private static double fill(ProcessCluster cluster, int entries) throws IOException, InterruptedException {
        Path file = cluster.root().resolve("entries.csv");
        try (BufferedWriter out = Files.newBufferedWriter(file)) {
            out.write("key,value\n");
            for (int i = 0; i < entries; i++) {
                out.write(key(i) + "," + value(i) + "\n");
            }
        }
        cluster.init("kv");
        cluster.up("-Xmx1g " + ProcessCluster.javaOptions(), ProcessCluster.IDS);
        ExperimentClock.say("Importing " + entries + " entries.");
        long startMillis = ExperimentClock.millis();
        cluster.command("kv", "import", file.toString());
        return ExperimentClock.secondsSince(startMillis);
    }

    /** Reads from the two stores alternately, so that a change in the machine's speed affects both alike. */
    private static void compareReads(KeyValueClient small, KeyValueClient large, Map<String, Object> results) {
        if (small.count(Range.all()) != SMALL || large.count(Range.all()) != LARGE) {
            throw new IllegalStateException("An import left out entries.");
        }
        Map<String, List<Long>> nanos = new LinkedHashMap<>();
        for (int i = 0; i < 2 * READS; i++) {
            for (int size : List.of(SMALL, LARGE)) {
                KeyValueClient store = size == SMALL ? small : large;
                nanos.computeIfAbsent("getMicrosAmong" + size, name -> new ArrayList<>())
                        .add(getNanos(store, size));
                nanos.computeIfAbsent("scanMicrosAmong" + size, name -> new ArrayList<>())
                        .add(scanNanos(store, size));
            }
        }
        nanos.forEach((name, all) ->
                results.put(name, Math.round(Statistics.median(all.subList(READS, 2 * READS)) / 1000)));
    }

    private static long getNanos(KeyValueClient store, int size) {
        int number = ThreadLocalRandom.current().nextInt(size);
        long startNanos = System.nanoTime();
        Optional<String> found = store.get(key(number));
        long nanos = System.nanoTime() - startNanos;
        if (!found.equals(Optional.of(value(number)))) {
            throw new IllegalStateException(key(number) + " has the value " + found + ".");
        }
        return nanos;
    }

    private static long scanNanos(KeyValueClient store, int size) {
        String from = key(ThreadLocalRandom.current().nextInt(size));
        List<Entry> found = new ArrayList<>();
        long startNanos = System.nanoTime();
        store.scan(Range.all().from(from), SCANNED).forEach(found::add);
        long nanos = System.nanoTime() - startNanos;
        if (found.isEmpty() || !found.get(0).keyText().equals(from)) {
            throw new IllegalStateException("A scan did not start at " + from + ".");
        }
        return nanos;
    }

    /** Returns a key of twelve characters. Each number has its own, and their order is scrambled. */
    private static String key(int number) {
        return "key-" + HexFormat.of().toHexDigits(number * 0x9e3779b9);
    }

    private static String value(int number) {
        return HexFormat.of().toHexDigits(number).repeat(12) + "....";
    }
}
