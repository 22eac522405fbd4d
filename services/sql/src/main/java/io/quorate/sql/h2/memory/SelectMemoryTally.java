package io.quorate.sql.h2.memory;

/**
 * Adds up the memory that one SELECT is charged with over all its runs. H2 runs a subquery again for each outer row,
 * and keeps the result of an earlier run only while something reads it, so most of an earlier run's memory is given
 * back.
 */
final class SelectMemoryTally {
    private final HeldMemory memory;
    private int readers;
    private boolean keepsEveryRun;

    private long runBytes;
    private long largestRunBytes;
    private long earlierRunsBytes;

    SelectMemoryTally(HeldMemory memory) {
        this.memory = memory;
    }

    /**
     * Notes one more entry in a FROM that reads this SELECT. Each may still hold an earlier result while another runs
     * it again.
     */
    void addReader() {
        readers++;
    }

    /** Notes that the rows of all runs stay in memory, as they do in a recursion. */
    void keepEveryRun() {
        keepsEveryRun = true;
    }

    void hold(long bytes) {
        runBytes += bytes;
        memory.hold(bytes);
    }

    void giveBack(long bytes) {
        runBytes -= bytes;
        memory.giveBack(bytes);
    }

    /**
     * Gives back what earlier runs no longer hold. At least one run stays counted, since H2 caches the last result
     * until the next is complete.
     */
    void onRestart() {
        long all = earlierRunsBytes + runBytes;
        largestRunBytes = Math.max(largestRunBytes, runBytes);
        earlierRunsBytes = keepsEveryRun ? all : Math.min(all, Math.max(1, readers) * largestRunBytes);
        runBytes = 0;
        memory.giveBack(all - earlierRunsBytes);
    }

    /** Resets the counts after the statement's memory has been released as a whole. */
    void forget() {
        runBytes = 0;
        largestRunBytes = 0;
        earlierRunsBytes = 0;
    }
}
