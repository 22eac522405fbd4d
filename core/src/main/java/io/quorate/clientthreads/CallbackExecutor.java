package io.quorate.clientthreads;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs the application's callbacks: the actions that it chains to futures, and the listeners of its watches.
 *
 * <p>Tasks normally run in order on one thread. If a task keeps the others waiting for 100 ms, a new thread takes over
 * the queue, and the old thread ends when its task does. An action may therefore block, even on a later future of the
 * same client, without causing a deadlock.
 */
final class CallbackExecutor {
    private static final Logger LOG = LoggerFactory.getLogger(CallbackExecutor.class);

    /** Once this many actions are blocked, no further thread is started, and the queue waits for one of them. */
    static final int MOST_THREADS = 1000;

    private static final long PATIENCE_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    /**
     * The shorter wait that applies after one task has blocked, since those behind it probably will too. It applies
     * until the queue is empty.
     */
    private static final long SHORT_PATIENCE_NANOS = TimeUnit.MILLISECONDS.toNanos(2);

    private final ScheduledExecutorService timer;
    private final Deque<Runnable> queue = new ArrayDeque<>();
    private final Set<Thread> threads = new HashSet<>();

    /** The only thread that may take tasks. */
    private @Nullable Worker current;

    private @Nullable Future<?> nextCheck;
    private long tasksTaken;
    private boolean closed;

    CallbackExecutor(ScheduledExecutorService timer) {
        this.timer = timer;
    }

    /** Queues the tasks. This works after {@link #close} too, because every future must complete. */
    synchronized void execute(List<? extends Runnable> tasks) {
        queue.addAll(tasks);
        if (current == null) {
            startWorker();
        } else {
            notifyAll();
        }
        if (nextCheck == null) {
            checkAfter(PATIENCE_NANOS);
        }
    }

    boolean isCurrent() {
        return Thread.currentThread() instanceof Worker worker && worker.owner() == this;
    }

    /** Makes each thread end as soon as it is idle, and returns the threads that are still alive. */
    synchronized List<Thread> close() {
        closed = true;
        notifyAll();
        return List.copyOf(threads);
    }

    private void checkAfter(long nanos) {
        long takenBefore = tasksTaken;
        nextCheck = timer.schedule(() -> check(takenBefore, nanos), nanos, TimeUnit.NANOSECONDS);
    }

    private synchronized void check(long takenBefore, long nanos) {
        if (queue.isEmpty()) {
            nextCheck = null;
        } else if (threads.size() >= MOST_THREADS) {
            checkAfter(PATIENCE_NANOS);
        } else if (tasksTaken == takenBefore && current != null && current.busy) {
            checkAfter(SHORT_PATIENCE_NANOS);
            startWorker();
        } else {
            checkAfter(nanos);
        }
    }

    private void startWorker() {
        Worker worker = new Worker();
        worker.start();
        threads.add(worker);
        current = worker;
    }

    /** Returns the worker's next task, or null if the worker is to end. */
    private synchronized @Nullable Runnable take(Worker worker) {
        worker.busy = false;
        if (worker.equals(current)) {
            awaitTask();
            if (!queue.isEmpty()) {
                worker.busy = true;
                tasksTaken++;
                return queue.removeFirst();
            }
            current = null;
            if (nextCheck != null && nextCheck.cancel(false)) {
                nextCheck = null;
            }
        }
        threads.remove(worker);
        return null;
    }

    private void awaitTask() {
        long endNanos = System.nanoTime() + ClientThreads.IDLE_NANOS;
        while (queue.isEmpty() && !closed && endNanos - System.nanoTime() > 0) {
            try {
                TimeUnit.NANOSECONDS.timedWait(this, endNanos - System.nanoTime());
            } catch (InterruptedException e) {
                // The interrupt was meant for an action that has already ended.
            }
        }
    }

    private final class Worker extends Thread {
        /** Whether it is in a task. Guarded by the owner. */
        boolean busy;

        Worker() {
            super("quorate-client-futures");
            setDaemon(true);
        }

        CallbackExecutor owner() {
            return CallbackExecutor.this;
        }

        @Override
        public void run() {
            for (Runnable task = take(this); task != null; task = take(this)) {
                // An action may leave its thread interrupted, which must not fail the calls of the next.
                Thread.interrupted();
                try {
                    task.run();
                } catch (RuntimeException | Error e) {
                    LOG.error("A future could not be completed", e);
                }
            }
        }
    }
}
