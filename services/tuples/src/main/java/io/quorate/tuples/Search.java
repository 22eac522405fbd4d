package io.quorate.tuples;

import io.quorate.Client;
import io.quorate.RefusedException;
import io.quorate.WaitEndedException;
import io.quorate.tuples.wire.Answer;
import io.quorate.tuples.wire.Limits;
import io.quorate.tuples.wire.Op;
import io.quorate.tuples.wire.Request;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/**
 * A read, take or loan that may wait, as it is sent to the replicas. They end the wait of a client that they have not
 * heard for some seconds, and give it nothing. If that client was only cut off, it asks again for the rest of its time.
 */
final class Search<T> {
    /** So that the replicas' timer ends a wait before even a short timeout of the client's does. */
    private static final long GRACE_MILLIS = 2000;

    private final long key = ThreadLocalRandom.current().nextLong();
    private final long startNanos = System.nanoTime();
    private final String space;
    private final Op op;
    private final long timeoutMillis;
    private final Function<Outcome, T> result;

    Search(String space, Op op, Duration timeout, Function<Outcome, T> result) {
        this.space = space;
        this.op = op;
        this.timeoutMillis = Limits.millis(timeout);
        this.result = result;
    }

    /** If a tuple comes just before an interrupt it is returned, with the thread interrupted, so that it is not lost. */
    T await(Client client) throws InterruptedException {
        for (long leftMillis = timeoutMillis; ; leftMillis = leftMillis()) {
            try {
                Outcome outcome = new Outcome(client.invoke(request(leftMillis), patience(leftMillis)));
                if (!outcome.applied()) {
                    requireNoInterrupt();
                }
                return resultOf(outcome);
            } catch (WaitEndedException e) {
                requireNoInterrupt();
                if (leftMillis() == 0) {
                    return nothing();
                }
            } catch (RefusedException e) {
                requireNoInterrupt();
                throw e;
            }
        }
    }

    CompletableFuture<byte[]> submit(Client client) {
        return client.submit(request(timeoutMillis), patience(timeoutMillis));
    }

    CompletableFuture<byte[]> submitAgain(Client client) {
        long leftMillis = leftMillis();
        return client.submit(request(leftMillis), patience(leftMillis));
    }

    CompletableFuture<byte[]> cancel(Client client) {
        return client.submit(new Request.Cancel(key).toBytes());
    }

    long leftMillis() {
        return Math.max(0, timeoutMillis - TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - startNanos));
    }

    T resultOf(Outcome outcome) {
        return result.apply(outcome);
    }

    T nothing() {
        return resultOf(new Outcome(Answer.NO.toBytes()));
    }

    private byte[] request(long millis) {
        return new Request.Await(space, key, millis, op).toBytes();
    }

    private static Duration patience(long millis) {
        return Duration.ofMillis(millis + GRACE_MILLIS);
    }

    private static void requireNoInterrupt() throws InterruptedException {
        if (Thread.interrupted()) {
            throw new InterruptedException("The wait was interrupted, and took nothing.");
        }
    }
}
