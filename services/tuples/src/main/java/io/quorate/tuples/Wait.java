package io.quorate.tuples;

import io.quorate.UnavailableException;
import io.quorate.WaitEndedException;
import io.quorate.clientthreads.BackgroundCalls;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;

/** A read, take or loan that has been submitted, and is waiting on the replicas for a match. Thread-safe. */
public final class Wait<T> {
    private final BackgroundCalls background;
    private final BlockingSearch<T> search;

    /**
     * This completes on one of the library's threads, which the application must not block. So {@link #result()} hands
     * out copies.
     */
    private final CompletableFuture<T> result = new CompletableFuture<>();

    /**
     * How many copies have received the result or still may. When the last has been cancelled, a loan is given back and
     * this becomes negative.
     */
    private final AtomicInteger takers = new AtomicInteger();

    /** Guarded by this object, so that no repetition of the search is sent after its cancellation. */
    private boolean cancelled;

    Wait(BackgroundCalls background, BlockingSearch<T> search) {
        this.background = background;
        this.search = search;
        follow(search.submit(background.client()));
    }

    /**
     * Returns a new future for the result, which is empty or false if the wait timed out or was cancelled.
     *
     * <p>Cancelling the future, or completing it as {@code orTimeout} does, cancels the wait. If a loan had already
     * been granted, it is given back unless another future from this method receives it. If a tuple had already been
     * taken, it is not lost: call this method again to get it.
     */
    public CompletableFuture<T> result() {
        if (takers.incrementAndGet() < 0) {
            return CompletableFuture.completedFuture(search.nothing());
        }
        Copy copy = new Copy();
        background.handOver(result, (value, failure) -> {
            boolean taken =
                    !copy.ending && (failure == null ? copy.complete(value) : copy.completeExceptionally(failure));
            if (!taken && failure == null) {
                BlockingSearch.loanIn(value).ifPresent(this::giveBackIfLast);
            }
        });
        return copy;
    }

    private void giveBackIfLast(Loan loan) {
        if (takers.updateAndGet(count -> count == 1 ? Integer.MIN_VALUE : count - 1) < 0) {
            loan.abandon();
        }
    }

    /** Asks the replicas to end the wait. If they served it first, the result holds its tuple, which is the caller's. */
    public synchronized void cancel() {
        cancelled = true;
        if (!result.isDone()) {
            var unused = background.startCleanUp(search::cancel).whenComplete((answer, failure) -> {
                if (failure instanceof UnavailableException) {
                    cancel();
                }
            });
        }
    }

    private void follow(CompletableFuture<byte[]> call) {
        var unused = call.thenCompose(this::deliver).whenComplete((delivered, failure) -> {
            Throwable cause = failure == null ? null : failure.getCause();
            if (cause != null && !(cause instanceof WaitEndedException)) {
                result.completeExceptionally(cause);
            } else if (!result.isDone() && !askAgain()) {
                result.complete(search.nothing());
            }
        });
    }

    private CompletableFuture<Boolean> deliver(byte[] answer) {
        T found = search.resultOf(new Outcome(answer));
        return search.confirm(found).thenApply(holds -> holds && result.complete(found));
    }

    private synchronized boolean askAgain() {
        boolean wanted = !cancelled && search.leftMillis() > 0;
        if (wanted) {
            follow(background.startRepetition(search::submitAgain));
        }
        return wanted;
    }

    /**
     * A future that is given to the application. However it is completed, it cancels the wait first, because the
     * actions chained to it may block.
     */
    private final class Copy extends CompletableFuture<T> {
        /**
         * Set before the wait is cancelled, so that the reply to the cancellation does not complete this future first.
         */
        volatile boolean ending;

        private void endWait() {
            ending = true;
            Wait.this.cancel();
        }

        @Override
        public boolean cancel(boolean mayInterrupt) {
            endWait();
            return super.cancel(mayInterrupt);
        }

        @Override
        public boolean complete(T value) {
            endWait();
            return super.complete(value);
        }

        @Override
        public boolean completeExceptionally(Throwable failure) {
            endWait();
            return super.completeExceptionally(failure);
        }
    }
}
