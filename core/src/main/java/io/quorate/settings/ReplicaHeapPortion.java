package io.quorate.settings;

import io.quorate.protocol.limits.HeapShares;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/**
 * One replica's share of its JVM's heap, which is divided equally among the replicas that run in that JVM.
 *
 * <p>A share shrinks when more replicas start, and never grows. Replicas announce their heap to the cluster, so
 * otherwise every restart of one would change what the others announce.
 */
public final class ReplicaHeapPortion implements Supplier<HeapShares>, AutoCloseable {
    private static final List<ReplicaHeapPortion> RUNNING = new ArrayList<>();

    private final boolean given;
    private volatile HeapShares shares;

    private ReplicaHeapPortion(Settings settings) {
        given = settings.get(SettingCatalog.MEMORY_HEAP) != SettingCatalog.AUTO_HEAP;
        shares = settings.heap();
    }

    /** Takes a share for a replica that is starting. A replica whose {@code memory.heap} is set keeps that size. */
    public static ReplicaHeapPortion join(Settings settings) {
        ReplicaHeapPortion joined = new ReplicaHeapPortion(settings);
        synchronized (RUNNING) {
            RUNNING.add(joined);
            long equalBytes = Runtime.getRuntime().maxMemory() / RUNNING.size();
            for (ReplicaHeapPortion part : RUNNING) {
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
