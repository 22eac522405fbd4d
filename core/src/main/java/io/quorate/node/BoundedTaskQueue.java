package io.quorate.node;

import io.quorate.accounting.FairQueue;
import java.io.IOException;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

/**
 * The queue of tasks for one of a replica's threads. Tasks that peers and clients cause are limited in bytes, and the
 * room is shared fairly, so that no sender can exhaust the heap or crowd out another.
 */
final class BoundedTaskQueue {
    /** Counted for each task, which also bounds their number. */
    private static final int TASK_BYTES = 2048;

    interface Task {
        void run() throws IOException;
    }

    private final Executor executor;
    private final Consumer<Task> guard;
    private final Runnable onRefused;

    /** Peers have half of the room to themselves, so that no number of clients can crowd them out. */
    private final FairQueue<Task> fromPeers;

    private final FairQueue<Task> fromClients;

    /**
     * Creates an empty queue.
     *
     * @param guard runs a task unless the replica has stopped, and stops the replica if the task fails
     * @param onRefused is run for each task that is offered and finds no room
     */
    BoundedTaskQueue(Executor executor, Consumer<Task> guard, long mostBytes, Runnable onRefused) {
        this.onRefused = onRefused;
        this.executor = executor;
        this.guard = guard;
        fromPeers = new FairQueue<>(mostBytes / 2, evicted -> {});
        fromClients = new FairQueue<>(mostBytes / 2, evicted -> {});
    }

    /** Queues a task outside the limit. The caller must itself limit how many it posts. */
    void post(Task task) {
        executor.execute(() -> guard.accept(task));
    }

    /**
     * Queues a task for a client. It returns false, and drops the task, if the queue is full and this identity would
     * hold the most.
     */
    boolean offer(String identity, int bytes, Task task) {
        return offer(fromClients, identity, bytes, task);
    }

    /** Queues a task for a replica, under the same rule as for a client. */
    boolean offer(int replica, int bytes, Task task) {
        return offer(fromPeers, Integer.toString(replica), bytes, task);
    }

    /**
     * The executor is given only a request to run the party's oldest task, and not the task itself, so that an evicted
     * task frees its memory at once.
     */
    private boolean offer(FairQueue<Task> queue, String party, int bytes, Task task) {
        boolean queued = queue.offer(party, (long) bytes + TASK_BYTES, task);
        if (queued) {
            post(() -> {
                Task oldest = queue.pollIf(party, any -> true);
                if (oldest != null) {
                    oldest.run();
                }
            });
        } else {
            onRefused.run();
        }
        return queued;
    }

    long queuedBytes() {
        return fromPeers.bytes() + fromClients.bytes();
    }

    /**
     * Returns an action that queues the task unless it is queued already. Any thread may run the action, and many runs
     * lead to one execution.
     */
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
