package io.quorate.tuples;

import io.quorate.Client;
import io.quorate.RefusedException;
import io.quorate.UnavailableException;
import io.quorate.WaitEndedException;
import io.quorate.clientthreads.UninterruptibleWaits;
import io.quorate.tuples.wire.TupleLimits;
import io.quorate.tuples.wire.TupleOperation;
import io.quorate.tuples.wire.TupleReply;
import io.quorate.tuples.wire.TupleRequest;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import java.util.function.Function;

/**
 * The client's side of one read, take or loan that may wait for a match. It sends the request, and sends it again for
 * the rest of the timeout in two cases.
 *
 * <p>The replicas end the wait of a client that they have not heard from for some seconds, so that no tuple is given to
 * a dead client; one that was only cut off asks again. And a loan's lease may run out before the reply arrives, in
 * which case the caller must not be given it.
 */
final class BlockingSearch<T> {
    /** Added to the client's timeout, so that the replicas' timer ends the wait first and its outcome is known. */
    private static final long GRACE_MILLIS = 2000;

    /** After this many loans have expired on their way to the client, the lease is taken to be too short. */
    private static final int MOST_LATE_LOANS = 5;

    private final AtomicInteger lateLoans = new AtomicInteger();
    /** Identifies the wait within its session, so that it can be cancelled. */
    private final long key = ThreadLocalRandom.current().nextLong();

    private final long startNanos = System.nanoTime();
    private final String space;
    private final TupleOperation op;
    private final long timeoutMillis;
    private final BiFunction<Outcome, Long, T> result;

    /** When the search was last sent. */
    private volatile long askedNanos;

    BlockingSearch(String space, TupleOperation op, Duration timeout, Function<Outcome, T> result) {
        this(space, op, timeout, (outcome, sentNanos) -> result.apply(outcome));
    }

    /** @param result also gets the moment of {@link System#nanoTime} at which the search was sent */
    BlockingSearch(String space, TupleOperation op, Duration timeout, BiFunction<Outcome, Long, T> result) {
        this.space = space;
        this.op = op;
        this.timeoutMillis = TupleLimits.millis(timeout);
        this.result = result;
    }

    /** If a tuple comes just before an interrupt it is returned, with the thread interrupted, so that it is not lost. */
    T await(Client client) throws InterruptedException {
        for (long leftMillis = timeoutMillis; ; leftMillis = leftMillis()) {
            try {
                Outcome outcome = new Outcome(client.invoke(request(leftMillis), clientTimeout(leftMillis)));
                if (!outcome.applied()) {
                    requireNoInterrupt();
                }
                T found = resultOf(outcome);
                if (awaitConfirmation(found)) {
                    return found;
                }
            } catch (WaitEndedException e) {
                // The replicas ended the wait and took nothing, so ask again.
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
        return client.submit(request(timeoutMillis), clientTimeout(timeoutMillis));
    }

    CompletableFuture<byte[]> submitAgain(Client client) {
        long leftMillis = leftMillis();
        return client.submit(request(leftMillis), clientTimeout(leftMillis));
    }

    CompletableFuture<byte[]> cancel(Client client) {
        return client.submit(new TupleRequest.Cancel(key).toBytes());
    }

    long leftMillis() {
        return Math.max(0, timeoutMillis - TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - startNanos));
    }

    T resultOf(Outcome outcome) {
        return result.apply(outcome, askedNanos);
    }

    /**
     * Completes with false if the result is a loan that expired on its way here, and with true for any other result.
     */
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

    /** Returns the result of a wait that found nothing. */
    T nothing() {
        return resultOf(new Outcome(TupleReply.NO.toBytes()));
    }

    private boolean awaitConfirmation(T found) {
        try {
            return UninterruptibleWaits.await(confirm(found));
        } catch (UnavailableException e) {
            // After an interrupt the extension goes on, and may still succeed.
            loanIn(found).ifPresent(Loan::abandon);
            throw e;
        }
    }

    private byte[] request(long millis) {
        askedNanos = System.nanoTime();
        return new TupleRequest.Await(space, key, millis, op).toBytes();
    }

    private static Duration clientTimeout(long millis) {
        return Duration.ofMillis(millis + GRACE_MILLIS);
    }

    private static void requireNoInterrupt() throws InterruptedException {
        if (Thread.interrupted()) {
            throw new InterruptedException("The wait was interrupted, and took nothing.");
        }
    }
}
