package io.quorate.transport;

import io.netty.channel.EventLoop;
import io.netty.channel.SingleThreadIoEventLoop;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.quorate.upkeep.Waiting;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * One thread that serves sockets, tasks and timers. It belongs to no Netty group, whose end would start a global
 * thread that keeps the JVM alive for another second.
 */
public final class Loop implements Executor, AutoCloseable {
    private final EventLoop events;
    private volatile @Nullable Thread thread;

    Loop(Platform platform, String name, boolean daemon) {
        ThreadFactory threads = new DefaultThreadFactory(name, daemon);
        ThreadFactory remembering = task -> {
            Thread started = threads.newThread(task);
            thread = started;
            return started;
        };
        events = new SingleThreadIoEventLoop(null, remembering, platform.ioHandlers());
    }

    /** Waits for a thread to end. An interruption is kept for later, so that closing always completes. */
    public static void join(@Nullable Thread thread, long millis) {
        Waiting.join(thread, System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(millis));
    }

    /** The monotonic clock by which the transport times pauses and rates. */
    static long nowMillis() {
        return Math.floorDiv(System.nanoTime(), 1_000_000);
    }

    /** Runs the task later, never inline, and not at all once the loop has closed. */
    @Override
    public void execute(Runnable task) {
        var unused = offer(task);
    }

    /** Runs the task once, unless the loop has closed by then. For the loop's own thread. */
    public void after(long nanos, Runnable task) {
        if (!events.isShuttingDown()) {
            var unused = events.schedule(task, nanos, TimeUnit.NANOSECONDS);
        }
    }

    /** Repeats the task until the loop closes. */
    public void every(long millis, Runnable task) {
        var unused = events.scheduleWithFixedDelay(task, millis, millis, TimeUnit.MILLISECONDS);
    }

    boolean offer(Runnable task) {
        try {
            events.execute(task);
            return true;
        } catch (RejectedExecutionException closed) {
            return false;
        }
    }

    boolean isCurrent() {
        return events.inEventLoop();
    }

    EventLoop events() {
        return events;
    }

    /** Runs the tasks that are queued, closes the loop's sockets and waits for its thread. */
    @Override
    public void close() {
        // Netty closes sockets only if it learns of the shutdown between two rounds, so it is told from inside one.
        execute(() -> {
            var unused = events.shutdownGracefully(0, 5, TimeUnit.SECONDS);
        });
        join(thread, 30_000);
    }
}
