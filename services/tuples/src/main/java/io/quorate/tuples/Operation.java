package io.quorate.tuples;

import io.quorate.tuples.wire.TupleLimits;
import io.quorate.tuples.wire.TupleOperation;
import java.time.Duration;

/**
 * One part of an {@linkplain TupleSpace#atomically atomic step}. Each does what the {@link TupleSpace} or {@link Loan}
 * method of its name does, and succeeds where that would find something or return true. Immutable.
 *
 * <p>A limit below 1, or a time to live that is not longer than zero, throws {@link IllegalArgumentException}. A limit
 * above 10,000 throws {@link io.quorate.RefusedException}.
 */
public final class Operation {
    final TupleOperation op;

    Operation(TupleOperation op) {
        this.op = op;
    }

    /** Inserts a tuple. */
    public static Operation out(Tuple tuple) {
        return out(tuple, Terms.PLAIN);
    }

    /** Inserts a tuple on these terms. */
    public static Operation out(Tuple tuple, Terms terms) {
        return new Operation(
                TupleOperation.insert(TupleOperation.Kind.OUT, TupleOperation.NONE, tuple.bytes, terms.tupleTerms));
    }

    /** Reads the oldest match. */
    public static Operation rdp(Pattern pattern) {
        return rdAll(pattern, 1);
    }

    /** Takes the oldest match. */
    public static Operation inp(Pattern pattern) {
        return inAll(pattern, 1);
    }

    /** Reads the oldest matches. */
    public static Operation rdAll(Pattern pattern, int limit) {
        return new Operation(TupleOperation.search(TupleOperation.Kind.READ, pattern.bytes, checked(limit)));
    }

    /** Takes the oldest matches. */
    public static Operation inAll(Pattern pattern, int limit) {
        return new Operation(TupleOperation.search(TupleOperation.Kind.TAKE, pattern.bytes, checked(limit)));
    }

    /** Counts the matches. */
    public static Operation count(Pattern pattern) {
        return new Operation(TupleOperation.search(TupleOperation.Kind.COUNT, pattern.bytes, 0));
    }

    /** Succeeds if nothing matches. Like {@link #cas}, it sees every tuple, and needs the right to insert. */
    public static Operation absent(Pattern pattern) {
        return new Operation(TupleOperation.search(TupleOperation.Kind.ABSENT, pattern.bytes, 0));
    }

    /** Inserts a tuple if nothing matches. */
    public static Operation cas(Pattern pattern, Tuple tuple, Terms terms) {
        return new Operation(
                TupleOperation.insert(TupleOperation.Kind.CAS, pattern.bytes, tuple.bytes, terms.tupleTerms));
    }

    /** Takes the oldest match and inserts a tuple, if something matches. */
    public static Operation replace(Pattern pattern, Tuple tuple, Terms terms) {
        return new Operation(
                TupleOperation.insert(TupleOperation.Kind.REPLACE, pattern.bytes, tuple.bytes, terms.tupleTerms));
    }

    /** Gives the oldest match a new time to live. */
    public static Operation renew(Pattern pattern, Duration ttl) {
        return new Operation(
                TupleOperation.search(TupleOperation.Kind.RENEW, pattern.bytes, TupleLimits.leaseMillis(ttl)));
    }

    /** Starts a loan's lease again. Made {@linkplain #required required}, it lets only the loan's holder act. */
    public static Operation extend(Loan loan) {
        return new Operation(TupleOperation.onLoan(TupleOperation.Kind.EXTEND, loan.number(), loan.leaseMillis));
    }

    /** Ends a loan and leaves its tuple. */
    public static Operation giveBack(Loan loan) {
        return new Operation(TupleOperation.onLoan(TupleOperation.Kind.GIVE_BACK, loan.number(), 0));
    }

    /** Ends a loan and removes its tuple. */
    public static Operation consume(Loan loan) {
        return new Operation(TupleOperation.onLoan(TupleOperation.Kind.CONSUME, loan.number(), 0));
    }

    /** Returns a copy of this operation that must succeed. If it does not, the whole step changes nothing. */
    public Operation required() {
        return new Operation(new TupleOperation(
                op.kind(), true, op.pattern(), op.tuple(), op.tupleTerms(), op.amount(), op.subject()));
    }

    static int checked(int limit) {
        if (limit < 1) {
            throw new IllegalArgumentException("A limit must be at least 1, not " + limit + ".");
        }
        TupleLimits.require(limit <= TupleLimits.MANY, "tuples in one answer", TupleLimits.MANY);
        return limit;
    }
}
