package io.quorate.tuples.wire;

import io.quorate.codec.ByteReader;
import io.quorate.codec.ByteWriter;
import io.quorate.codec.MalformedException;
import java.util.List;

/**
 * One operation on a space. All kinds share this record, and only the components that a kind uses are encoded.
 *
 * @param required whether the whole step is undone if this operation does not succeed
 * @param amount the most tuples to find, or a lease or time to live in milliseconds
 * @param subject the number of a loan, or of the tuple after which a page starts
 */
public record TupleOperation(
        Kind kind, boolean required, byte[] pattern, byte[] tuple, TupleTerms tupleTerms, long amount, long subject) {
    public static final byte[] NONE = {};

    /** The kinds of operation. A kind is encoded as its ordinal, so new kinds must be added at the end. */
    public enum Kind {
        OUT,
        READ,
        TAKE,
        COUNT,
        ABSENT,
        CAS,
        REPLACE,
        RENEW,
        BORROW,
        EXTEND,
        GIVE_BACK,
        CONSUME,
        PAGE,
        /** Succeeds if at least {@code amount} tuples match, without returning them. */
        ENOUGH;

        private static final List<Kind> ALL = List.of(values());

        public boolean hasPattern() {
            return this != OUT && !hasLoan();
        }

        public boolean hasTuple() {
            return this == OUT || this == CAS || this == REPLACE;
        }

        public boolean onlyReads() {
            return this == READ || this == COUNT || this == ABSENT || this == PAGE || this == ENOUGH;
        }

        private boolean hasLoan() {
            return this == EXTEND || this == GIVE_BACK || this == CONSUME;
        }

        /** The largest amount, or 0 if it has none. */
        private long most() {
            return switch (this) {
                case READ, TAKE, PAGE, ENOUGH -> TupleLimits.MANY;
                case RENEW, BORROW, EXTEND -> TupleLimits.LONGEST_MILLIS;
                default -> 0;
            };
        }
    }

    public static TupleOperation search(Kind kind, byte[] pattern, long amount) {
        return new TupleOperation(kind, false, pattern, NONE, TupleTerms.PLAIN, amount, 0);
    }

    public static TupleOperation insert(Kind kind, byte[] pattern, byte[] tuple, TupleTerms tupleTerms) {
        return new TupleOperation(kind, false, pattern, tuple, tupleTerms, 0, 0);
    }

    public static TupleOperation onLoan(Kind kind, long loan, long leaseMillis) {
        return new TupleOperation(kind, false, NONE, NONE, TupleTerms.PLAIN, leaseMillis, loan);
    }

    public static TupleOperation read(ByteReader in) throws MalformedException {
        int index = in.getByte();
        ByteReader.require(index < Kind.ALL.size(), "an operation is unknown");
        Kind kind = Kind.ALL.get(index);
        return new TupleOperation(
                kind,
                in.getBoolean(),
                kind.hasPattern() ? TupleFields.read(in, true) : NONE,
                kind.hasTuple() ? TupleFields.read(in, false) : NONE,
                kind.hasTuple() ? TupleTerms.read(in) : TupleTerms.PLAIN,
                kind.most() > 0 ? in.getLong(1, kind.most()) : 0,
                kind.hasLoan() || kind == Kind.PAGE ? in.getLong() : 0);
    }

    /** Returns how many matches must exist before this operation stops waiting. */
    public int awaited() {
        return kind.onlyReads() ? (int) amount : 1;
    }

    public void write(ByteWriter out) {
        out.putByte(Kind.ALL.indexOf(kind)).putBoolean(required);
        if (kind.hasPattern()) {
            out.putBytes(pattern);
        }
        if (kind.hasTuple()) {
            tupleTerms.write(out.putBytes(tuple));
        }
        if (kind.most() > 0) {
            out.putLong(amount);
        }
        if (kind.hasLoan() || kind == Kind.PAGE) {
            out.putLong(subject);
        }
    }
}
