package io.quorate.settings;

import io.quorate.chain.HeapShares;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/**
 * One replica's part of the heap of its JVM, which it shares equally with the other replicas that run there. A part
 * shrinks when more of them start. It never grows, or every restart of one would change what the others announce.
 */
public final class SharedHeap implements Supplier<HeapShares>, AutoCloseable {
    private static final List<SharedHeap> RUNNING = new ArrayList<>();

    private final boolean given;
    private volatile HeapShares shares;

    private SharedHeap(Settings settings) {
        given = settings.get(Table.MEMORY_HEAP) != Table.AUTO_HEAP;
        shares = settings.heap();
    }

    /** Takes a part for a replica that starts. One with a {@code memory.heap} of its own keeps that. */
    public static SharedHeap join(Settings settings) {
        SharedHeap joined = new SharedHeap(settings);
        synchronized (RUNNING) {
            RUNNING.add(joined);
            long equalBytes = Runtime.getRuntime().maxMemory() / RUNNING.size();
            for (SharedHeap part : RUNNING) {
                if (!part.given && equalBytes < part.shares.heapBytes()) {
                    part.shares = new HeapShares(equalBytes);
                }
            }
        }
        return joined;
    }

    @Override
    public HeapShares get() {
        return shares;
    }

    /** The replica has stopped, and no longer counts for those that start later. */
    @Override
    public void close() {
        synchronized (RUNNING) {
            RUNNING.remove(this);
        }
    }
}
