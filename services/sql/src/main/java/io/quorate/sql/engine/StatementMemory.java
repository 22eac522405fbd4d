package io.quorate.sql.engine;

import io.quorate.sql.syntax.SqlError;

/**
 * Counts the heap that one statement needs while it runs. The figures are estimates that follow from the statement and the
 * rows alone, so every replica refuses the same statement.
 */
public final class StatementMemory {
    /**
     * The size of a row that waits to be sorted or returned, without its columns. Stored values are shared, not copied.
     */
    public static final long ROW_BYTES = 112;

    public static final long COLUMN_BYTES = 8;

    /** The size of a group, without its keys and aggregates. */
    public static final long GROUP_BYTES = 192;

    public static final long GROUP_COLUMN_BYTES = 56;

    /** The size of a token of a statement, including its nodes in the service's syntax tree and in the engine's. */
    public static final long TOKEN_BYTES = 256;

    /**
     * The smallest limit. It is more than parsing any statement that is short enough to be cached can need, so no
     * refusal depends on what is cached.
     */
    private static final long LEAST_BYTES = 4L << 20;

    private final long limit;
    private double portionBytes = Double.POSITIVE_INFINITY;
    private int portions = 1;
    private Runnable takePortion = () -> {};
    private long held;

    private StatementMemory(long limit) {
        this.limit = limit;
    }

    /**
     * Returns the count for a new statement, which may take a quarter of the memory budget in addition to the stored
     * state.
     */
    public static StatementMemory within(long budget) {
        return new StatementMemory(budget == Long.MAX_VALUE ? budget : Math.max(LEAST_BYTES, budget / 4));
    }

    /**
     * Divides the limit into {@code count} portions. Before the statement uses any portion after the first, the task is
     * run, and may block until that much memory is free.
     */
    public void takeInPortions(int count, Runnable task) {
        portionBytes = Math.ceil((double) limit / count);
        takePortion = task;
    }

    /** Counts bytes that stay until they are given back or the statement ends. */
    public void hold(long bytes) {
        held += bytes;
        requireRoom(0);
    }

    public void giveBack(long bytes) {
        held -= bytes;
    }

    public boolean hasRoom(double bytes) {
        return limit == Long.MAX_VALUE || held + bytes <= limit;
    }

    /** Refuses the statement unless this many bytes fit in addition to those that it holds. */
    public void requireRoom(double bytes) {
        if (!hasRoom(bytes)) {
            throw new SqlError(
                    "53200",
                    "The statement needs more than the " + limit
                            + " bytes of memory that one may take, a quarter of the replicas' budget."
                            + " Narrow it, split it, or give the replicas larger heaps.");
        }
        while (Math.min(held + bytes, (double) limit) > portions * portionBytes) {
            takePortion.run();
            portions++;
        }
    }

    /** Resets the count, before the next parameter set of a batch. */
    public void release() {
        held = 0;
    }
}
