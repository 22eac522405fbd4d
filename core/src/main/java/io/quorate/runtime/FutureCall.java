package io.quorate.runtime;

import static java.util.Objects.requireNonNull;

import io.quorate.QuorateException;
import io.quorate.chain.Operation;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A call whose outcome goes to a future. The event loop only records the outcome. The future completes when
 * {@link Completions} has the call run, so that the application's chained actions never run on the event loop.
 */
final class FutureCall extends QueuedCall implements Runnable {
    final CompletableFuture<byte[]> future = new CompletableFuture<>();
    private final Completions completions;
    private byte @Nullable [] result;
    private @Nullable QuorateException failure;

    FutureCall(Operation operation, byte[] payload, long deadlineMillis, Room room, Completions completions) {
        super(operation, payload, deadlineMillis, room);
        this.completions = completions;
    }

    @Override
    protected boolean isCancelled() {
        return future.isDone();
    }

    @Override
    protected void succeed(byte[] given) {
        result = given;
        completions.add(this);
    }

    @Override
    protected void fail(QuorateException given) {
        failure = completions.explain(given);
        completions.add(this);
    }

    @Override
    public void run() {
        if (failure == null) {
            future.complete(requireNonNull(result));
        } else {
            future.completeExceptionally(failure);
        }
    }
}
