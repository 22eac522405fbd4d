package io.quorate.benchmarks.faulty.replicas;

import io.quorate.node.ReplicaNode;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Predicts when other replicas check their timers. A replica sends its position during a tick, so the arrival of that
 * message reveals when it ticks.
 */
final class PeerTickPredictor {
    static final long TICK_MILLIS = ReplicaNode.TICK_MILLIS;

    /** Ticks drift, so a tick is taken to be over only this long after it was due. */
    private static final long MARGIN_MILLIS = 4;

    private final Map<Integer, Long> tickMillis = new ConcurrentHashMap<>();

    void onTick(int replica) {
        tickMillis.put(replica, nowMillis());
    }

    /** The wait until the start of the longest stretch in which neither of two replicas ticks. */
    long millisToLongestGap(int one, int other) {
        long first = tickMillis.getOrDefault(one, 0L);
        long second = tickMillis.getOrDefault(other, 0L);
        long start = Math.floorMod(second - first, TICK_MILLIS) > TICK_MILLIS / 2 ? first : second;
        return Math.floorMod(start + MARGIN_MILLIS - nowMillis(), TICK_MILLIS);
    }

    private static long nowMillis() {
        return System.nanoTime() / 1_000_000;
    }
}
