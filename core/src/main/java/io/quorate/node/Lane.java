package io.quorate.node;

import io.quorate.chain.Limits;
import java.io.IOException;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/** One lane's queue: bounded for what others send, and with a signal that is queued at most once. */
final class Lane {
    private static final long MOST_BYTES = 48L * Limits.MIB;

    /** Counted for each task, which also bounds their number. */
    private static final int TASK_BYTES = 2048;

    interface Task {
        void run() throws IOException;
    }

    private final Executor executor;
    private final Consumer<Task> guard;
    private final AtomicLong queuedBytes = new AtomicLong();

    /** The guard runs a task, unless the replica has stopped, and stops the replica if it fails. */
    Lane(Executor executor, Consumer<Task> guard) {
        this.executor = executor;
        this.guard = guard;
    }

    /** For tasks whose number is bounded by the sender. */
    void post(Task task) {
        executor.execute(() -> guard.accept(task));
    }

    /** Returns false, and drops the task, if the lane is too far behind. */
    boolean offer(int bytes, Task task) {
        if (queuedBytes.get() > MOST_BYTES) {
            return false;
        }
        long cost = (long) bytes + TASK_BYTES;
        queuedBytes.addAndGet(cost);
        post(() -> {
            queuedBytes.addAndGet(-cost);
            task.run();
        });
        return true;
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
