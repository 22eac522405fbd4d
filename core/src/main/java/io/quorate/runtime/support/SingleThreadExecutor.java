package io.quorate.runtime.support;

import io.quorate.transport.socket.IoLoop;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Runs tasks in order on one thread, which starts with the first task. The queue has no bound, so whoever submits tasks
 * must limit them.
 */
public final class SingleThreadExecutor implements Executor {
    private final ThreadPoolExecutor executor;
    private volatile @Nullable Thread thread;

    public SingleThreadExecutor(String name, boolean daemon, Consumer<Throwable> onFailure) {
        executor = new ThreadPoolExecutor(
                1,
                1,
                0,
                TimeUnit.SECONDS,
                new LinkedBlockingQueue<>(),
                task -> {
                    Thread started = new Thread(task, name);
                    started.setDaemon(daemon);
                    started.setUncaughtExceptionHandler((where, failure) -> onFailure.accept(failure));
                    thread = started;
                    return started;
                },
                new ThreadPoolExecutor.DiscardPolicy());
    }

    /** Queues a task, or drops it if the executor has been closed. */
    @Override
    public void execute(Runnable task) {
        executor.execute(task);
    }

    public boolean isCurrent() {
        return Thread.currentThread() == thread;
    }

    /**
     * Accepts no more tasks, and waits this long for the queued ones to finish. The thread is never interrupted,
     * because that would close any file channel that it is using.
     */
    public void close(long waitMillis) {
        executor.shutdown();
        IoLoop.join(thread, waitMillis);
    }
}
