package io.quorate.tuples.state;

import io.quorate.HeapCost;
import io.quorate.RefusedException;
import io.quorate.servicememory.BudgetWithReserve;
import io.quorate.tuples.wire.AllowList;
import io.quorate.tuples.wire.SpaceGrants;
import io.quorate.tuples.wire.TupleFields;

/**
 * Keeps the tuple space within the replicas' memory budget, so that full spaces refuse inserts instead of running out
 * of heap.
 *
 * <p>Each size is the most heap that a thing can come to take, with every index that searches may build and with hash
 * tables that are three quarters empty. The total therefore depends only on the replicated state, and not on which
 * queries a replica has served. So every replica refuses the same request, even after a restore.
 *
 * <p>Anyone may use seven eighths of the budget. One sixteenth is reserved for the waiters and loans of identities that
 * have few, so that whoever fills the spaces cannot stop the others from taking tuples and locks. The last sixteenth is
 * for the tuples that a step has removed, which stay in the heap until it ends.
 */
public final class TupleMemoryBudget {
    /**
     * A space is charged as if its rules had the longest lists allowed, so that it can still be configured when memory
     * is full.
     */
    public static final long SPACE_BYTES = 24 << 10;

    /** The heap for a loan, its borrower, and its entries in the map of loans and the expiry index. */
    static final long LOAN_BYTES = 512;

    /** The heap for a stored tuple's object, its slot, and its entries in the path index and the expiry index. */
    private static final long ROW_BYTES = 384;

    /** The heap for a tuple in one hash index, if no other tuple has its key. */
    private static final long INDEX_ENTRY_BYTES = 96;

    private static final long LIST_BYTES = 64;
    private static final long NAME_BYTES = 112;

    /** The heap for a {@link SameLengthTuples} without its indexes. The next constant is for one index of the smallest size. */
    private static final long TABLE_BYTES = 6 << 10;

    private static final long INDEX_BYTES = 384;

    /** The heap for a waiter that is alone in its group, with that group, its timer and its parked command. */
    private static final long WAITER_BYTES = 2048;

    /** What identities hold in it are waiters and loans. */
    private final BudgetWithReserve budget = new BudgetWithReserve();

    /** The heap taken by spaces, tuples and grants. */
    private long dataBytes;

    static long ofRow(StoredTuple row) {
        return ROW_BYTES
                + HeapCost.ofArray(row.fields.length)
                + INDEX_ENTRY_BYTES * SameLengthTuples.mostFieldIndexes(TupleFields.count(row.fields))
                + ofList(row.readers)
                + ofList(row.takers);
    }

    /** Returns the extra heap that a space needs for its first tuple with this many fields. */
    static long ofTable(int length) {
        return TABLE_BYTES + INDEX_BYTES * (1 + SameLengthTuples.mostFieldIndexes(length));
    }

    /**
     * The pattern is counted twice, because a group of waiters keeps its first waiter's pattern after that waiter has
     * gone.
     */
    static long ofWaiter(byte[] pattern) {
        return WAITER_BYTES + 2 * HeapCost.ofArray(pattern.length);
    }

    /** The fixed size of a tuple serves as an upper bound for the identity's name and its map entry. */
    static long ofGrants(SpaceGrants grants) {
        return ROW_BYTES + ofList(grants.readable()) + ofList(grants.writable());
    }

    private static long ofList(AllowList allowed) {
        return allowed.names() == null ? 0 : LIST_BYTES + NAME_BYTES * allowed.count();
    }

    /** The budget is not part of the snapshot, so each step must set it before anything is checked. */
    public void setBudget(long bytes) {
        budget.setTotalBytes(bytes);
    }

    public long used() {
        return dataBytes + budget.heldBytes();
    }

    public long dataBytes() {
        return dataBytes;
    }

    /** Charges for a space, a tuple or grants. A negative size releases the charge. */
    void addData(long bytes) {
        dataBytes += bytes;
    }

    /** Charges an identity for a waiter or a loan. A negative size releases the charge. */
    void hold(String identity, long bytes) {
        budget.hold(identity, bytes);
    }

    /**
     * Refuses more data if it does not fit. A step that has removed at least as much as it adds is always allowed.
     *
     * @param dataBytesBefore the size of the data when the step began
     */
    public void requireRoom(long bytes, long dataBytesBefore) {
        if (dataBytes + bytes > dataBytesBefore && used() + bytes > budget.unreservedBytes()) {
            throw full("Take some tuples");
        }
    }

    /**
     * Refuses a step whose new tuples do not fit beside the ones that it removed, which are kept until it ends in case
     * it is undone.
     */
    void requireRoomToReplace(long insertedBytes, long dataBytesBefore) {
        long room =
                Math.max(0, budget.unreservedBytes() - budget.heldBytes() - dataBytesBefore) + budget.reserveBytes();
        if (insertedBytes > room) {
            throw full("This step replaces more tuples than there is room to copy. Split it, take some tuples");
        }
    }

    /** Refuses a waiter or loan for which there is no room. */
    void requireRoomToHold(String identity, long bytes) {
        if (!budget.hasRoomToHold(identity, bytes, dataBytes)) {
            throw full("The identity " + identity + " has used its part of the reserve for waiters and loans. End some"
                    + " of them, take some tuples");
        }
    }

    private RefusedException full(String remedy) {
        return new RefusedException("The spaces are full: together they may take " + budget.unreservedBytes()
                + " bytes of the replicas' memory budget of " + budget.totalBytes() + ". " + remedy
                + ", or give the replicas larger heaps.");
    }
}
