package io.quorate.kv;

import io.quorate.Client;
import io.quorate.ServiceException;
import io.quorate.SessionExpiredException;
import io.quorate.UnavailableException;
import io.quorate.WaitEndedException;
import io.quorate.clientthreads.BackgroundCalls;
import io.quorate.kv.wire.KeySpan;
import io.quorate.kv.wire.KvLimits;
import io.quorate.kv.wire.KvRequest;
import io.quorate.kv.wire.WatchPosition;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The changes to a range, in order and each once. Every one is an ordered result that f+1 replicas confirm. A watch
 * outlasts leader changes, lost connections and sessions, and a cluster that is down: it asks again from where it was.
 *
 * <p>One thread at a time may read it, and any may close it. It fetches at most two pages ahead of its reader.
 */
public final class Watch implements AutoCloseable {
    /** The client's timeout for one request. It is longer than the replicas leave a watch parked. */
    private static final Duration REQUEST_TIMEOUT = Duration.ofMillis(2 * KvLimits.WATCH_MILLIS);

    private final BackgroundCalls background;
    private final KeySpan span;
    private final AdaptivePageSize size = new AdaptivePageSize();
    private final Queue<Entry> fetched = new ArrayDeque<>();
    private WatchPosition position;
    private volatile CompletableFuture<byte[]> asked;
    private volatile boolean closed;

    Watch(Client client, KeySpan span, long fromRevision) {
        this.background = BackgroundCalls.of(client);
        this.span = span;
        position = new WatchPosition(fromRevision, 0);
        asked = ask();
    }

    /**
     * Waits for the next change.
     *
     * @throws HistoryGoneException if the reader has fallen so far behind that changes were dropped. Read the range
     *     afresh, and watch from the revision after that.
     * @throws io.quorate.DeniedException if the identity may not read the range, or no longer
     * @throws io.quorate.RefusedException if the client is closed, or there are too many watches
     * @throws CancellationException if the watch is closed, before or during the wait
     */
    public Entry next() throws InterruptedException {
        return poll(WaitDeadline.NEVER).orElseThrow();
    }

    /** Waits for the next change, for a time at most. It fails as {@link #next} does. */
    public Optional<Entry> poll(Duration wait) throws InterruptedException {
        if (Thread.interrupted()) {
            throw new InterruptedException();
        }
        WaitDeadline deadline = new WaitDeadline(wait);
        while (!closed && fetched.isEmpty()) {
            try {
                fetched.addAll(KvRequestSender.decodeReply(
                        asked.get(deadline.remainingNanos(), TimeUnit.NANOSECONDS), reply -> {
                            size.grow();
                            position = WatchPosition.read(reply);
                            return Operation.entries(reply);
                        }));
            } catch (TimeoutException e) {
                return Optional.empty();
            } catch (ExecutionException e) {
                recoverFrom(e.getCause());
            }
            asked = ask();
        }
        if (closed) {
            // Another thread may have closed the watch just before the new request was sent, so cancel that request
            // too.
            close();
            throw new CancellationException("The watch is closed.");
        }
        return Optional.of(fetched.remove());
    }

    /**
     * Gives each change to an action, in place of reading them and with no thread of its own. The action gets one
     * change at a time, on the threads that complete the client's futures, and may block.
     *
     * @return completes when the watch is closed, or fails as {@link #next} or the action does. Cancelling it closes the
     *     watch.
     */
    public CompletableFuture<Void> forEach(Consumer<? super Entry> action) {
        CompletableFuture<Void> over = new CompletableFuture<>();
        var unused = over.whenComplete((none, failure) -> close());
        background.runForApplication(() -> deliver(action, over));
        return over;
    }

    /**
     * The revision through which every change has been given to the reader. It moves on past other keys' changes too, so
     * the next one is where to resume. A transaction's changes are complete once it has reached their revision.
     */
    public long revision() {
        return (fetched.isEmpty() ? position.revision() : fetched.element().revision()) - 1;
    }

    /** Stops watching. Closing twice is harmless. */
    @Override
    public void close() {
        closed = true;
        asked.cancel(false);
    }

    private void deliver(Consumer<? super Entry> action, CompletableFuture<Void> over) {
        try {
            for (Optional<Entry> change = poll(Duration.ZERO); change.isPresent(); change = poll(Duration.ZERO)) {
                action.accept(change.get());
            }
            var unused =
                    asked.whenCompleteAsync((reply, failure) -> deliver(action, over), background::runForApplication);
        } catch (InterruptedException e) {
            close();
            over.completeExceptionally(e);
        } catch (RuntimeException | Error e) {
            if (closed && e instanceof CancellationException) {
                over.complete(null);
            } else {
                close();
                over.completeExceptionally(e);
            }
        }
    }

    /**
     * Requests the next page of changes in the background. An ordinary call would fail, and so end the watch, if the
     * thread were interrupted or the client had too many calls in flight.
     */
    private CompletableFuture<byte[]> ask() {
        return background.startRepetition(
                client -> client.submit(new KvRequest.Watch(span, position, size.bytes()).encode(), REQUEST_TIMEOUT));
    }

    private void recoverFrom(@Nullable Throwable failure) {
        if (failure instanceof ServiceException tooLarge) {
            size.shrinkAfter(tooLarge);
        } else if (!(failure instanceof UnavailableException
                || failure instanceof SessionExpiredException
                || failure instanceof WaitEndedException)) {
            throw failure instanceof RuntimeException known ? known : new IllegalStateException(failure);
        }
    }
}
