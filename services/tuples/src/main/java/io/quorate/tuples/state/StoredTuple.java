package io.quorate.tuples.state;

import io.quorate.tuples.Tuple;
import io.quorate.tuples.wire.AllowList;
import io.quorate.tuples.wire.TupleFields;
import io.quorate.tuples.wire.TupleOperation;
import java.util.Comparator;
import org.jspecify.annotations.Nullable;

/**
 * A tuple as a replica keeps it, with its rights, its expiry and its current loan. The code calls it a row, to tell it
 * from the API's {@link Tuple}.
 */
public final class StoredTuple {
    public static final Comparator<StoredTuple> OLDEST_FIRST = Comparator.comparingLong(row -> row.number);

    public final StoredSpace space;
    /** Tuples and loans are numbered from one counter, so a lower number means an older tuple. */
    public final long number;

    public final byte[] fields;
    public final AllowList readers;
    public final AllowList takers;

    /** The session that it ends with, or 0. */
    public final long session;

    /** The agreed time at which it ends, or 0. */
    public long dueMillis;

    public @Nullable StoredLoan lease;

    /** Its index in the array of its {@link SameLengthTuples}. */
    int slot;

    /**
     * A removed tuple stays in the indexes until its step is committed, so that undoing the step restores its place.
     * Searches skip it.
     */
    boolean removed;

    public StoredTuple(
            StoredSpace space,
            long number,
            byte[] fields,
            AllowList readers,
            AllowList takers,
            long session,
            long dueMillis) {
        this.space = space;
        this.number = number;
        this.fields = fields;
        this.readers = readers;
        this.takers = takers;
        this.session = session;
        this.dueMillis = dueMillis;
    }

    /**
     * Returns what it counts against its space's limit and the total capacity. Its heap is estimated separately, by
     * {@link TupleMemoryBudget}.
     */
    long weight() {
        return fields.length + 256L + 96L * TupleFields.count(fields) + 128L * (readers.count() + takers.count());
    }

    /** Whether this caller's operation may find the tuple, if its pattern matches. */
    public boolean isAvailableTo(TupleOperation op, TupleCaller caller) {
        return !removed && lease == null && caller.isAmong(op.kind().onlyReads() ? readers : takers);
    }

    public Tuple toTuple() {
        return Tuple.of(TupleFields.decode(fields).toArray());
    }
}
