package io.quorate.tuples.service;

import io.quorate.tuples.Tuple;
import io.quorate.tuples.wire.Fields;
import io.quorate.tuples.wire.Op;
import io.quorate.tuples.wire.Who;
import java.util.Comparator;
import org.jspecify.annotations.Nullable;

/** A tuple in a space. */
final class Row {
    static final Comparator<Row> OLDEST_FIRST = Comparator.comparingLong(row -> row.number);

    final Space space;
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

    /** Its place in its {@link Shape}. */
    int slot;

    /** A removed row stays linked until its step is certain, so that undoing it restores its place. */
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

    /** What it counts for in the capacity and in its space's size. {@link Memory} has what it takes of the heap. */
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
