package io.quorate.benchmarks.speed;

import io.quorate.benchmarks.harness.ExperimentClock;
import io.quorate.benchmarks.harness.ProcessCluster;
import io.quorate.benchmarks.harness.Statistics;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;

/**
 * Offers replicas with small heaps twice their peak throughput, and reports the throughput that they keep, their heap
 * use and any leader changes. Requests for which the clients have no room are counted as unsent.
 */
final class OverloadBenchmark {
    private static final int CLIENTS = 2;

    /**
     * A little less than the number of calls that one client can have in flight. The next constant is the same for
     * bytes.
     */
    private static final int CLIENT_CALLS = 60_000;

    private static final int CLIENT_BYTES = 60_000_000;
    private static final int HEAP_SAMPLES = 5;

    private OverloadBenchmark() {}

    static Map<String, Object> measure(SpeedCommand command, int requestBytes, int seconds)
            throws IOException, InterruptedException {
        try (QuorateSystem group = QuorateSystem.start(command, "overload", "-Xmx256m", "--service", "echo")) {
            // Measure the peak with as many requests in flight as the overload will have. Otherwise the overload could
            // exceed the supposed peak.
            LoadSpec peak = LoadSweeps.peak(requestBytes, 0)
                    .from(CLIENTS, Math.min(CLIENT_CALLS, CLIENT_BYTES / Math.max(1, requestBytes)));
            LoadSweeps sweeps = new LoadSweeps(command, group);
            sweeps.warmUp(List.of(peak));
            List<Long> peaks = new ArrayList<>();
            addPeaks(sweeps, peak, peaks);
            LoadSpec load = peak.at(2.0 * Collections.max(peaks)).lasting(seconds);
            long regency = group.regency();

            FutureTask<SpeedSample> run = new FutureTask<>(() -> group.run(load));
            Thread sender = new Thread(run, "quorate-overload");
            sender.setDaemon(true);
            sender.start();
            List<Long> heaps = watchHeaps(group.processes, seconds);
            SpeedSample sample = run.get();
            // The machine's speed changes over time, so the peak is measured both before and after.
            addPeaks(sweeps, peak, peaks);

            Map<String, Object> results = new LinkedHashMap<>();
            results.put("peaks", peaks);
            results.put("offered", load.rate());
            results.put("load", sample);
            results.put("kept", Statistics.ratio((double) sample.opsPerSecond(), Statistics.median(peaks)));
            results.put("largestLiveHeapMb", heaps);
            results.put("leaderChanges", group.regency() - regency);
            return results;
        } catch (ExecutionException e) {
            throw new IOException("The overload failed: " + e.getCause(), e);
        }
    }

    private static void addPeaks(LoadSweeps sweeps, LoadSpec peak, List<Long> peaks) throws InterruptedException {
        peaks.add(sweeps.run(peak).opsPerSecond());
        peaks.add(sweeps.run(peak).opsPerSecond());
    }

    private static List<Long> watchHeaps(ProcessCluster processes, int seconds)
            throws IOException, InterruptedException {
        List<Long> heaps = new ArrayList<>();
        long startMillis = ExperimentClock.millis();
        for (int i = 0; i < HEAP_SAMPLES; i++) {
            Thread.sleep(
                    Math.max(0, startMillis + (2 * i + 1) * 500L * seconds / HEAP_SAMPLES - ExperimentClock.millis()));
            long largest = 0;
            for (int id : ProcessCluster.IDS) {
                largest = Math.max(largest, processes.liveHeapBytes(id));
            }
            heaps.add(largest / 1_000_000);
            ExperimentClock.say("Overloaded; the largest live heap has " + largest / 1_000_000 + " MB.");
        }
        return heaps;
    }
}
