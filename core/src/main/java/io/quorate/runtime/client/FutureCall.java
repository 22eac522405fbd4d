package io.quorate.runtime.client;

import static java.util.Objects.requireNonNull;

import io.quorate.QuorateException;
import io.quorate.protocol.batch.RequestKind;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A call whose outcome goes to a future. The event loop only records the outcome. The future completes when
 * {@link FutureCompleter} has the call run, so that the application's chained actions never run on the event loop.
 */
final class FutureCall extends QueuedCall implements Runnable {
    final CompletableFuture<byte[]> future = new CompletableFuture<>();
    private final FutureCompleter completer;
    private byte @Nullable [] result;
    private @Nullable QuorateException failure;

    FutureCall(
            RequestKind operation,
            byte[] payload,
            long deadlineMillis,
            InFlightLimit limit,
            FutureCompleter completer) {
        super(operation, payload, deadlineMillis, limit);
        this.completer = completer;
    }

    @Override
    protected boolean isCancelled() {
        return future.isDone();
    }

    @Override
    protected void succeed(byte[] given) {
        result = given;
        completer.add(this);
    }

    @Override
    protected void fail(QuorateException given) {
        failure = completer.explain(given);
        completer.add(this);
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
