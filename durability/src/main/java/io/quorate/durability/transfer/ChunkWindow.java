package io.quorate.durability.transfer;

import io.quorate.message.TransferMessage.Chunk;
import io.quorate.protocol.limits.HeapShares;

/**
 * Decides how many chunks a download requests ahead. The number doubles as long as a whole window arrives almost as
 * fast as the fastest one did. That shows that the round-trip time limits the download, and not the bandwidth, the
 * sender or the disk.
 */
final class ChunkWindow {
    private static final int LEAST = 8;

    /** The largest window, which is 16 MiB. A small heap lowers it. */
    static final int MOST = 64;

    /**
     * The window does not grow if one arrives faster than this. Such times are imprecise, and the download is fast
     * enough.
     */
    private static final long SHORTEST_ROUND_MILLIS = 10;

    private final int most;
    private int chunks = LEAST;
    private long bestMillis = Long.MAX_VALUE;
    private long roundMillis;
    private long roundEnd;

    /** Limits the window to a third of the execution thread's queue, in which the chunks wait. */
    ChunkWindow(HeapShares heap, long nowMillis, long received) {
        most = (int) Math.max(LEAST, Math.min(MOST, heap.taskQueueBytes() / 3 / Chunk.BYTES));
        begin(nowMillis, received);
    }

    long bytes() {
        return (long) chunks * Chunk.BYTES;
    }

    void onReceived(long nowMillis, long received) {
        if (received < roundEnd) {
            return;
        }
        long tookMillis = Math.max(1, nowMillis - roundMillis);
        bestMillis = Math.min(bestMillis, tookMillis);
        if (bestMillis >= SHORTEST_ROUND_MILLIS && 2 * tookMillis < 3 * bestMillis) {
            chunks = Math.min(2 * chunks, most);
        } else if (tookMillis > 3 * bestMillis) {
            chunks = Math.max(chunks / 2, LEAST);
        }
        begin(nowMillis, received);
    }

    private void begin(long nowMillis, long received) {
        roundMillis = nowMillis;
        roundEnd = received + bytes();
    }
}
