package io.quorate.benchmarks.speed;

import io.quorate.benchmarks.harness.ExperimentClock;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Runs series of loads on one cluster, each of which varies one thing: the size of requests, the share of reads, the
 * offered rate or the number of clients.
 */
final class LoadSweeps {
    private static final List<Integer> SIZES = List.of(0, 100, 1024, 4096);
    private static final List<Integer> READ_PERCENTS = List.of(0, 10, 50, 90, 100);
    private static final List<Integer> PERCENTS_OF_PEAK = List.of(1, 10, 25, 50, 65, 80, 90, 100);

    private static final int MOST_IN_FLIGHT = 16_000;
    private static final int BYTES_IN_FLIGHT = 4 << 20;
    private static final int WARMING_SECONDS = 2;

    private final SpeedCommand command;
    private final QuorateSystem group;

    LoadSweeps(SpeedCommand command, QuorateSystem group) {
        this.command = command;
        this.group = group;
    }

    /** Returns a load with enough requests in flight to fill the batches. */
    static LoadSpec peak(int requestBytes, int replyBytes) {
        return LoadSpec.of(requestBytes, replyBytes)
                .from(1, Math.min(MOST_IN_FLIGHT, BYTES_IN_FLIGHT / Math.max(1, requestBytes)));
    }

    static List<LoadSpec> everyKind() {
        return List.of(
                peak(0, 0),
                LoadSpec.of(0, 0),
                peak(4096, 4096),
                peak(100, 100).reading(50),
                LoadSpec.of(0, 0).from(4, 2));
    }

    void warmUp(List<LoadSpec> loads) throws InterruptedException {
        long endMillis = ExperimentClock.millis() + 1000L * command.warmupSeconds;
        for (int i = 0; ExperimentClock.millis() < endMillis; i++) {
            LoadSpec load = loads.get(i % loads.size());
            ExperimentClock.say("Warming up, " + load + ": " + group.run(load.lasting(WARMING_SECONDS)));
        }
    }

    SpeedSample run(LoadSpec load) throws InterruptedException {
        SpeedSample sample = group.run(load.lasting(command.seconds));
        ExperimentClock.say(load + ": " + sample);
        return sample.requireClean();
    }

    Map<String, Object> sizes() throws IOException, InterruptedException {
        Map<String, Object> results = new LinkedHashMap<>();
        BarChartData bars = new BarChartData();
        for (int bytes : SIZES) {
            String size = bytes + "/" + bytes;
            Map<String, SpeedSample> row = new LinkedHashMap<>();
            row.put("ordered", run(peak(bytes, bytes)));
            row.put("unordered", run(peak(bytes, bytes).reading(100)));
            row.forEach((kind, sample) -> bars.add(size, kind, (double) sample.opsPerSecond()));
            row.put("oneCaller", run(LoadSpec.of(bytes, bytes)));
            results.put(size, row);
        }
        bars.plot(command.out.resolve("sizes.png"), "Peak by the bytes of request and reply");
        return results;
    }

    Map<Integer, SpeedSample> mixes() throws IOException, InterruptedException {
        Map<Integer, SpeedSample> results = new LinkedHashMap<>();
        BarChartData bars = new BarChartData();
        for (int percent : READ_PERCENTS) {
            SpeedSample sample = run(peak(100, 100).reading(percent));
            results.put(percent, sample);
            bars.add(percent + "%", "100/100", (double) sample.opsPerSecond());
        }
        bars.plot(command.out.resolve("mixes.png"), "Peak by the share of reads");
        return results;
    }

    Map<Long, SpeedSample> curve() throws IOException, InterruptedException {
        long peak = run(peak(0, 0)).opsPerSecond();
        Map<Long, SpeedSample> byOffered = new LinkedHashMap<>();
        for (int percent : PERCENTS_OF_PEAK) {
            LoadSpec load = LoadSpec.of(0, 0).at((double) peak * percent / 100);
            byOffered.put(load.rate(), run(load));
        }
        SpeedCharts.latencies(
                command.out.resolve("curve.png"),
                "Latency against throughput: empty commands on a fixed schedule",
                new ArrayList<>(byOffered.values()));
        return byOffered;
    }

    /**
     * Measures many clients with one call in flight each. The run waits for each client's last call, so if it has no
     * error, every client was served.
     */
    Map<String, Object> crowd(int clients) throws InterruptedException {
        long regency = group.regency();
        ExperimentClock.say("Connecting " + clients + " clients.");
        SpeedSample sample = run(LoadSpec.of(0, 0).from(clients, 1));
        return Map.of("clients", clients, "load", sample, "leaderChanges", group.regency() - regency);
    }
}
