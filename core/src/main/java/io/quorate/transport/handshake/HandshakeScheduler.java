package io.quorate.transport.handshake;

import io.quorate.transport.socket.UnauthenticatedConnections;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.LongSupplier;

/**
 * Shares the processor time for TLS handshakes fairly between remote hosts. While the budget lasts, a handshake
 * proceeds as soon as its bytes arrive. Once it is used up, the hosts take turns, so one host's flood cannot lock the
 * others out.
 *
 * <p>The thread never sleeps for this, because it must go on accepting. In the kernel's queue, everybody would wait
 * behind the host that connects most often. Not thread-safe.
 */
public final class HandshakeScheduler {
    /** A handshake that has bytes for TLS to work on. */
    interface Handshake {
        InetAddress from();

        /** Whether it has had a turn before. */
        boolean hasBegun();

        /** Does the work, and returns the time to charge for it. That is negative if it refunds earlier turns. */
        long proceed();
    }

    public interface Timer {
        void after(long nanos, Runnable task);
    }

    /**
     * Identifies a queue. Each host has one for new handshakes and one for those that have begun. With a single queue,
     * a handshake that had begun would wait behind a flood of new ones, and be evicted before it could finish.
     */
    private record QueueKey(ByteBuffer host, boolean begun) {
        static QueueKey of(Handshake handshake) {
            return new QueueKey(UnauthenticatedConnections.hostOf(handshake.from()), handshake.hasBegun());
        }
    }

    private final LongSupplier nanoClock;
    private final Timer timer;
    private final HandshakeCpuBudget time;

    /** The queue whose turn is next comes first. None is empty. */
    private final Map<QueueKey, Deque<Handshake>> waiting = new LinkedHashMap<>();

    /** Whether a turn is running or scheduled. */
    private boolean busy;

    public HandshakeScheduler(LongSupplier nanoClock, Timer timer) {
        this.nanoClock = nanoClock;
        this.timer = timer;
        this.time = new HandshakeCpuBudget(nanoClock.getAsLong());
    }

    /** Gives the handshake one turn, perhaps before this call returns. */
    void request(Handshake handshake) {
        waiting.computeIfAbsent(QueueKey.of(handshake), key -> new ArrayDeque<>())
                .add(handshake);
        if (!busy) {
            giveTurn();
        }
    }

    void cancel(Handshake handshake) {
        QueueKey key = QueueKey.of(handshake);
        Deque<Handshake> queue = waiting.get(key);
        if (queue != null && queue.remove(handshake) && queue.isEmpty()) {
            waiting.remove(key);
        }
    }

    private void giveTurn() {
        busy = !waiting.isEmpty();
        if (!busy) {
            return;
        }
        long spentNanos = 0;
        try {
            spentNanos = takeNext().proceed();
        } finally {
            long restNanos = time.charge(nanoClock.getAsLong(), spentNanos);
            busy = restNanos > 0 || !waiting.isEmpty();
            if (busy) {
                timer.after(restNanos, this::giveTurn);
            }
        }
    }

    private Handshake takeNext() {
        Map.Entry<QueueKey, Deque<Handshake>> first =
                waiting.entrySet().iterator().next();
        QueueKey key = first.getKey();
        Deque<Handshake> queue = first.getValue();
        Handshake next = queue.removeFirst();
        waiting.remove(key);
        if (!queue.isEmpty()) {
            waiting.put(key, queue);
        }
        return next;
    }
}
