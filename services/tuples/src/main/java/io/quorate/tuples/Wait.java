package io.quorate.tuples;

import io.quorate.UnavailableException;
import io.quorate.WaitEndedException;
import io.quorate.upkeep.Upkeep;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;

/** A read, take or loan that is parked on the replicas. Thread-safe. */
public final class Wait<T> {
    private final Upkeep upkeep;
    private final Search<T> search;

    /** It completes on the library's thread, so the application gets only copies. */
    private final CompletableFuture<T> result = new CompletableFuture<>();

    /** How many of those copies may still get the result, or have got it. Negative once a loan has gone back. */
    private final AtomicInteger takers = new AtomicInteger();

    /** Guarded by this object, so that no repetition of the search is sent after its cancellation. */
    private boolean cancelled;

    Wait(Upkeep upkeep, Search<T> search) {
        this.upkeep = upkeep;
        this.search = search;
        follow(search.submit(upkeep.client()));
    }

    /**
     * The result, which is empty or false if the wait timed out or was cancelled. Cancelling this future, or completing
     * it as {@code orTimeout} does, cancels the wait, and gives back a loan that no other future from here gets. A taken tuple that came first is in the next future from here.
     */
    public CompletableFuture<T> result() {
        if (takers.incrementAndGet() < 0) {
            return CompletableFuture.completedFuture(search.nothing());
        }
        Copy copy = new Copy();
        upkeep.handOver(result, (value, failure) -> {
            boolean taken =
                    !copy.ending && (failure == null ? copy.complete(value) : copy.completeExceptionally(failure));
            if (!taken && failure == null) {
                Search.loanIn(value).ifPresent(this::giveBackIfLast);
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
            var unused = upkeep.urgently(search::cancel).whenComplete((answer, failure) -> {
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
            follow(upkeep.again(search::submitAgain));
        }
        return wanted;
    }

    /** However it ends, the wait is cancelled first, since the actions that are chained to it may block. */
    private final class Copy extends CompletableFuture<T> {
        /** So that the answer to the cancellation does not complete it first. */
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
