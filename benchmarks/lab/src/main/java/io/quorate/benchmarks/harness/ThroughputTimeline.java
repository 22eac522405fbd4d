package io.quorate.benchmarks.harness;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/**
 * Counts the calls that completed in each millisecond, so that the throughput and the longest stall of any period can
 * be computed afterwards. Thread-safe.
 */
public final class ThroughputTimeline {
    /**
     * The throughput in one period. The figures for single seconds cover only its whole seconds, and the others cover
     * all of it.
     */
    public record Series(
            long opsPerSecond,
            int secondsWithoutProgress,
            long longestGapMillis,
            long lowestSecond,
            List<Long> perSecond) {}

    private static final int SECOND = 1000;

    private final long originMillis;
    private int[] counts = new int[SECOND];

    public ThroughputTimeline(long originMillis) {
        this.originMillis = originMillis;
    }

    public long originMillis() {
        return originMillis;
    }

    public synchronized void add(long atMillis) {
        int index = Math.toIntExact(atMillis - originMillis);
        if (index >= counts.length) {
            counts = Arrays.copyOf(counts, 2 * index);
        }
        counts[index]++;
    }

    /**
     * Summarises a period. The times before its first call and after its last count as gaps. If it is shorter than a
     * second, its mean rate is also its lowest.
     */
    public synchronized Series between(long fromMillis, long untilMillis) {
        List<Long> seconds = new ArrayList<>();
        long total = 0;
        long inSecond = 0;
        long lastMillis = fromMillis;
        long gapMillis = 0;
        for (long at = fromMillis; at < untilMillis; at++) {
            long index = at - originMillis;
            int count = index >= 0 && index < counts.length ? counts[(int) index] : 0;
            if (count > 0) {
                gapMillis = Math.max(gapMillis, at - lastMillis);
                lastMillis = at;
            }
            total += count;
            inSecond += count;
            if ((at + 1 - fromMillis) % SECOND == 0) {
                seconds.add(inSecond);
                inSecond = 0;
            }
        }
        long mean = total * SECOND / Math.max(1, untilMillis - fromMillis);
        return new Series(
                mean,
                Collections.frequency(seconds, 0L),
                Math.max(gapMillis, untilMillis - lastMillis),
                seconds.isEmpty() ? mean : Collections.min(seconds),
                seconds);
    }
}
