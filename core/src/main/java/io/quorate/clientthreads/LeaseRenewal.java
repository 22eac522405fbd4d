package io.quorate.clientthreads;

import io.quorate.Client;
import io.quorate.RefusedException;
import io.quorate.SessionExpiredException;
import io.quorate.UnavailableException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Keeps alive something that the replicas grant for a limited time, such as a lease, a lock or a borrowed tuple. It
 * renews it in the background, reports how long it is sure to last, and releases it at the end.
 *
 * <p>The remaining time is counted from when the last successful renewal was sent. The replicas count from a later
 * moment, so the client regards the lease as lost before they give it to anybody else. Thread-safe.
 */
public final class LeaseRenewal {
    private static final int RENEWALS_IN_A_LIFE = 3;
    private static final long RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(50);
    private static final long SHORTEST_CALL_NANOS = TimeUnit.MILLISECONDS.toNanos(1);
    private static final long LONGEST_CALL_NANOS = TimeUnit.MINUTES.toNanos(1);

    /** Starts a call to the replicas, and must not block. */
    public interface Call {
        CompletableFuture<?> start(Client client);
    }

    private final BackgroundCalls background;
    private final long lifeNanos;
    private final Call release;

    /** When the last successful renewal, or else the original request, was sent. */
    private volatile long confirmedNanos;

    private volatile boolean over;

    /** Completes when no further attempt to release it will be made. */
    private final CompletableFuture<Void> settled = new CompletableFuture<>();

    // These are guarded by this object, under whose lock no call starts and no future completes.
    private final List<CompletableFuture<Void>> listeners = new ArrayList<>();
    private @Nullable Future<?> nextRenewal;
    private @Nullable Future<?> expiry;
    private @Nullable CompletableFuture<Void> released;

    /**
     * Starts counting the lease's lifetime. Nothing is renewed until {@link #keep} is called.
     *
     * @param askedNanos the {@link System#nanoTime} at which the lease was requested
     * @param release the call that releases it, which must be safe to repeat
     */
    public LeaseRenewal(BackgroundCalls background, long askedNanos, Duration life, Call release) {
        this.confirmedNanos = askedNanos;
        this.background = background;
        this.lifeNanos = Math.min(TimeUnit.NANOSECONDS.convert(life), Long.MAX_VALUE / 4);
        this.release = release;
    }

    /**
     * Arranges for the lease to be released when the client closes. Returns false if it has ended, or the client is
     * already closing.
     */
    public synchronized boolean releaseWithClient() {
        return !over && background.threads().hold(this);
    }

    /**
     * Renews the lease three times in each lifetime, until it ends.
     *
     * @param renew makes the call, and then calls {@link #confirm} if it succeeded or {@link #end} if the lease is
     *     lost
     */
    public void keep(Call renew) {
        scheduleRenewal(renew);
        endIfUnconfirmed();
    }

    /** A renewal that was sent at this moment of {@link System#nanoTime} has succeeded. */
    public synchronized void confirm(long sentNanos) {
        if (sentNanos - confirmedNanos > 0) {
            confirmedNanos = sentNanos;
        }
    }

    /** How long the lease is sure to last, by this machine's clock. It is zero once the lease has ended. */
    public Duration remaining() {
        return Duration.ofNanos(over ? 0 : Math.max(0, remainingNanos()));
    }

    /**
     * Whether half of the lifetime may have passed, so that the lease should be renewed before it is handed to a
     * caller.
     */
    public boolean isHalfOver() {
        return remainingNanos() < lifeNanos / 2;
    }

    /**
     * Returns a future that completes when the lease ends. Each caller gets its own, so that an action which blocks on
     * one does not delay the others.
     */
    public synchronized CompletableFuture<Void> ended() {
        CompletableFuture<Void> listener = new CompletableFuture<>();
        if (over) {
            listener.complete(null);
        } else {
            listeners.add(listener);
        }
        return listener;
    }

    /** Marks the lease as lost or used up, without releasing it. Any thread may call this. */
    public void end() {
        stop().forEach(listener -> background.runForApplication(() -> listener.complete(null)));
    }

    /**
     * Like {@link #end}, but completes the futures before it returns. Only a thread of the application may call this,
     * since chained actions then run on it.
     */
    public void endOnThisThread() {
        stop().forEach(listener -> listener.complete(null));
    }

    /**
     * Ends and releases the lease, and waits for the first attempt to release it. Only a thread of the application may
     * call this. It never throws.
     */
    public void close() {
        CompletableFuture<Void> attempt = release();
        endOnThisThread();
        try {
            UninterruptibleWaits.await(attempt);
        } catch (UnavailableException interrupted) {
            // The attempt goes on without this thread.
        }
    }

    /**
     * Ends and releases the lease without waiting. The future completes after the first attempt to release it, even if
     * that failed.
     */
    public CompletableFuture<Void> abandon() {
        CompletableFuture<Void> attempt = release();
        end();
        return attempt;
    }

    /** Like {@link #abandon}, but the future completes only when no further attempt will be made. */
    CompletableFuture<Void> abandonForGood() {
        var unused = abandon();
        return settled;
    }

    private synchronized List<CompletableFuture<Void>> stop() {
        over = true;
        cancel(expiry);
        if (!needsRenewal()) {
            cancel(nextRenewal);
        }
        if (released == null) {
            background.threads().forget(this);
        }
        List<CompletableFuture<Void>> waiting = List.copyOf(listeners);
        listeners.clear();
        return waiting;
    }

    private CompletableFuture<Void> release() {
        CompletableFuture<Void> first = new CompletableFuture<>();
        synchronized (this) {
            if (released != null) {
                return released;
            }
            released = first;
            over = true;
        }
        // The client's closing then waits for it too.
        var unused = background.threads().hold(this);
        tryToRelease(first, System.nanoTime() + lifeNanos);
        return first;
    }

    /**
     * Sends the release. While the cluster is unavailable it is repeated, until the lease would have expired anyway.
     */
    private void tryToRelease(CompletableFuture<Void> first, long endNanos) {
        var unused = background
                .startCleanUp(client -> release.start(client).thenRun(() -> {}))
                .whenComplete((result, failure) -> {
                    if (isOutage(causeOf(failure)) && endNanos - System.nanoTime() > 0) {
                        var unusedTimer =
                                background.threads().schedule(() -> tryToRelease(first, endNanos), RETRY_NANOS);
                    } else {
                        background.threads().forget(this);
                        settled.complete(null);
                    }
                    first.complete(null);
                    synchronized (this) {
                        cancel(nextRenewal);
                    }
                });
    }

    /**
     * Renewals continue until the release has been attempted. It is queued behind the calls made before it, and those
     * still rely on the lease.
     */
    private synchronized boolean needsRenewal() {
        return !over || (released != null && !released.isDone());
    }

    private static void cancel(@Nullable Future<?> timer) {
        if (timer != null) {
            timer.cancel(false);
        }
    }

    private synchronized void scheduleRenewal(Call renew) {
        if (needsRenewal() && remainingNanos() > 0) {
            long untilDueNanos = lifeNanos / RENEWALS_IN_A_LIFE - (System.nanoTime() - confirmedNanos);
            nextRenewal = background
                    .threads()
                    .schedule(
                            () -> renew(renew),
                            untilDueNanos > 0 ? untilDueNanos : Math.min(RETRY_NANOS, lifeNanos / 20));
        }
    }

    private void renew(Call renew) {
        Duration timeout =
                Duration.ofNanos(Math.max(SHORTEST_CALL_NANOS, Math.min(remainingNanos(), LONGEST_CALL_NANOS)));
        var unused = background
                .startRenewal(client -> renew.start(client.withTimeout(timeout)).thenRun(() -> {}))
                .whenComplete((result, failure) -> {
                    Throwable cause = causeOf(failure);
                    if (cause == null || isOutage(cause) || cause instanceof RefusedException) {
                        scheduleRenewal(renew);
                    } else {
                        end();
                    }
                });
    }

    private void endIfUnconfirmed() {
        synchronized (this) {
            if (!over && remainingNanos() > 0) {
                expiry = background.threads().schedule(this::endIfUnconfirmed, remainingNanos());
                return;
            }
        }
        end();
    }

    private long remainingNanos() {
        return lifeNanos - (System.nanoTime() - confirmedNanos);
    }

    private static @Nullable Throwable causeOf(@Nullable Throwable failure) {
        return failure instanceof CompletionException ? failure.getCause() : failure;
    }

    private static boolean isOutage(@Nullable Throwable cause) {
        return cause instanceof UnavailableException || cause instanceof SessionExpiredException;
    }
}
