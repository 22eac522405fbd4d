package io.quorate.benchmarks.tpcc;

import java.time.Duration;
import java.util.EnumMap;
import java.util.Map;

/**
 * Counts the completed, committed and aborted transactions of all terminals, and sums their latencies, by kind of
 * transaction. Thread-safe.
 */
final class Tally {
    private final Map<Kind, Counts> counts = new EnumMap<>(Kind.class);

    /**
     * The counts for one kind of transaction.
     *
     * @param completed includes the New-Orders that were meant to roll back, which count towards tpmC
     * @param nanos the total latency of the completed transactions, including their retries
     */
    record Counts(long completed, long committed, long aborted, long nanos) {
        static final Counts NONE = new Counts(0, 0, 0, 0);

        Counts plus(Counts other) {
            return new Counts(
                    completed + other.completed,
                    committed + other.committed,
                    aborted + other.aborted,
                    nanos + other.nanos);
        }

        Counts negated() {
            return new Counts(-completed, -committed, -aborted, -nanos);
        }

        /** Returns the share of attempts that were aborted, to four decimals. */
        double abortRate() {
            return Math.round(1e4 * aborted / Math.max(1, aborted + completed)) / 1e4;
        }

        double meanMillis() {
            return Math.round(nanos / 1e4 / completed) / 100.0;
        }
    }

    void completed(Kind kind, boolean committed, long nanos) {
        add(kind, new Counts(1, committed ? 1 : 0, 0, nanos));
    }

    void aborted(Kind kind) {
        add(kind, new Counts(0, 0, 1, 0));
    }

    synchronized Counts of(Kind kind) {
        return counts.getOrDefault(kind, Counts.NONE);
    }

    synchronized Counts all() {
        return counts.values().stream().reduce(Counts.NONE, Counts::plus);
    }

    synchronized Tally copy() {
        Tally copy = new Tally();
        counts.forEach(copy::add);
        return copy;
    }

    /** What has been added since a copy was made. */
    Tally since(Tally earlier) {
        Tally difference = copy();
        for (Kind kind : Kind.values()) {
            difference.add(kind, earlier.of(kind).negated());
        }
        return difference;
    }

    long tpmC(Duration length) {
        return Math.round(of(Kind.NEW_ORDER).completed() * 60e9 / length.toNanos());
    }

    private synchronized void add(Kind kind, Counts more) {
        counts.merge(kind, more, Counts::plus);
    }
}
