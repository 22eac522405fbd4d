package io.quorate.tuples.recipes;

import io.quorate.tuples.Loan;
import io.quorate.tuples.Pattern;
import io.quorate.tuples.Tuple;
import io.quorate.tuples.TupleSpace;
import java.time.Duration;
import java.util.Optional;

/**
 * A fair lock whose holder keeps it for as long as it can reach the cluster. It is the tuple {@code ("lock", name)},
 * which holders borrow in turn. Not reentrant. Thread-safe.
 */
public final class LeasedLock {
    private final TupleSpace space;
    private final Tuple token;
    private final Duration lease;

    /** A lock that is free again this long after its holder was last heard. */
    public LeasedLock(TupleSpace space, String name, Duration lease) {
        this.space = space;
        this.token = Tuple.of("lock", name);
        this.lease = lease;
    }

    /**
     * Waits for the lock. Closing the loan releases it, {@link Loan#number} is its fencing token, and {@link
     * Loan#ended} tells when it is lost. It is empty at the timeout.
     */
    public Optional<Loan> acquire(Duration timeout) throws InterruptedException {
        InterruptibleCall.call(() -> space.cas(Pattern.exactly(token), token));
        return space.borrow(Pattern.exactly(token), lease, timeout).map(Loan::keepAlive);
    }
}
