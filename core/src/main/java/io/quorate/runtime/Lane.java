package io.quorate.runtime;

import io.quorate.transport.Loop;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A thread that runs tasks in order, started by the first. Whoever queues them bounds them. */
final class Lane implements Executor {
    private final ThreadPoolExecutor executor;
    private volatile @Nullable Thread thread;

    Lane(String name, boolean daemon, Consumer<Throwable> onFailure) {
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

    /** Does nothing once the lane is closed. */
    @Override
    public void execute(Runnable task) {
        executor.execute(task);
    }

    boolean isCurrent() {
        return Thread.currentThread() == thread;
    }

    /** Lets the queued tasks run. The thread is never interrupted, which would close any file that it is using. */
    void close(long waitMillis) {
        executor.shutdown();
        Loop.join(thread, waitMillis);
    }
}
