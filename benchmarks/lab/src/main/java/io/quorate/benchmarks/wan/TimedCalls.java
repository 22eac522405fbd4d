package io.quorate.benchmarks.wan;

import io.quorate.Client;
import io.quorate.benchmarks.EchoService;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;

/** Times calls from the clients of a {@link WanDeployment}, and summarises their latencies. */
final class TimedCalls {
    private static final byte[] REQUEST = EchoService.request(256, 256);

    record Sample(int site, double millis) {}

    private TimedCalls() {}

    /**
     * Times one call at a time, from each site in turn, so that no call waits for the consensus instance of another.
     */
    static List<Sample> inTurns(WanDeployment group, int rounds, BiConsumer<Client, byte[]> call)
            throws InterruptedException {
        List<Sample> samples = new ArrayList<>();
        for (int turn = 0; turn < rounds * RoundTripMatrix.SITES; turn++) {
            Thread.sleep(Math.round(group.matrix.longestMillis() / 2));
            samples.add(time(group, turn % RoundTripMatrix.SITES, call));
        }
        return samples;
    }

    /** Each of these sites sends one command after another. A call that fails ends the run. */
    static List<Sample> together(WanDeployment group, List<Integer> sites, Duration length) {
        long endNanos = System.nanoTime() + length.toNanos();
        List<CompletableFuture<List<Sample>>> callers = sites.stream()
                .map(site -> CompletableFuture.supplyAsync(
                        () -> {
                            List<Sample> samples = new ArrayList<>();
                            do {
                                samples.add(time(group, site, Client::invoke));
                            } while (System.nanoTime() - endNanos < 0);
                            return samples;
                        },
                        task -> new Thread(task, "site-" + site).start()))
                .toList();
        return callers.stream().flatMap(caller -> caller.join().stream()).toList();
    }

    static List<Integer> sitesBut(int lost) {
        return IntStream.range(0, RoundTripMatrix.SITES)
                .filter(site -> site != lost)
                .boxed()
                .toList();
    }

    static List<Integer> allSites() {
        return sitesBut(-1);
    }

    /** Returns a percentile of the latencies, rounded to a tenth of a millisecond. */
    static double percentile(List<Sample> samples, int percent) {
        double[] sorted = samples.stream().mapToDouble(Sample::millis).sorted().toArray();
        return (double) Math.round(10 * sorted[(sorted.length - 1) * percent / 100]) / 10;
    }

    static Map<String, Object> summary(List<Sample> samples) {
        Map<String, Object> summary = new LinkedHashMap<>();
        summary.put("calls", samples.size());
        summary.put("medianMillis", percentile(samples, 50));
        summary.put("p99Millis", percentile(samples, 99));
        summary.put("longestMillis", percentile(samples, 100));
        return summary;
    }

    private static Sample time(WanDeployment group, int site, BiConsumer<Client, byte[]> call) {
        long startNanos = System.nanoTime();
        call.accept(group.client(site), REQUEST);
        return new Sample(site, (System.nanoTime() - startNanos) / 1e6);
    }
}
