package io.quorate.tuples;

import io.quorate.QuorateException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * A tuple that one client has {@linkplain TupleSpace#borrow borrowed}. It keeps its place in the space, and only {@code
 * cas} and {@code absent} see it. It comes back by itself when the lease or the borrower's session ends. Thread-safe.
 */
public final class Loan implements AutoCloseable {
    final long leaseMillis;
    private final TupleSpace space;
    private final long number;
    private final Tuple tuple;
    private final CompletableFuture<Void> ended = new CompletableFuture<>();
    private final AtomicBoolean kept = new AtomicBoolean();
    private volatile long confirmedNanos = System.nanoTime();
    private volatile boolean settled;

    Loan(TupleSpace space, long number, Tuple tuple, long leaseMillis) {
        this.space = space;
        this.number = number;
        this.tuple = tuple;
        this.leaseMillis = leaseMillis;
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
        return confirm(space.atomically(Operation.extend(this)).succeeded(0), sentNanos);
    }

    /**
     * Extends the lease in the background, three times in each, until the loan ends. Later calls do nothing.
     *
     * @param alongside run in one step with each extension, while the loan holds
     */
    public Loan keepAlive(Operation... alongside) {
        if (kept.compareAndSet(false, true)) {
            List<Operation> beat =
                    new ArrayList<>(List.of(Operation.extend(this).required()));
            beat.addAll(List.of(alongside));
            after(leaseMillis / 3, () -> extendInBackground(beat));
            after(leaseMillis, this::endIfUnconfirmed);
        }
        return this;
    }

    /**
     * Completes when this client ends the loan or learns that it has ended, or, with {@link #keepAlive}, when no extension
     * was confirmed for a whole lease. A paused process learns that late, so let {@link #number} guard what matters.
     */
    public CompletableFuture<Void> ended() {
        return ended.copy();
    }

    /**
     * Removes the tuple for good.
     *
     * @param alongside run in the same step, and only if the loan still holds
     * @return false if the loan had ended, or a required operation did not succeed; nothing changed then
     */
    public boolean consume(Operation... alongside) {
        return settle(Operation.consume(this), alongside);
    }

    /** Leaves the tuple to others. The parameter and the result are as for {@link #consume}. */
    public boolean giveBack(Operation... alongside) {
        return settle(Operation.giveBack(this), alongside);
    }

    /** Gives the tuple back, unless the loan is known to have ended. If that fails, the lease runs out. */
    @Override
    public void close() {
        try {
            if (!settled) {
                giveBack();
            }
        } catch (QuorateException e) {
            // Nothing is lost: no more extensions are sent.
        } finally {
            ended.complete(null);
        }
    }

    private boolean settle(Operation how, Operation... alongside) {
        List<Operation> step = new ArrayList<>(List.of(how.required()));
        step.addAll(List.of(alongside));
        Outcome outcome = space.atomically(step);
        if (outcome.applied() || !outcome.succeeded(0)) {
            settled = true;
            ended.complete(null);
        }
        return outcome.applied();
    }

    private boolean confirm(boolean holds, long sentNanos) {
        if (holds) {
            confirmedNanos = sentNanos;
        } else {
            settled = true;
            ended.complete(null);
        }
        return holds;
    }

    private void extendInBackground(List<Operation> beat) {
        long sentNanos = System.nanoTime();
        var unused = space.submit(beat).whenComplete((outcome, failure) -> {
            if (failure == null && (outcome.applied() || !outcome.succeeded(0))) {
                confirm(outcome.applied(), sentNanos);
            }
            after(leaseMillis / 3 - millisSince(sentNanos), () -> extendInBackground(beat));
        });
    }

    private void endIfUnconfirmed() {
        long leftMillis = leaseMillis - millisSince(confirmedNanos);
        if (leftMillis > 0) {
            after(leftMillis, this::endIfUnconfirmed);
        } else {
            ended.complete(null);
        }
    }

    private static long millisSince(long nanos) {
        return TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - nanos);
    }

    /** The JDK's timer thread only looks whether the loan has ended, as most have by then. */
    private void after(long millis, Runnable task) {
        CompletableFuture.delayedExecutor(Math.max(1, millis), TimeUnit.MILLISECONDS, Runnable::run)
                .execute(() -> {
                    if (!ended.isDone()) {
                        ended.defaultExecutor().execute(task);
                    }
                });
    }
}
