package io.quorate.tuples.service;

import io.quorate.tuples.Tuple;
import io.quorate.tuples.wire.Fields;
import io.quorate.tuples.wire.Op;
import io.quorate.tuples.wire.Who;
import java.util.Comparator;
import org.jspecify.annotations.Nullable;

/**
 * A tuple as a replica keeps it, with its rights, its expiry and its current loan. The code calls it a row, to tell it
 * from the API's {@link Tuple}.
 */
final class Row {
    static final Comparator<Row> OLDEST_FIRST = Comparator.comparingLong(row -> row.number);

    final Space space;
    /** Tuples and loans are numbered from one counter, so a lower number means an older tuple. */
    final long number;

    final byte[] fields;
    final Who readers;
    final Who takers;

    /** The session that it ends with, or 0. */
    final long session;

    /** The agreed time at which it ends, or 0. */
    long dueMillis;

    @Nullable
    Lease lease;

    /** Its index in the array of its {@link Shape}. */
    int slot;

    /**
     * A removed tuple stays in the indexes until its step is committed, so that undoing the step restores its place.
     * Searches skip it.
     */
    boolean removed;

    Row(Space space, long number, byte[] fields, Who readers, Who takers, long session, long dueMillis) {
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
     * {@link Memory}.
     */
    long weight() {
        return fields.length + 256L + 96L * Fields.count(fields) + 128L * (readers.count() + takers.count());
    }

    /** Whether this caller's operation may find the tuple, if its pattern matches. */
    boolean isAvailableTo(Op op, Caller caller) {
        return !removed && lease == null && caller.isAmong(op.kind().onlyReads() ? readers : takers);
    }

    Tuple toTuple() {
        return Tuple.of(Fields.decode(fields).toArray());
    }
}
