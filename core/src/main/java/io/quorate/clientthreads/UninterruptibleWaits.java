package io.quorate.clientthreads;

import io.quorate.UnavailableException;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Waits that an interrupt does not end at once, for use where giving up would lose a result or leave a client half
 * closed. Each of them leaves the thread's interrupt flag set if the thread was interrupted.
 */
public final class UninterruptibleWaits {
    /** How long an interrupted or closing thread still waits. A working cluster answers well within it. */
    public static final long BRIEF_NANOS = TimeUnit.SECONDS.toNanos(2);

    private UninterruptibleWaits() {}

    /**
     * Returns a call's result, or throws its failure. After an interrupt it waits at most {@link #BRIEF_NANOS} longer,
     * and does not cancel the call.
     *
     * @throws UnavailableException if the call has not ended by then
     */
    public static <T> T await(CompletableFuture<T> call) {
        try {
            try {
                return call.get();
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                if (!awaitBriefly(call)) {
                    throw outcomeUnknown();
                }
                return call.join();
            }
        } catch (ExecutionException | CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : new CompletionException(e.getCause());
        }
    }

    /**
     * The failure of a command whose caller was interrupted, and whose outcome did not arrive during the brief wait
     * that followed.
     */
    public static UnavailableException outcomeUnknown() {
        return new UnavailableException(
                "The caller was interrupted, and too few replicas answer to tell the outcome; the request may have run, or may still.",
                true);
    }

    /** Waits at most {@link #BRIEF_NANOS}, and returns whether the future is done. */
    public static boolean awaitBriefly(Future<?> future) {
        return awaitFor(future, BRIEF_NANOS);
    }

    /** Waits at most this long, and returns whether the future is done. */
    public static boolean awaitFor(Future<?> future, long mostNanos) {
        return uninterruptibly(System.nanoTime() + mostNanos, future::isDone, nanos -> {
            try {
                var unused = future.get(nanos, TimeUnit.NANOSECONDS);
            } catch (ExecutionException | CancellationException | TimeoutException e) {
                // Only whether it is done matters here.
            }
        });
    }

    /** Waits for another thread to end, until this moment of {@link System#nanoTime}. */
    public static void join(@Nullable Thread thread, long endNanos) {
        if (thread != null && thread != Thread.currentThread()) {
            var unused = uninterruptibly(
                    endNanos, () -> !thread.isAlive(), nanos -> TimeUnit.NANOSECONDS.timedJoin(thread, nanos));
        }
    }

    private interface TimedWait {
        void await(long nanos) throws InterruptedException;
    }

    private static boolean uninterruptibly(long endNanos, BooleanSupplier isOver, TimedWait wait) {
        boolean interrupted = false;
        while (!isOver.getAsBoolean() && endNanos - System.nanoTime() > 0) {
            try {
                wait.await(endNanos - System.nanoTime());
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
        return isOver.getAsBoolean();
    }
}
