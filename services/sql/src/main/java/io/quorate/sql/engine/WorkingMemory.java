package io.quorate.sql.engine;

import io.quorate.sql.syntax.SqlError;

/**
 * Counts the heap that one statement needs while it runs. The figures are estimates that follow from the statement and the
 * rows alone, so every replica refuses the same statement.
 */
public final class WorkingMemory {
    /** A row that waits to be sorted or given out, and each of its columns. Stored values are shared, and not copied. */
    public static final long ROW_BYTES = 112;

    public static final long COLUMN_BYTES = 8;

    /** A group, and each of its keys and aggregates. */
    public static final long GROUP_BYTES = 192;

    public static final long GROUP_COLUMN_BYTES = 56;

    /** A token of a statement, with its nodes in the service's tree and in an engine's. */
    public static final long TOKEN_BYTES = 256;

    /** More than any statement that a cache keeps can need, so that no refusal depends on what is cached. */
    private static final long LEAST_BYTES = 4L << 20;

    private final long limit;
    private double portionBytes = Double.POSITIVE_INFINITY;
    private int portions = 1;
    private Runnable takePortion = () -> {};
    private long held;

    private WorkingMemory(long limit) {
        this.limit = limit;
    }

    /** A statement may take a quarter of the budget, beside the state that fills it. */
    public static WorkingMemory within(long budget) {
        return new WorkingMemory(budget == Long.MAX_VALUE ? budget : Math.max(LEAST_BYTES, budget / 4));
    }

    /** Divides the limit into so many portions, and runs a task, which may wait, before each but the first is needed. */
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

    /** Refuses the statement unless so many bytes fit beside those that it holds. */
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

    /** The next parameter set of a batch begins with nothing held. */
    public void release() {
        held = 0;
    }
}
