package io.quorate.transport;

import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.LongSupplier;

/**
 * Shares the time for handshakes between hosts. While there is time, a handshake proceeds as soon as its bytes arrive.
 * Once it is used up, the hosts take turns. The thread never blocks for this, because it must go on accepting: in the
 * kernel's queue, everybody waits behind the host that connects most. For one thread.
 */
final class HandshakeTurns {
    /** A handshake that has bytes for TLS to work on. */
    interface Handshake {
        InetAddress from();

        /** Whether it has had a turn before. */
        boolean hasBegun();

        /** Does the work, and returns the time to charge for it. That is negative if it refunds earlier turns. */
        long proceed();
    }

    interface Timer {
        void after(long nanos, Runnable task);
    }

    private final LongSupplier nanoClock;
    private final Timer timer;
    private final HandshakeTime time;

    /** The host whose turn is next comes first. No queue is empty. */
    private final Map<ByteBuffer, Deque<Handshake>> waiting = new LinkedHashMap<>();

    /** Whether a turn is running or scheduled. */
    private boolean busy;

    HandshakeTurns(LongSupplier nanoClock, Timer timer) {
        this.nanoClock = nanoClock;
        this.timer = timer;
        this.time = new HandshakeTime(nanoClock.getAsLong());
    }

    /** Gives the handshake one turn, perhaps before this call returns. */
    void request(Handshake handshake) {
        Deque<Handshake> queue =
                waiting.computeIfAbsent(Strangers.hostOf(handshake.from()), host -> new ArrayDeque<>());
        // Behind a flood from its own host, one that has begun would be evicted before it could finish.
        if (handshake.hasBegun()) {
            queue.addFirst(handshake);
        } else {
            queue.addLast(handshake);
        }
        if (!busy) {
            giveTurn();
        }
    }

    void cancel(Handshake handshake) {
        ByteBuffer host = Strangers.hostOf(handshake.from());
        Deque<Handshake> queue = waiting.get(host);
        if (queue != null && queue.remove(handshake) && queue.isEmpty()) {
            waiting.remove(host);
        }
    }

    private void giveTurn() {
        busy = !waiting.isEmpty();
        if (!busy) {
            return;
        }
        long spentNanos = takeNext().proceed();
        long restNanos = time.charge(nanoClock.getAsLong(), spentNanos);
        busy = restNanos > 0 || !waiting.isEmpty();
        if (busy) {
            timer.after(restNanos, this::giveTurn);
        }
    }

    private Handshake takeNext() {
        Map.Entry<ByteBuffer, Deque<Handshake>> first = waiting.entrySet().iterator().next();
        ByteBuffer host = first.getKey();
        Deque<Handshake> queue = first.getValue();
        Handshake next = queue.removeFirst();
        waiting.remove(host);
        if (!queue.isEmpty()) {
            waiting.put(host, queue);
        }
        return next;
    }
}
