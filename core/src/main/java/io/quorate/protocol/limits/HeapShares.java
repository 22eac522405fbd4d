package io.quorate.protocol.limits;

/**
 * How a heap is divided among the pools that clients and peers can make a replica fill, so that together they cannot
 * exhaust it.
 *
 * <p>A limit marked as replicated applies to replicated state. It is computed from the heap that the replicas have
 * agreed on, so that all of them refuse the same request. The other limits are computed from the replica's own heap. A
 * pool always has room for one item, even one that is larger than its share, so the size of an item is limited by the
 * heap too.
 */
public record HeapShares(long heapBytes) {
    /** A pool that counts items has room for at least this many, however small the heap is. */
    private static final long FEWEST = 1024;

    /** The smallest heap that gives the service this many bytes. */
    public static HeapShares forServiceBytes(long bytes) {
        return new HeapShares(Math.min(4 * bytes, 2 * (bytes + 128L * ProtocolLimits.MIB)));
    }

    /**
     * The budget for the service's state, which is replicated. A small heap gives a smaller fraction, since requests in
     * flight do not shrink with it.
     */
    public long serviceBytes() {
        return Math.max(heapBytes / 4, heapBytes / 2 - 128L * ProtocolLimits.MIB);
    }

    /**
     * The size of the largest request or result, which is replicated. About sixteen can be in the heap at once, one in
     * each pool and one in each step that copies it, and together they must fit in a quarter of it. It is never less
     * than a full batch, since a batch of small requests can be that large anyway.
     */
    public long largestItemBytes() {
        return Math.max(heapBytes / 64, ProtocolLimits.BATCH_BYTES);
    }

    /**
     * How many sessions may be open, which is replicated. Each takes about 2 KiB for its entries in two ledgers, its
     * key and its route.
     */
    public long sessions() {
        return Math.max(FEWEST, heapBytes / 24 / 2048);
    }

    /** How many timers the service may have, which is replicated. Each takes about 160 bytes. */
    public long timers() {
        return Math.min(Math.max(FEWEST, heapBytes / 32 / 160), 1_000_000);
    }

    /** How many commands may be parked, which is replicated. Each takes about 256 bytes. */
    public long parkedCommands() {
        return Math.min(Math.max(FEWEST, heapBytes / 60 / 256), 262_144);
    }

    /** The room for unacknowledged answers to parked commands, which is replicated. */
    public long lateAnswerBytes() {
        return Math.min(heapBytes / 32, 256L * ProtocolLimits.MIB);
    }

    /** The room for batches that wait to be written to the log. */
    public long logQueueBytes() {
        return Math.min(heapBytes / 32, 32L * ProtocolLimits.MIB);
    }

    /** The room for results that clients have not acknowledged, which is replicated. */
    public long resultBytes() {
        return Math.min(heapBytes / 12, 512L * ProtocolLimits.MIB);
    }

    /** The room for bundles that wait to be ordered. */
    public long pendingBytes() {
        return Math.min(heapBytes / 12, 96L * ProtocolLimits.MIB);
    }

    /** The room for the messages that wait for one of the replica's threads. Each thread has this much. */
    public long taskQueueBytes() {
        return Math.min(heapBytes / 32, 48L * ProtocolLimits.MIB);
    }

    /**
     * The room for all clients' frames in one direction. They are held in direct memory, of which the JVM by default
     * allows as much as the heap.
     */
    public long clientFrameBytes() {
        return Math.min(heapBytes / 6, 256L * ProtocolLimits.MIB);
    }
}
