package io.quorate.node;

import io.quorate.chain.Limits;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/** One lane's queue: bounded for what others send, and with a signal that is queued at most once. */
final class Lane {
    private static final long MOST_BYTES = 48L * Limits.MIB;

    /** What any sender may queue while the lane has room, and a peer even when it has none. */
    private static final long SHARE_BYTES = 512 * 1024;

    /** Counted for each task, which also bounds their number. */
    private static final int TASK_BYTES = 2048;

    interface Task {
        void run() throws IOException;
    }

    private final Executor executor;
    private final Consumer<Task> guard;
    private final AtomicLong queuedBytes = new AtomicLong();
    private final Map<Object, Long> bySender = new ConcurrentHashMap<>();

    /** The guard runs a task, unless the replica has stopped, and stops the replica if it fails. */
    Lane(Executor executor, Consumer<Task> guard) {
        this.executor = executor;
        this.guard = guard;
    }

    /** For tasks whose number is bounded by the sender. */
    void post(Task task) {
        executor.execute(() -> guard.accept(task));
    }

    /**
     * Returns false, and drops the task, if the lane or its sender is too far behind. Past its share a sender may fill
     * only half of the lane, so that one that floods leaves room for the rest.
     *
     * @param sender a client or session, or a replica's id
     */
    boolean offer(Object sender, int bytes, Task task) {
        boolean withinShare = bySender.getOrDefault(sender, 0L) < SHARE_BYTES;
        if (queuedBytes.get() > (withinShare ? MOST_BYTES : MOST_BYTES / 2)
                && !(withinShare && sender instanceof Integer)) {
            return false;
        }
        long cost = (long) bytes + TASK_BYTES;
        account(sender, cost);
        post(() -> {
            account(sender, -cost);
            task.run();
        });
        return true;
    }

    long queuedBytes() {
        return queuedBytes.get();
    }

    private void account(Object sender, long change) {
        queuedBytes.addAndGet(change);
        bySender.merge(sender, change, (held, more) -> held + more == 0 ? null : held + more);
    }

    /** A signal that queues the task, unless it is queued already. */
    Runnable signal(Task task) {
        AtomicBoolean queued = new AtomicBoolean();
        Runnable run = () -> {
            queued.set(false);
            guard.accept(task);
        };
        return () -> {
            if (queued.compareAndSet(false, true)) {
                executor.execute(run);
            }
        };
    }
}
