package io.quorate.benchmarks.speed;

import io.quorate.benchmarks.harness.ExperimentClock;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Runs YCSB's six standard workloads on one key-value store, through {@code quorate ycsb}. */
final class YcsbBenchmark {
    /** The order of the workloads. The two that insert come last, so that the others all see the same records. */
    private static final List<String> ORDER = List.of("a", "b", "c", "f", "d", "e");

    private static final int THREADS = 64;

    /**
     * Each workload lasts this many times the length of a run. It starts a fresh JVM, so a short one would mostly
     * measure JIT compilation.
     */
    private static final int RUNS_PER_WORKLOAD = 4;

    private static final Pattern THROUGHPUT = Pattern.compile("\\[OVERALL], Throughput\\(ops/sec\\), ([0-9.E]+)");

    private YcsbBenchmark() {}

    static Map<String, Long> measure(SpeedCommand command, int records) throws IOException, InterruptedException {
        Map<String, Long> results = new LinkedHashMap<>();
        try (QuorateSystem group = QuorateSystem.start(command, "ycsb", "", "--service", "kv")) {
            results.put("load", ycsb(group, "load", "a", records, List.of()));
            if (command.warmupSeconds > 0) {
                ycsb(group, "run", "a", records, lasting(command.warmupSeconds));
            }
            for (String workload : ORDER) {
                results.put(
                        workload, ycsb(group, "run", workload, records, lasting(RUNS_PER_WORKLOAD * command.seconds)));
            }
        }
        BarChartData bars = new BarChartData();
        results.forEach((workload, rate) -> bars.add(workload, THREADS + " threads", (double) rate));
        bars.plot(command.out.resolve("ycsb.png"), "YCSB on the key-value store");
        return results;
    }

    /**
     * Returns the options that limit a workload by time. The operation count must still be realistic, because YCSB uses
     * it to size the key space of a workload that inserts.
     */
    private static List<String> lasting(int seconds) {
        return List.of("-p", "operationcount=" + 100_000L * seconds, "-p", "maxexecutiontime=" + seconds);
    }

    private static long ycsb(QuorateSystem group, String phase, String workload, int records, List<String> more)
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
        ExperimentClock.say("YCSB " + phase + " " + workload + ": " + rate + " a second");
        return rate;
    }
}
