package io.quorate.tuples.service;

import io.quorate.RefusedException;
import io.quorate.tuples.wire.Limits;
import io.quorate.tuples.wire.Who;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Makes the changes of one atomic step, and remembers how to undo them. Use it in a try-with-resources statement:
 * closing it without a commit undoes everything, so a step that fails halfway leaves no trace.
 *
 * <p>A removed tuple is only marked as removed, and stays in its indexes until the commit. Undoing the removal
 * therefore gives it back its place among the oldest.
 */
final class Edit implements AutoCloseable {
    final long nowMillis;
    private final Store store;
    private final long lastNumber;
    private final long dataBytesBefore;
    private final List<Runnable> undoing = new ArrayList<>(2);
    private final List<Row> removed = new ArrayList<>(0);
    private final List<Row> offered = new ArrayList<>(1);
    private int changes;
    private long insertedBytes;
    private long insertedHeapBytes;
    private boolean committed;

    Edit(Store store, Instant now) {
        this.store = store;
        nowMillis = now.toEpochMilli();
        lastNumber = store.lastNumber;
        dataBytesBefore = store.memory.dataBytes();
    }

    boolean isEmpty() {
        return undoing.isEmpty();
    }

    Row insert(Space space, byte[] fields, Who readers, Who takers, long session, long dueMillis) {
        count();
        insertedBytes += fields.length;
        Limits.require(
                insertedBytes <= Limits.INSERTED_BYTES, "bytes inserted or renamed in one step", Limits.INSERTED_BYTES);
        Row row = new Row(space, ++store.lastNumber, fields, readers, takers, session, dueMillis);
        long weight = row.weight();
        if (weight > space.rules.maxBytes() - space.bytes) {
            throw new RefusedException(
                    "The space '" + space.name + "' is full: it may hold " + space.rules.maxBytes() + " bytes.");
        }
        if (weight > store.capacityBytes - store.bytes) {
            throw new RefusedException("The spaces are full: together they may hold " + store.capacityBytes
                    + " bytes, which the administrator can raise.");
        }
        long heapBytes = Store.heapBytes(row);
        insertedHeapBytes += heapBytes;
        store.memory.requireRoom(heapBytes, dataBytesBefore);
        store.memory.requireRoomToReplace(insertedHeapBytes, dataBytesBefore);
        space.link(row);
        store.enter(row);
        offered.add(row);
        undoing.add(() -> {
            store.leave(row);
            space.unlink(row);
        });
        return row;
    }

    void remove(Row row) {
        count();
        if (row.lease != null) {
            setLease(row, null);
        }
        row.removed = true;
        store.leave(row);
        removed.add(row);
        undoing.add(() -> {
            row.removed = false;
            store.enter(row);
        });
    }

    void renew(Row row, long ttlMillis) {
        long before = row.dueMillis;
        store.setDue(row, nowMillis + ttlMillis);
        undoing.add(() -> store.setDue(row, before));
    }

    /** Lends a tuple, and returns the loan's number. */
    long lend(Row row, Caller borrower, long leaseMillis) {
        Limits.require(row.space.loans < Limits.SPACE_LOANS, "loans in a space", Limits.SPACE_LOANS);
        store.memory.requireRoomToHold(borrower.identity(), Memory.LOAN_BYTES);
        setLease(row, new Lease(++store.lastNumber, row, borrower, nowMillis + leaseMillis));
        return store.lastNumber;
    }

    void extend(Lease lease, long leaseMillis) {
        setLease(lease.row(), new Lease(lease.number(), lease.row(), lease.borrower(), nowMillis + leaseMillis));
    }

    void giveBack(Lease lease) {
        setLease(lease.row(), null);
        offered.add(lease.row());
    }

    private void setLease(Row row, @Nullable Lease lease) {
        Lease before = row.lease;
        store.setLease(row, lease);
        undoing.add(() -> store.setLease(row, before));
    }

    private void count() {
        Limits.require(++changes <= Limits.CHANGES, "inserts and removals in one step", Limits.CHANGES);
    }

    /**
     * Makes the changes permanent. Returns the tuples that were inserted or given back, which the caller must offer to
     * the waiters. Some of them may have been removed again in the same step.
     */
    List<Row> commit() {
        committed = true;
        removed.forEach(row -> row.space.unlink(row));
        offered.forEach(row -> store.secretive |= row.readers.names() != null);
        return offered;
    }

    @Override
    public void close() {
        if (!committed) {
            for (int i = undoing.size() - 1; i >= 0; i--) {
                undoing.get(i).run();
            }
            store.lastNumber = lastNumber;
        }
    }
}
