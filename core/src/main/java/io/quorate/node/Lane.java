package io.quorate.node;

import io.quorate.accounting.FairQueue;
import java.io.IOException;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

/** One lane's queue: bounded for what others send, and with a signal that is queued at most once. */
final class Lane {
    /** Counted for each task, which also bounds their number. */
    private static final int TASK_BYTES = 2048;

    interface Task {
        void run() throws IOException;
    }

    private final Executor executor;
    private final Consumer<Task> guard;
    private final Runnable onRefused;

    /** Peers have room of their own, which no number of identities can take. */
    private final FairQueue<Task> fromPeers;

    private final FairQueue<Task> fromClients;

    /** The guard runs a task, unless the replica has stopped, and stops the replica if it fails. */
    Lane(Executor executor, Consumer<Task> guard, long mostBytes, Runnable onRefused) {
        this.onRefused = onRefused;
        this.executor = executor;
        this.guard = guard;
        fromPeers = new FairQueue<>(mostBytes / 2, evicted -> {});
        fromClients = new FairQueue<>(mostBytes / 2, evicted -> {});
    }

    /** For tasks whose number is bounded by the sender. */
    void post(Task task) {
        executor.execute(() -> guard.accept(task));
    }

    /** Returns false, and drops the task, if the lane is full and this identity holds most of it. */
    boolean offer(String identity, int bytes, Task task) {
        return offer(fromClients, identity, bytes, task);
    }

    /** Likewise for a replica. */
    boolean offer(int replica, int bytes, Task task) {
        return offer(fromPeers, Integer.toString(replica), bytes, task);
    }

    /** The executor holds only a reminder, so that a task which is evicted frees its memory at once. */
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
