package io.quorate.benchmarks.speed;

import io.quorate.benchmarks.experiments.Clock;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Runs YCSB's six standard workloads on one key-value store, through {@code quorate ycsb}. */
final class Workloads {
    /** The order of the workloads. The two that insert come last, so that the others all see the same records. */
    private static final List<String> ORDER = List.of("a", "b", "c", "f", "d", "e");

    private static final int THREADS = 64;

    /**
     * Each workload lasts this many times the length of a run. It starts a fresh JVM, so a short one would mostly
     * measure JIT compilation.
     */
    private static final int RUNS_PER_WORKLOAD = 4;

    private static final Pattern THROUGHPUT = Pattern.compile("\\[OVERALL], Throughput\\(ops/sec\\), ([0-9.E]+)");

    private Workloads() {}

    static Map<String, Long> measure(Sitting sitting, int records) throws IOException, InterruptedException {
        Map<String, Long> results = new LinkedHashMap<>();
        try (Group group = Group.start(sitting, "ycsb", "", "--service", "kv")) {
            results.put("load", ycsb(group, "load", "a", records, List.of()));
            if (sitting.warmupSeconds > 0) {
                ycsb(group, "run", "a", records, lasting(sitting.warmupSeconds));
            }
            for (String workload : ORDER) {
                results.put(
                        workload, ycsb(group, "run", workload, records, lasting(RUNS_PER_WORKLOAD * sitting.seconds)));
            }
        }
        Table table = new Table();
        results.forEach((workload, rate) -> table.add(workload, THREADS + " threads", (double) rate));
        table.plot(sitting.out.resolve("ycsb.png"), "YCSB on the key-value store");
        return results;
    }

    /**
     * Returns the options that limit a workload by time. The operation count must still be realistic, because YCSB uses
     * it to size the key space of a workload that inserts.
     */
    private static List<String> lasting(int seconds) {
        return List.of("-p", "operationcount=" + 100_000L * seconds, "-p", "maxexecutiontime=" + seconds);
    }

    private static long ycsb(Group group, String phase, String workload, int records, List<String> more)
            throws IOException, InterruptedException {
        List<String> words = new ArrayList<>(List.of("ycsb", phase, "-P", "config/ycsb/workload" + workload));
        words.addAll(List.of("-p", "recordcount=" + records, "-threads", String.valueOf(THREADS)));
        words.addAll(more);
        String output = group.processes.command(words.toArray(String[]::new));
        Matcher found = THROUGHPUT.matcher(output);
        if (!found.find()) {
            throw new IOException("YCSB printed no throughput: " + output);
        }
        long rate = Math.round(Double.parseDouble(found.group(1)));
        Clock.say("YCSB " + phase + " " + workload + ": " + rate + " a second");
        return rate;
    }
}
