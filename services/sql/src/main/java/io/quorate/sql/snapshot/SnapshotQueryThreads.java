package io.quorate.sql.snapshot;

import io.quorate.sql.engine.StatementContext;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/**
 * Runs snapshot queries on threads of their own, so that a long query does not hold up ordered execution. Thread-safe.
 *
 * <p>The number of threads is limited. A free thread goes to the waiting identity that has the fewest, and no identity
 * may have them all, so one client cannot starve the others. A {@link QueryMemoryPool} limits the memory that the queries
 * take together.
 */
public final class SnapshotQueryThreads implements AutoCloseable {
    private static final int THREADS = 16;
    private static final int THREADS_PER_CALLER = 12;

    private static final long IDLE_SECONDS = 10;

    private record Job(String caller, StatementContext context, Runnable work) {}

    private final ExecutorService threads = new ThreadPoolExecutor(
            0, Integer.MAX_VALUE, IDLE_SECONDS, TimeUnit.SECONDS, new SynchronousQueue<>(), task -> {
                Thread thread = new Thread(task, "quorate-sql-query");
                thread.setDaemon(true);
                return thread;
            });

    private final List<Job> waiting = new ArrayList<>();
    private final Map<String, Integer> running = new HashMap<>();
    private int allRunning;

    private final QueryMemoryPool memory = new QueryMemoryPool();

    synchronized void submit(String caller, StatementContext context, Runnable work) {
        Job job = new Job(caller, context, work);
        memory.supply(context);
        waiting.add(job);
        startNext();
    }

    /** Removes the query with this context from the queue. Returns false if it has already started. */
    synchronized boolean withdraw(StatementContext context) {
        return waiting.removeIf(job -> job.context().equals(context));
    }

    @Override
    public void close() {
        threads.shutdown();
    }

    private void startNext() {
        Job next = null;
        for (Job job : waiting) {
            if (runningFor(job) < (next == null ? THREADS_PER_CALLER : runningFor(next))) {
                next = job;
            }
        }
        if (next != null && allRunning < THREADS) {
            Job job = next;
            waiting.remove(job);
            running.merge(job.caller(), 1, Integer::sum);
            allRunning++;
            threads.execute(() -> run(job));
        }
    }

    private int runningFor(Job job) {
        return running.getOrDefault(job.caller(), 0);
    }

    private void run(Job job) {
        try {
            job.work().run();
        } finally {
            onEnded(job);
        }
    }

    private synchronized void onEnded(Job job) {
        running.computeIfPresent(job.caller(), (caller, count) -> count == 1 ? null : count - 1);
        allRunning--;
        memory.takeBack(job.context());
        startNext();
    }
}
