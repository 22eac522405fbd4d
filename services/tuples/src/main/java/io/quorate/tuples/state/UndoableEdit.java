package io.quorate.tuples.state;

import io.quorate.RefusedException;
import io.quorate.tuples.wire.AllowList;
import io.quorate.tuples.wire.TupleLimits;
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
public final class UndoableEdit implements AutoCloseable {
    public final long nowMillis;
    private final TupleStore store;
    private final long lastNumber;
    private final long dataBytesBefore;
    private final List<Runnable> undoing = new ArrayList<>(2);
    private final List<StoredTuple> removed = new ArrayList<>(0);
    private final List<StoredTuple> offered = new ArrayList<>(1);
    private int changes;
    private long insertedBytes;
    private long insertedHeapBytes;
    private boolean committed;

    public UndoableEdit(TupleStore store, Instant now) {
        this.store = store;
        nowMillis = now.toEpochMilli();
        lastNumber = store.lastNumber;
        dataBytesBefore = store.memory.dataBytes();
    }

    public boolean isEmpty() {
        return undoing.isEmpty();
    }

    public StoredTuple insert(
            StoredSpace space, byte[] fields, AllowList readers, AllowList takers, long session, long dueMillis) {
        count();
        insertedBytes += fields.length;
        TupleLimits.require(
                insertedBytes <= TupleLimits.INSERTED_BYTES,
                "bytes inserted or renamed in one step",
                TupleLimits.INSERTED_BYTES);
        StoredTuple row = new StoredTuple(space, ++store.lastNumber, fields, readers, takers, session, dueMillis);
        long weight = row.weight();
        if (weight > space.rules.maxBytes() - space.bytes) {
            throw new RefusedException(
                    "The space '" + space.name + "' is full: it may hold " + space.rules.maxBytes() + " bytes.");
        }
        if (weight > store.capacityBytes - store.bytes) {
            throw new RefusedException("The spaces are full: together they may hold " + store.capacityBytes
                    + " bytes, which the administrator can raise.");
        }
        long heapBytes = TupleStore.heapBytes(row);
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

    public void remove(StoredTuple row) {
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

    public void renew(StoredTuple row, long ttlMillis) {
        long before = row.dueMillis;
        store.setDue(row, nowMillis + ttlMillis);
        undoing.add(() -> store.setDue(row, before));
    }

    /** Lends a tuple, and returns the loan's number. */
    public long lend(StoredTuple row, TupleCaller borrower, long leaseMillis) {
        TupleLimits.require(row.space.loans < TupleLimits.SPACE_LOANS, "loans in a space", TupleLimits.SPACE_LOANS);
        store.memory.requireRoomToHold(borrower.identity(), TupleMemoryBudget.LOAN_BYTES);
        setLease(row, new StoredLoan(++store.lastNumber, row, borrower, nowMillis + leaseMillis));
        return store.lastNumber;
    }

    public void extend(StoredLoan lease, long leaseMillis) {
        setLease(lease.row(), new StoredLoan(lease.number(), lease.row(), lease.borrower(), nowMillis + leaseMillis));
    }

    public void giveBack(StoredLoan lease) {
        setLease(lease.row(), null);
        offered.add(lease.row());
    }

    private void setLease(StoredTuple row, @Nullable StoredLoan lease) {
        StoredLoan before = row.lease;
        store.setLease(row, lease);
        undoing.add(() -> store.setLease(row, before));
    }

    private void count() {
        TupleLimits.require(++changes <= TupleLimits.CHANGES, "inserts and removals in one step", TupleLimits.CHANGES);
    }

    /**
     * Makes the changes permanent. Returns the tuples that were inserted or given back, which the caller must offer to
     * the waiters. Some of them may have been removed again in the same step.
     */
    public List<StoredTuple> commit() {
        committed = true;
        removed.forEach(row -> row.space.unlink(row));
        offered.forEach(row -> store.hasHeldRestrictedData |= row.readers.names() != null);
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
