package io.quorate.durability.files.log;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/**
 * The real threads of a log: one writes and syncs, and one prepares and recycles segments. Neither wakes while the log
 * is idle.
 */
public final class LogThreads implements LogExecutor {
    private static final long SOON_MILLIS = 5;

    private final List<Thread> threads = new CopyOnWriteArrayList<>();
    private final ScheduledThreadPoolExecutor writer;
    private final ScheduledThreadPoolExecutor housekeeper;

    public LogThreads(int replica) {
        writer = executor("quorate-" + replica + "-log");
        housekeeper = executor("quorate-" + replica + "-segments");
    }

    private ScheduledThreadPoolExecutor executor(String name) {
        ScheduledThreadPoolExecutor executor = new ScheduledThreadPoolExecutor(
                1,
                task -> {
                    Thread thread = new Thread(task, name);
                    thread.setDaemon(true);
                    threads.add(thread);
                    return thread;
                },
                new ThreadPoolExecutor.DiscardPolicy());
        executor.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
        return executor;
    }

    @Override
    public void now(Runnable task) {
        writer.execute(task);
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // The log's tasks report their own failures.
    public void soon(Runnable task) {
        writer.schedule(task, SOON_MILLIS, TimeUnit.MILLISECONDS);
    }

    @Override
    public void inBackground(Runnable task) {
        housekeeper.execute(task);
    }

    @Override
    public void close() {
        writer.shutdown();
        housekeeper.shutdown();
        try {
            for (Thread thread : threads) {
                if (!thread.equals(Thread.currentThread())) {
                    thread.join(TimeUnit.SECONDS.toMillis(5));
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
