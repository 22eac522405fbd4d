package io.quorate.durability.transfer;

import io.quorate.chain.HeapShares;
import io.quorate.message.TransferMessage.Chunk;

/**
 * How many chunks a download asks for ahead. It doubles for as long as a whole window takes hardly longer than the
 * smallest did, which shows that distance, and not the link, the sender or the disk, sets the pace.
 */
final class ChunkWindow {
    private static final int LEAST = 8;

    /** 16 MiB, on a heap that is large enough. */
    static final int MOST = 64;

    /** Shorter rounds are too brief to time, and fast enough. */
    private static final long SHORTEST_ROUND_MILLIS = 10;

    private final int most;
    private int chunks = LEAST;
    private long bestMillis = Long.MAX_VALUE;
    private long roundMillis;
    private long roundEnd;

    /** A window waits in the queue of the execution thread, of which it leaves two thirds to others. */
    ChunkWindow(HeapShares heap, long nowMillis, long received) {
        most = (int) Math.max(LEAST, Math.min(MOST, heap.laneBytes() / 3 / Chunk.BYTES));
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
