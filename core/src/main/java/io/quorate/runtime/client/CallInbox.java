package io.quorate.runtime.client;

import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A lock-free queue of calls from any number of threads to the client's event loop. It keeps their order, and wakes the
 * loop only when it was empty, so a burst of calls costs one wake-up.
 */
final class CallInbox {
    private static final Object CLOSED = new Object();

    /**
     * The newest call, which links to the older ones. It is null when the queue is empty, and {@link #CLOSED} after
     * closing.
     */
    private final AtomicReference<@Nullable Object> newest = new AtomicReference<>();

    private final Runnable wake;

    CallInbox(Runnable wake) {
        this.wake = wake;
    }

    /** Queues a call. Returns false if the inbox is closed. */
    boolean offer(QueuedCall call) {
        Object before;
        do {
            before = newest.get();
            if (before == CLOSED) {
                return false;
            }
            call.next = (QueuedCall) before;
        } while (!newest.compareAndSet(before, call));
        if (before == null) {
            wake.run();
        }
        return true;
    }

    /**
     * Gives the queued calls to the consumer, oldest first, and returns their number. Only the event loop may call
     * this.
     */
    int drain(Consumer<QueuedCall> taker) {
        return newest.get() instanceof QueuedCall ? hand(newest.getAndSet(null), taker) : 0;
    }

    /** Drains the queue for the last time, and refuses all later calls. Only the event loop may call this. */
    void close(Consumer<QueuedCall> taker) {
        hand(newest.getAndSet(CLOSED), taker);
    }

    private static int hand(@Nullable Object taken, Consumer<QueuedCall> taker) {
        QueuedCall oldest = null;
        QueuedCall call = taken instanceof QueuedCall last ? last : null;
        while (call != null) {
            QueuedCall older = call.next;
            call.next = oldest;
            oldest = call;
            call = older;
        }
        int count = 0;
        for (; oldest != null; count++) {
            QueuedCall newer = oldest.next;
            oldest.next = null;
            taker.accept(oldest);
            oldest = newer;
        }
        return count;
    }
}
