package io.quorate.sql.h2;

/**
 * The memory that one SELECT is charged with. H2 runs a subquery again for each row outside, and keeps the result of an earlier run
 * only while something reads it.
 */
final class SelectTally {
    private final HeldMemory memory;
    private int readers;
    private boolean keepsEveryRun;

    private long runBytes;
    private long largestRunBytes;
    private long earlierRunsBytes;

    SelectTally(HeldMemory memory) {
        this.memory = memory;
    }

    /** One more place in a FROM reads the SELECT, and may be amid a result of its own when another runs it. */
    void addReader() {
        readers++;
    }

    /** Something gathers the rows of all its runs, as a recursion does. */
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

    /** Even without a reader, H2 has the last result in its cache until the next is complete. */
    void onRestart() {
        long all = earlierRunsBytes + runBytes;
        largestRunBytes = Math.max(largestRunBytes, runBytes);
        earlierRunsBytes = keepsEveryRun ? all : Math.min(all, Math.max(1, readers) * largestRunBytes);
        runBytes = 0;
        memory.giveBack(all - earlierRunsBytes);
    }

    /** For when the statement's memory has been released as a whole. */
    void forget() {
        runBytes = 0;
        largestRunBytes = 0;
        earlierRunsBytes = 0;
    }
}
