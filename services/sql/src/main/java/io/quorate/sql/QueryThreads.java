package io.quorate.sql;

import io.quorate.sql.engine.Context;
import io.quorate.sql.engine.Unfinished;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/**
 * Runs snapshots' queries beside ordered execution, and bounds the threads and the memory that they take together. Thread-safe.
 *
 * <p>A free thread goes to the waiting identity that has fewest, and no identity gets them all. Each query may need as much
 * memory as a statement may, so only one at a time gets more than a small share of that, and the others wait for it.
 */
final class QueryThreads implements AutoCloseable {
    private static final int THREADS = 16;
    private static final int THREADS_PER_CALLER = 12;

    /** The small queries together then take half of what one large query may. */
    private static final int SMALL_SHARE = 2 * THREADS;

    private static final long IDLE_SECONDS = 10;
    private static final long STOP_CHECK_MILLIS = 20;

    private record Job(String caller, Context context, Runnable work) {}

    private final ExecutorService threads = new ThreadPoolExecutor(
            0, Integer.MAX_VALUE, IDLE_SECONDS, TimeUnit.SECONDS, new SynchronousQueue<>(), task -> {
                Thread thread = new Thread(task, "quorate-sql-query");
                thread.setDaemon(true);
                return thread;
            });

    private final List<Job> waiting = new ArrayList<>();
    private final Map<String, Integer> running = new HashMap<>();
    private int allRunning;

    /** The queries that need much memory, in the order in which they came to need it. The first may have it. */
    private final Deque<Job> large = new ArrayDeque<>();

    synchronized void submit(String caller, Context context, Runnable work) {
        Job job = new Job(caller, context, work);
        context.memory().beforeExceeding(SMALL_SHARE, () -> awaitMemory(job));
        waiting.add(job);
        startNext();
    }

    /** Takes back the work with this context, unless it has started. */
    synchronized boolean withdraw(Context context) {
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
        large.remove(job);
        notifyAll();
        startNext();
    }

    private synchronized void awaitMemory(Job job) {
        large.add(job);
        try {
            while (!job.equals(large.peek())) {
                job.context().spend(0);
                wait(STOP_CHECK_MILLIS);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new Unfinished();
        }
    }
}
