package io.quorate.transport.socket;

import io.netty.channel.EventLoop;
import io.netty.channel.SingleThreadIoEventLoop;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.quorate.clientthreads.UninterruptibleWaits;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * An event loop: one thread that serves sockets, tasks and timers. It is not part of a Netty group, because shutting a
 * group down starts a global thread that keeps the JVM alive for another second.
 */
public final class IoLoop implements Executor, AutoCloseable {
    private final EventLoop events;
    private volatile @Nullable Thread thread;

    public IoLoop(NetworkPlatform platform, String name, boolean daemon) {
        ThreadFactory threads = new DefaultThreadFactory(name, daemon);
        ThreadFactory remembering = task -> {
            Thread started = threads.newThread(task);
            thread = started;
            return started;
        };
        events = new SingleThreadIoEventLoop(null, remembering, platform.ioHandlers());
    }

    /**
     * Waits at most this long for a thread to end. An interrupt does not end the wait, so that closing always
     * completes, and is restored afterwards.
     */
    public static void join(@Nullable Thread thread, long millis) {
        UninterruptibleWaits.join(thread, System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(millis));
    }

    /** The monotonic clock by which the transport times pauses and rates. */
    public static long nowMillis() {
        return Math.floorDiv(System.nanoTime(), 1_000_000);
    }

    /** Runs the task later, never inline, and not at all once the loop has closed. */
    @Override
    public void execute(Runnable task) {
        var unused = offer(task);
    }

    /**
     * Runs the task once after this delay, unless the loop has closed by then. Only the loop's own thread may call
     * this.
     */
    public void after(long nanos, Runnable task) {
        if (!events.isShuttingDown()) {
            var unused = events.schedule(task, nanos, TimeUnit.NANOSECONDS);
        }
    }

    /** Repeats the task until the loop closes. */
    public void every(long millis, Runnable task) {
        var unused = events.scheduleWithFixedDelay(task, millis, millis, TimeUnit.MILLISECONDS);
    }

    public boolean offer(Runnable task) {
        try {
            events.execute(task);
            return true;
        } catch (RejectedExecutionException closed) {
            return false;
        }
    }

    public boolean isCurrent() {
        return events.inEventLoop();
    }

    public EventLoop events() {
        return events;
    }

    /** Runs the tasks that are queued, closes the loop's sockets and waits for its thread. */
    @Override
    public void close() {
        // Netty closes the sockets only if it notices the shutdown between two iterations, so the shutdown is requested
        // from a task on the loop.
        execute(() -> {
            var unused = events.shutdownGracefully(0, 5, TimeUnit.SECONDS);
        });
        join(thread, 30_000);
    }
}
