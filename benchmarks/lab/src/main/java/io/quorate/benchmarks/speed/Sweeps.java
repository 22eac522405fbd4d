package io.quorate.benchmarks.speed;

import io.quorate.benchmarks.experiments.Clock;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Runs series of loads on one cluster, each of which varies one thing: the size of requests, the share of reads, the
 * offered rate or the number of clients.
 */
final class Sweeps {
    private static final List<Integer> SIZES = List.of(0, 100, 1024, 4096);
    private static final List<Integer> READ_PERCENTS = List.of(0, 10, 50, 90, 100);
    private static final List<Integer> PERCENTS_OF_PEAK = List.of(1, 10, 25, 50, 65, 80, 90, 100);

    private static final int MOST_IN_FLIGHT = 16_000;
    private static final int BYTES_IN_FLIGHT = 4 << 20;
    private static final int WARMING_SECONDS = 2;

    private final Sitting sitting;
    private final Group group;

    Sweeps(Sitting sitting, Group group) {
        this.sitting = sitting;
        this.group = group;
    }

    /** Returns a load with enough requests in flight to fill the batches. */
    static Load peak(int requestBytes, int replyBytes) {
        return Load.of(requestBytes, replyBytes)
                .from(1, Math.min(MOST_IN_FLIGHT, BYTES_IN_FLIGHT / Math.max(1, requestBytes)));
    }

    static List<Load> everyKind() {
        return List.of(
                peak(0, 0),
                Load.of(0, 0),
                peak(4096, 4096),
                peak(100, 100).reading(50),
                Load.of(0, 0).from(4, 2));
    }

    void warmUp(List<Load> loads) throws InterruptedException {
        long endMillis = Clock.millis() + 1000L * sitting.warmupSeconds;
        for (int i = 0; Clock.millis() < endMillis; i++) {
            Load load = loads.get(i % loads.size());
            Clock.say("Warming up, " + load + ": " + group.run(load.lasting(WARMING_SECONDS)));
        }
    }

    Sample run(Load load) throws InterruptedException {
        Sample sample = group.run(load.lasting(sitting.seconds));
        Clock.say(load + ": " + sample);
        return sample.requireClean();
    }

    Map<String, Object> sizes() throws IOException, InterruptedException {
        Map<String, Object> results = new LinkedHashMap<>();
        Table table = new Table();
        for (int bytes : SIZES) {
            String size = bytes + "/" + bytes;
            Map<String, Sample> row = new LinkedHashMap<>();
            row.put("ordered", run(peak(bytes, bytes)));
            row.put("unordered", run(peak(bytes, bytes).reading(100)));
            row.forEach((kind, sample) -> table.add(size, kind, (double) sample.opsPerSecond()));
            row.put("oneCaller", run(Load.of(bytes, bytes)));
            results.put(size, row);
        }
        table.plot(sitting.out.resolve("sizes.png"), "Peak by the bytes of request and reply");
        return results;
    }

    Map<Integer, Sample> mixes() throws IOException, InterruptedException {
        Map<Integer, Sample> results = new LinkedHashMap<>();
        Table table = new Table();
        for (int percent : READ_PERCENTS) {
            Sample sample = run(peak(100, 100).reading(percent));
            results.put(percent, sample);
            table.add(percent + "%", "100/100", (double) sample.opsPerSecond());
        }
        table.plot(sitting.out.resolve("mixes.png"), "Peak by the share of reads");
        return results;
    }

    Map<Long, Sample> curve() throws IOException, InterruptedException {
        long peak = run(peak(0, 0)).opsPerSecond();
        Map<Long, Sample> byOffered = new LinkedHashMap<>();
        for (int percent : PERCENTS_OF_PEAK) {
            Load load = Load.of(0, 0).at((double) peak * percent / 100);
            byOffered.put(load.rate(), run(load));
        }
        Charts.latencies(
                sitting.out.resolve("curve.png"),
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
        Clock.say("Connecting " + clients + " clients.");
        Sample sample = run(Load.of(0, 0).from(clients, 1));
        return Map.of("clients", clients, "load", sample, "leaderChanges", group.regency() - regency);
    }
}
