package io.quorate.benchmarks.wan;

import io.quorate.ClusterStatus;
import io.quorate.Placement;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/**
 * Checks that the default settings cause no needless leader change on a wide-area network. It keeps two clusters busy
 * over links with heavy jitter, and then silently cuts sites off. Only the loss of the leader's site may change the
 * leader, and exactly once.
 */
final class WanSoak {
    private static final Duration OUTAGE = Duration.ofSeconds(25);

    final Map<String, Object> report = new LinkedHashMap<>();
    final List<String> failures = new ArrayList<>();

    void run(RoundTripMatrix matrix, Duration length, Path logs) throws IOException, InterruptedException {
        try (WanDeployment five = new WanDeployment(matrix, 5, false, LinkJitter.ROUGH, logs.resolve("soak-5"))) {
            Placement placement = five.place();
            try (WanDeployment four = new WanDeployment(matrix, 4, false, LinkJitter.ROUGH, logs.resolve("soak-4"))) {
                long complaintsOfFour = four.complaints();
                long complaintsOfFive = five.complaints();
                ClusterStatus beforeOfFour = four.client(0).status();
                ClusterStatus beforeOfFive = five.client(0).status();
                CompletableFuture<List<TimedCalls.Sample>> plain =
                        CompletableFuture.supplyAsync(() -> TimedCalls.together(four, TimedCalls.allSites(), length));
                List<TimedCalls.Sample> placed = TimedCalls.together(five, TimedCalls.allSites(), length);
                judge("four plain", plain.join(), four, 0, beforeOfFour, 0)
                        .put("complaints", four.complaints() - complaintsOfFour);
                judge("five placed", placed, five, 0, beforeOfFive, 0)
                        .put("complaints", five.complaints() - complaintsOfFive);
            }
            for (int heavy : placement.heavy().stream()
                    .filter(id -> id != placement.leader())
                    .limit(1)
                    .toList()) {
                lose("without a heavy replica's site", five, heavy, 0);
            }
            lose("without the leader's site", five, placement.leader(), 1);
        }
    }

    private void lose(String name, WanDeployment group, int site, int changes) throws InterruptedException {
        int witness = TimedCalls.sitesBut(site).get(0);
        ClusterStatus before = group.client(witness).status();
        group.setSilent(site, true);
        List<TimedCalls.Sample> samples = TimedCalls.together(group, TimedCalls.sitesBut(site), OUTAGE);
        group.setSilent(site, false);
        long startNanos = System.nanoTime();
        group.awaitAll();
        long relinkedMillis = (System.nanoTime() - startNanos) / 1_000_000;
        TimedCalls.together(group, TimedCalls.allSites(), Duration.ofSeconds(5));
        Map<String, Object> row = judge(name, samples, group, witness, before, changes);
        row.put("site", group.matrix.sites.get(site));
        row.put("relinkedMillis", relinkedMillis);
    }

    private Map<String, Object> judge(
            String name,
            List<TimedCalls.Sample> samples,
            WanDeployment group,
            int witness,
            ClusterStatus before,
            int needed) {
        ClusterStatus after = group.client(witness).status();
        long changes = after.regency() - before.regency();
        if (after.view() != before.view() || changes != needed) {
            failures.add(name + ": the group went from regency " + before.regency() + " of view " + before.view()
                    + " to regency " + after.regency() + " of view " + after.view() + ".");
        }
        Map<String, Object> row = TimedCalls.summary(samples);
        row.put("leaderChanges", changes);
        report.put(name, row);
        System.err.println(name + ": " + row);
        return row;
    }
}
