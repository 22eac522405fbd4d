package io.quorate.tuples;

import io.quorate.Client;
import io.quorate.RefusedException;
import io.quorate.UnavailableException;
import io.quorate.WaitEndedException;
import io.quorate.tuples.wire.Answer;
import io.quorate.tuples.wire.Limits;
import io.quorate.tuples.wire.Op;
import io.quorate.tuples.wire.Request;
import io.quorate.upkeep.Waiting;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import java.util.function.Function;

/**
 * A read, take or loan that may wait, as it is sent to the replicas. They end the wait of a client that they have not
 * heard for some seconds, and give it nothing. If that client was only cut off, it asks again for the rest of its time.
 */
final class Search<T> {
    /** So that the replicas' timer ends a wait before even a short timeout of the client's does. */
    private static final long GRACE_MILLIS = 2000;

    private static final int MOST_LATE_LOANS = 5;

    private final AtomicInteger lateLoans = new AtomicInteger();
    private final long key = ThreadLocalRandom.current().nextLong();
    private final long startNanos = System.nanoTime();
    private final String space;
    private final Op op;
    private final long timeoutMillis;
    private final BiFunction<Outcome, Long, T> result;

    /** When the search was last sent. */
    private volatile long askedNanos;

    Search(String space, Op op, Duration timeout, Function<Outcome, T> result) {
        this(space, op, timeout, (outcome, sentNanos) -> result.apply(outcome));
    }

    /** @param result also gets the moment of {@link System#nanoTime} at which the search was sent */
    Search(String space, Op op, Duration timeout, BiFunction<Outcome, Long, T> result) {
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
                T found = resultOf(outcome);
                if (awaitConfirmation(found)) {
                    return found;
                }
            } catch (WaitEndedException e) {
                // It asks again, as it does for a loan that has run out on its way.
            } catch (RefusedException e) {
                requireNoInterrupt();
                throw e;
            }
            requireNoInterrupt();
            if (leftMillis() == 0) {
                return nothing();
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
        return result.apply(outcome, askedNanos);
    }

    /** False for a loan that has run out on its way. */
    CompletableFuture<Boolean> confirm(T found) {
        return loanIn(found)
                .map(Loan::confirm)
                .orElse(CompletableFuture.completedFuture(true))
                .thenApply(holds -> {
                    if (!holds && lateLoans.incrementAndGet() == MOST_LATE_LOANS) {
                        throw new RefusedException("The loan ran out " + MOST_LATE_LOANS
                                + " times before it reached this client. Ask for a longer lease.");
                    }
                    return holds;
                });
    }

    static Optional<Loan> loanIn(Object found) {
        return found instanceof Optional<?> any
                ? any.filter(Loan.class::isInstance).map(Loan.class::cast)
                : Optional.empty();
    }

    T nothing() {
        return resultOf(new Outcome(Answer.NO.toBytes()));
    }

    private boolean awaitConfirmation(T found) {
        try {
            return Waiting.await(confirm(found));
        } catch (UnavailableException e) {
            // After an interrupt the extension goes on, and may still succeed.
            loanIn(found).ifPresent(Loan::abandon);
            throw e;
        }
    }

    private byte[] request(long millis) {
        askedNanos = System.nanoTime();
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
