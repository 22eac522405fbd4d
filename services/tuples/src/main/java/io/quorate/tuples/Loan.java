package io.quorate.tuples;

import io.quorate.Client;
import io.quorate.clientthreads.LeaseRenewal;
import io.quorate.clientthreads.UninterruptibleWaits;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;

/**
 * A tuple that one client has {@linkplain TupleSpace#borrow borrowed}. It keeps its place in the space. Of the clients'
 * operations only {@code cas} and {@code absent} see it, though policies and triggers do too. It comes back by itself
 * when the lease or the borrower's session ends. Thread-safe.
 */
public final class Loan implements AutoCloseable {
    final long leaseMillis;
    private final TupleSpace space;
    private final long number;
    private final Tuple tuple;
    private final LeaseRenewal renewal;
    private final AtomicBoolean kept = new AtomicBoolean();

    /** Whether the replicas have said that it is over, so that there is nothing to give back. */
    private volatile boolean settled;

    Loan(TupleSpace space, long number, Tuple tuple, long leaseMillis, long askedNanos) {
        this.space = space;
        this.number = number;
        this.tuple = tuple;
        this.leaseMillis = leaseMillis;
        renewal = new LeaseRenewal(
                space.background(),
                askedNanos,
                Duration.ofMillis(leaseMillis),
                client -> settled
                        ? CompletableFuture.completedFuture(null)
                        : space.submit(client, List.of(Operation.giveBack(this))));
    }

    /** The tuple. */
    public Tuple tuple() {
        return tuple;
    }

    /** A fencing token: greater than that of every earlier loan. */
    public long number() {
        return number;
    }

    /** Starts the lease again. Returns false if the loan has ended. */
    public boolean extend() {
        long sentNanos = System.nanoTime();
        boolean holds = space.atomically(Operation.extend(this)).succeeded(0);
        if (holds) {
            renewal.confirm(sentNanos);
        } else {
            settled = true;
            renewal.endOnThisThread();
        }
        return holds;
    }

    /**
     * Makes the client extend the lease in the background, three times in each lease period, until the loan ends. Later
     * calls do nothing.
     *
     * @param alongside run in one step with each extension, while the loan holds
     */
    public Loan keepAlive(Operation... alongside) {
        if (kept.compareAndSet(false, true)) {
            List<Operation> step = step(Operation.extend(this), alongside);
            if (renewal.releaseWithClient()) {
                renewal.keep(client -> extendInBackground(client, step));
            } else {
                renewal.end();
            }
        }
        return this;
    }

    /** What is left of the lease by this machine's clock, if no further extension is confirmed; zero once it has ended. */
    public Duration remaining() {
        return renewal.remaining();
    }

    /**
     * Completes when this client ends the loan or learns that it has ended, or, with {@link #keepAlive}, when no extension
     * was confirmed for a whole lease. A paused process learns that late, so let {@link #number} guard what matters.
     */
    public CompletableFuture<Void> ended() {
        return renewal.ended();
    }

    /**
     * Removes the tuple for good. It is sent on an interrupted thread too, since the work has been done.
     *
     * @param alongside run in the same step, and only if the loan still holds
     * @return false if the loan had ended, or a required operation did not succeed; nothing changed then
     */
    public boolean consume(Operation... alongside) {
        return settle(step(Operation.consume(this), alongside));
    }

    /** Ends the loan and leaves the tuple to others. The arguments and the result are those of {@link #consume}. */
    public boolean giveBack(Operation... alongside) {
        return settle(step(Operation.giveBack(this), alongside));
    }

    /**
     * Gives the tuple back, unless the loan is known to have ended. If the cluster cannot be reached, the client goes on
     * trying until the lease has run out.
     */
    @Override
    public void close() {
        renewal.close();
    }

    /**
     * Checks that a loan which has just arrived still holds. The client does not know at which moment of the wait its
     * lease began, so after a long wait it extends the lease to find out. If that fails or comes too late, the loan is
     * given back.
     */
    CompletableFuture<Boolean> confirm() {
        if (!renewal.isHalfOver()) {
            return CompletableFuture.completedFuture(true);
        }
        return space.background()
                .startRenewal(client -> extendInBackground(client, step(Operation.extend(this))))
                .thenApply(none -> !remaining().isZero())
                .whenComplete((holds, failure) -> {
                    if (failure != null || !holds) {
                        abandon();
                    }
                });
    }

    /** Gives back, without blocking, a loan that arrived after its caller stopped waiting. */
    void abandon() {
        var unused = renewal.abandon();
    }

    private static List<Operation> step(Operation first, Operation... alongside) {
        return Stream.concat(Stream.of(first.required()), Stream.of(alongside)).toList();
    }

    private boolean settle(List<Operation> step) {
        Outcome outcome =
                UninterruptibleWaits.await(space.background().startCleanUp(client -> space.submit(client, step)));
        if (outcome.applied() || !outcome.succeeded(0)) {
            settled = true;
            renewal.endOnThisThread();
        }
        return outcome.applied();
    }

    private CompletableFuture<Void> extendInBackground(Client client, List<Operation> step) {
        long sentNanos = System.nanoTime();
        return space.submit(client, step).thenAccept(outcome -> {
            if (outcome.applied()) {
                renewal.confirm(sentNanos);
            } else if (!outcome.succeeded(0)) {
                settled = true;
                renewal.end();
            }
        });
    }
}
