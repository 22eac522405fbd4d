package io.quorate.tuples.recipes;

import static io.quorate.tuples.Pattern.ANY;

import io.quorate.QuorateException;
import io.quorate.tuples.Loan;
import io.quorate.tuples.Operation;
import io.quorate.tuples.Outcome;
import io.quorate.tuples.Pattern;
import io.quorate.tuples.Terms;
import io.quorate.tuples.Tuple;
import io.quorate.tuples.TupleSpace;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * Chooses one leader at a time among candidates, in the order in which they came. The leader has borrowed {@code
 * ("election", name)}, and announces itself as {@code ("leader", name, candidate, term)}. Thread-safe.
 */
public final class Election {
    /**
     * A leader, as it announced itself.
     *
     * @param candidate the name that it campaigned under
     * @param term a fencing token, greater than every earlier leader's
     */
    public record Leader(String candidate, long term) {}

    /** One candidate's time as the leader. Thread-safe. */
    public static final class Leadership implements AutoCloseable {
        private final Loan loan;
        private final Pattern announcement;

        private Leadership(Loan loan, Pattern announcement) {
            this.loan = loan;
            this.announcement = announcement;
        }

        /** The term: a fencing token, greater than every earlier leader's. */
        public long term() {
            return loan.number();
        }

        /** Completes when it has resigned, or may have been replaced; see {@link Loan#ended}. */
        public CompletableFuture<Void> ended() {
            return loan.ended();
        }

        /** Resigns, on an interrupted thread too. If the cluster cannot be reached, it goes on as {@link Loan#close} does. */
        @Override
        public void close() {
            try (loan) {
                loan.giveBack(Operation.inp(announcement));
            } catch (QuorateException e) {
                // The next leader removes the announcement, unless that has ended by then.
            }
        }
    }

    private final TupleSpace space;
    private final String name;
    private final Duration lease;

    /** An election whose leader is replaced this long after it was last heard. */
    public Election(TupleSpace space, String name, Duration lease) {
        this.space = space;
        this.name = name;
        this.lease = lease;
    }

    /** Waits to become the leader. It is empty at the timeout, or if this process stalled for its whole first lease. */
    public Optional<Leadership> campaign(String candidate, Duration timeout) throws InterruptedException {
        Tuple seat = Tuple.of("election", name);
        InterruptibleCall.call(() -> space.cas(Pattern.exactly(seat), seat));
        Optional<Loan> loan = space.borrow(Pattern.exactly(seat), lease, timeout);
        return loan.isEmpty() ? Optional.empty() : InterruptibleCall.call(() -> announce(candidate, loan.get()));
    }

    /** The leader, or the first within the timeout, which may be zero. */
    public Optional<Leader> leader(Duration timeout) throws InterruptedException {
        return space.rd(Pattern.of("leader", name, ANY, ANY), timeout)
                .map(tuple -> new Leader(tuple.getString(2), tuple.getLong(3)));
    }

    private Optional<Leadership> announce(String candidate, Loan loan) {
        Tuple announcement = Tuple.of("leader", name, candidate, loan.number());
        Pattern own = Pattern.exactly(announcement);
        Leadership leadership = new Leadership(loan, own);
        try {
            Outcome outcome = space.atomically(
                    Operation.extend(loan).required(),
                    Operation.inp(Pattern.of("leader", name, ANY, ANY)),
                    Operation.out(announcement, Terms.PLAIN.ttl(lease).endingWithSession()));
            if (!outcome.applied()) {
                return Optional.empty();
            }
        } catch (RuntimeException e) {
            leadership.close();
            throw e;
        }
        loan.keepAlive(Operation.renew(own, lease));
        return Optional.of(leadership);
    }
}
