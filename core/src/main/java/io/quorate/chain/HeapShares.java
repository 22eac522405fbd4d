package io.quorate.chain;

/**
 * How a heap is divided among everything that clients and peers can make a replica hold.
 *
 * <p>Pools that are a replica's own follow its own heap. Pools that are replicated state follow the heap that the
 * replicas have agreed on, so that all refuse the same request. A pool always has room for one item, even if that
 * is more than its share, so the size of an item follows the heap too.
 */
public record HeapShares(long heapBytes) {
    /** A pool that counts items has room for this many, however small a heap a test gives. */
    private static final long FEWEST = 1024;

    /** The smallest heap that gives the service this many bytes. */
    public static HeapShares forServiceBytes(long bytes) {
        return new HeapShares(Math.min(4 * bytes, 2 * (bytes + 128L * Limits.MIB)));
    }

    /** Replicated: the service's state. A small heap gives less, since requests in flight do not shrink with it. */
    public long serviceBytes() {
        return Math.max(heapBytes / 4, heapBytes / 2 - 128L * Limits.MIB);
    }

    /**
     * Replicated: the largest request or result. About sixteen can be in the heap at once, one in each pool and one in
     * each step that copies it, and together they must fit in a quarter. A batch of small requests is as large as the
     * least value, so less would save nothing.
     */
    public long largestItemBytes() {
        return Math.max(heapBytes / 64, Limits.BATCH_BYTES);
    }

    /** Replicated: how many sessions may be open. Each takes about 2 KiB in two ledgers, its key and its route. */
    public long sessions() {
        return Math.max(FEWEST, heapBytes / 24 / 2048);
    }

    /** Replicated: how many timers the service may have. Each takes about 160 bytes. */
    public long timers() {
        return Math.min(Math.max(FEWEST, heapBytes / 32 / 160), 1_000_000);
    }

    /** Replicated: how many commands may be parked. Each takes about 256 bytes. */
    public long parkedCommands() {
        return Math.min(Math.max(FEWEST, heapBytes / 60 / 256), 262_144);
    }

    /** Replicated: answers to parked commands that clients have not acknowledged. */
    public long lateAnswerBytes() {
        return Math.min(heapBytes / 32, 256L * Limits.MIB);
    }

    /** Decided batches that wait to be written to the log. */
    public long logQueueBytes() {
        return Math.min(heapBytes / 32, 32L * Limits.MIB);
    }

    /** Replicated: results that clients have not acknowledged. */
    public long resultBytes() {
        return Math.min(heapBytes / 12, 512L * Limits.MIB);
    }

    /** Bundles that wait to be ordered. */
    public long pendingBytes() {
        return Math.min(heapBytes / 12, 96L * Limits.MIB);
    }

    /** Messages that wait for one of the replica's threads. */
    public long laneBytes() {
        return Math.min(heapBytes / 32, 48L * Limits.MIB);
    }

    /** Frames of all clients in one direction. They are outside the heap, where the JVM allows as much as in it. */
    public long clientFrameBytes() {
        return Math.min(heapBytes / 6, 256L * Limits.MIB);
    }
}
