package io.quorate.runtime;

import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Hands calls from any threads to the event loop, without a lock, in order, and with one wake-up for each burst. */
final class Inbox {
    private static final Object CLOSED = new Object();

    /** The newest call, which links to the older ones; or nothing; or {@link #CLOSED}. */
    private final AtomicReference<@Nullable Object> newest = new AtomicReference<>();

    private final Runnable wake;

    Inbox(Runnable wake) {
        this.wake = wake;
    }

    /** False once the inbox is closed. */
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

    /** On the event loop. Returns how many there were. */
    int drain(Consumer<QueuedCall> taker) {
        return newest.get() instanceof QueuedCall ? hand(newest.getAndSet(null), taker) : 0;
    }

    /** On the event loop. */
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
