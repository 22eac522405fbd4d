package io.quorate.tuples;

import io.quorate.UnavailableException;
import io.quorate.WaitEndedException;
import io.quorate.upkeep.Upkeep;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** A read, take or loan that is parked on the replicas. Thread-safe. */
public final class Wait<T> {
    private final Upkeep upkeep;
    private final Search<T> search;

    /** It completes on the library's thread, so the application gets only copies. */
    private final CompletableFuture<T> result = new CompletableFuture<>();

    /** Guarded by this object, so that no repetition of the search is sent after its cancellation. */
    private boolean cancelled;

    Wait(Upkeep upkeep, Search<T> search) {
        this.upkeep = upkeep;
        this.search = search;
        follow(search.submit(upkeep.client()));
    }

    /**
     * The result, which is empty or false if the wait timed out or was cancelled. Cancelling this future cancels the
     * wait, and gives back a loan that came first. A taken tuple that came first is in the next future from here.
     */
    public CompletableFuture<T> result() {
        CompletableFuture<T> copy = upkeep.handOver(result);
        var unused = copy.whenComplete((value, failure) -> {
            if (copy.isCancelled()) {
                cancel();
                var unusedReturn = result.thenAccept(Wait::giveBack);
            }
        });
        return copy;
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
        var unused = call.whenComplete((answer, failure) -> {
            try {
                if (failure == null) {
                    result.complete(search.resultOf(new Outcome(answer)));
                } else if (!(failure instanceof WaitEndedException)) {
                    result.completeExceptionally(failure);
                } else if (!askAgain()) {
                    result.complete(search.nothing());
                }
            } catch (RuntimeException e) {
                result.completeExceptionally(e);
            }
        });
    }

    private synchronized boolean askAgain() {
        boolean wanted = !cancelled && search.leftMillis() > 0;
        if (wanted) {
            follow(upkeep.urgently(search::submitAgain));
        }
        return wanted;
    }

    private static void giveBack(Object unwanted) {
        if (unwanted instanceof Optional<?> found && found.orElse(null) instanceof Loan loan) {
            loan.abandon();
        }
    }
}
