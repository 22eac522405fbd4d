package io.quorate.tuples;

import io.quorate.Client;
import io.quorate.tuples.wire.Request;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.function.Predicate;

/** A read, take or loan that is parked on the replicas. Thread-safe. */
public final class Wait<T> {
    private final Client client;
    private final long key;
    private final CompletableFuture<T> result;

    Wait(Client client, long key, CompletableFuture<T> result) {
        this.client = client;
        this.key = key;
        this.result = result;
    }

    /**
     * The result, which is empty or false if the wait timed out or was cancelled. Cancelling this future does not end
     * the wait.
     */
    public CompletableFuture<T> result() {
        return result.copy();
    }

    /** Asks the replicas to end the wait. If they served it first, the result holds its tuple, which is the caller's. */
    public void cancel() {
        if (!result.isDone()) {
            // Should this fail, the wait ends at its timeout.
            var unused = client.submit(new Request.Cancel(key).toBytes());
        }
    }

    /**
     * Waits for the result. An interrupt cancels the wait; if a tuple came first, it is returned with the thread
     * interrupted, so that it is not lost.
     */
    T await(Predicate<T> isEmpty) throws InterruptedException {
        try {
            return result.get();
        } catch (ExecutionException e) {
            throw unwrapped(e);
        } catch (InterruptedException interrupt) {
            cancel();
            try {
                T late = result.join();
                if (isEmpty.test(late)) {
                    throw interrupt;
                }
                Thread.currentThread().interrupt();
                return late;
            } catch (CompletionException e) {
                Thread.currentThread().interrupt();
                throw unwrapped(e);
            }
        }
    }

    private static RuntimeException unwrapped(Exception e) {
        return e.getCause() instanceof RuntimeException cause ? cause : new CompletionException(e.getCause());
    }
}
