package io.quorate.benchmarks.tpcc.transactions;

import java.time.Duration;
import java.util.EnumMap;
import java.util.Map;

/**
 * Counts the completed, committed and aborted transactions of all terminals, and sums their latencies, by kind of
 * transaction. Thread-safe.
 */
public final class TransactionCounts {
    private final Map<TpccTransactionKind, Counts> counts = new EnumMap<>(TpccTransactionKind.class);

    /**
     * The counts for one kind of transaction.
     *
     * @param completed includes the New-Orders that were meant to roll back, which count towards tpmC
     * @param nanos the total latency of the completed transactions, including their retries
     */
    public record Counts(long completed, long committed, long aborted, long nanos) {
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
        public double abortRate() {
            return Math.round(1e4 * aborted / Math.max(1, aborted + completed)) / 1e4;
        }

        public double meanMillis() {
            return Math.round(nanos / 1e4 / completed) / 100.0;
        }
    }

    public void completed(TpccTransactionKind kind, boolean committed, long nanos) {
        add(kind, new Counts(1, committed ? 1 : 0, 0, nanos));
    }

    void aborted(TpccTransactionKind kind) {
        add(kind, new Counts(0, 0, 1, 0));
    }

    public synchronized Counts of(TpccTransactionKind kind) {
        return counts.getOrDefault(kind, Counts.NONE);
    }

    public synchronized Counts all() {
        return counts.values().stream().reduce(Counts.NONE, Counts::plus);
    }

    public synchronized TransactionCounts copy() {
        TransactionCounts copy = new TransactionCounts();
        counts.forEach(copy::add);
        return copy;
    }

    /** What has been added since a copy was made. */
    public TransactionCounts since(TransactionCounts earlier) {
        TransactionCounts difference = copy();
        for (TpccTransactionKind kind : TpccTransactionKind.values()) {
            difference.add(kind, earlier.of(kind).negated());
        }
        return difference;
    }

    public long tpmC(Duration length) {
        return Math.round(of(TpccTransactionKind.NEW_ORDER).completed() * 60e9 / length.toNanos());
    }

    private synchronized void add(TpccTransactionKind kind, Counts more) {
        counts.merge(kind, more, Counts::plus);
    }
}
