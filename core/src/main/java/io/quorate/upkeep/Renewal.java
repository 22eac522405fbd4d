package io.quorate.upkeep;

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
 * The client's side of something that the replicas keep for a time, such as a lease or a loan. It renews that on the
 * library's thread, knows for how long it is sure to last, and releases it. Thread-safe.
 */
public final class Renewal {
    private static final int RENEWALS_IN_A_LIFE = 3;
    private static final long RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(50);
    private static final long SHORTEST_CALL_NANOS = TimeUnit.MILLISECONDS.toNanos(1);
    private static final long LONGEST_CALL_NANOS = TimeUnit.MINUTES.toNanos(1);

    /** Starts a call to the replicas, and must not block. */
    public interface Call {
        CompletableFuture<?> start(Client client);
    }

    private final Upkeep upkeep;
    private final long lifeNanos;
    private final Call release;

    /** When the last renewal that succeeded was sent. The replicas count from a later moment. */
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
     * @param askedNanos when it was asked for, by {@link System#nanoTime}, from which its life is counted
     * @param release must be harmless to repeat
     */
    public Renewal(Upkeep upkeep, long askedNanos, Duration life, Call release) {
        this.confirmedNanos = askedNanos;
        this.upkeep = upkeep;
        this.lifeNanos = Math.min(TimeUnit.NANOSECONDS.convert(life), Long.MAX_VALUE / 4);
        this.release = release;
    }

    /** Has the client's closing release it. False if it is over, or the client is closed already. */
    public synchronized boolean releaseWithClient() {
        return !over && upkeep.threads().hold(this);
    }

    /**
     * Renews it three times in each life, until it is over.
     *
     * @param renew calls {@link #confirm} or {@link #end}, unless it has learnt nothing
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

    /** For how long it is sure to last by this machine's clock; zero once it is over. */
    public Duration remaining() {
        return Duration.ofNanos(over ? 0 : Math.max(0, remainingNanos()));
    }

    /** Whether so much of its life may be gone that it should be renewed before a caller gets it. */
    public boolean isHalfOver() {
        return remainingNanos() < lifeNanos / 2;
    }

    /** A future of its own for each caller, so that an action which blocks on one holds up no other. */
    public synchronized CompletableFuture<Void> ended() {
        CompletableFuture<Void> listener = new CompletableFuture<>();
        if (over) {
            listener.complete(null);
        } else {
            listeners.add(listener);
        }
        return listener;
    }

    /** It is lost or used up. For any thread. */
    public void end() {
        stop().forEach(listener -> upkeep.runForApplication(() -> listener.complete(null)));
    }

    /** As {@link #end}, on a thread of the application's, which completes the futures before it goes on. */
    public void endOnThisThread() {
        stop().forEach(listener -> listener.complete(null));
    }

    /** Ends and releases it, on a thread of the application's, and waits for the first attempt. It never throws. */
    public void close() {
        CompletableFuture<Void> attempt = release();
        endOnThisThread();
        try {
            Waiting.await(attempt);
        } catch (UnavailableException interrupted) {
            // The attempt goes on without this thread.
        }
    }

    /** Ends and releases it without waiting. The future completes with the first attempt, whatever came of that. */
    public CompletableFuture<Void> abandon() {
        CompletableFuture<Void> attempt = release();
        end();
        return attempt;
    }

    /** As {@link #abandon}, but the future completes only with the last attempt. */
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
            upkeep.threads().forget(this);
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
        var unused = upkeep.threads().hold(this);
        tryToRelease(first, System.nanoTime() + lifeNanos);
        return first;
    }

    /** Through an outage it is tried again, until the replicas will have let it expire. */
    private void tryToRelease(CompletableFuture<Void> first, long endNanos) {
        var unused = upkeep.urgently(client -> release.start(client).thenRun(() -> {}))
                .whenComplete((result, failure) -> {
                    if (isOutage(causeOf(failure)) && endNanos - System.nanoTime() > 0) {
                        var unusedTimer = upkeep.threads().schedule(() -> tryToRelease(first, endNanos), RETRY_NANOS);
                    } else {
                        upkeep.threads().forget(this);
                        settled.complete(null);
                    }
                    first.complete(null);
                    synchronized (this) {
                        cancel(nextRenewal);
                    }
                });
    }

    /** A release waits behind the calls that were made before it, which must stay guarded for that long. */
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
            nextRenewal = upkeep.threads()
                    .schedule(
                            () -> renew(renew),
                            untilDueNanos > 0 ? untilDueNanos : Math.min(RETRY_NANOS, lifeNanos / 20));
        }
    }

    private void renew(Call renew) {
        Duration timeout =
                Duration.ofNanos(Math.max(SHORTEST_CALL_NANOS, Math.min(remainingNanos(), LONGEST_CALL_NANOS)));
        var unused = upkeep.ahead(
                        client -> renew.start(client.withTimeout(timeout)).thenRun(() -> {}))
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
                expiry = upkeep.threads().schedule(this::endIfUnconfirmed, remainingNanos());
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
