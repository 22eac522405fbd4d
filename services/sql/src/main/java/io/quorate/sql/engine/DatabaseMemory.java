package io.quorate.sql.engine;

import io.quorate.sql.syntax.SqlError;

/**
 * Counts a database against the memory budget. The sizes are estimates of the heap that follow from the schema and the
 * rows alone, so every replica refuses the same statement, whatever its engine and also after a restore.
 *
 * <p>What is stored may take seven eighths of the budget. The last eighth is for open transactions, which keep the old
 * version of each row that they write, so that a full database can still be updated.
 */
public final class DatabaseMemory {
    private final SnapshotRetainedMemory retainedBySnapshots = new SnapshotRetainedMemory();
    private long budget = Long.MAX_VALUE;
    private boolean rowsInHeap = true;

    /** The estimated heap of the committed rows. */
    private long rowBytes;

    /** The estimated heap of the schema, the rights and the reservations. */
    private long otherBytes;

    public SnapshotRetainedMemory retainedBySnapshots() {
        return retainedBySnapshots;
    }

    public long budget() {
        return budget;
    }

    /** The budget is not part of the state, so each command must give it before anything is checked. */
    public void setBudget(long bytes) {
        budget = bytes;
    }

    /**
     * Sets a provisional budget, with room beyond whatever is stored, until the first command gives the agreed one. It
     * limits only speculation, since every commit is checked against the agreed budget.
     */
    public void guessBudget(long heapBytes) {
        budget = Math.max(heapBytes / 4, used() + used() / 7 + heapBytes / 16);
    }

    public boolean rowsInHeap() {
        return rowsInHeap;
    }

    /** Committed rows count only if some replica may keep them in its heap. */
    public void setRowsInHeap(boolean inHeap) {
        rowsInHeap = inHeap;
    }

    public void setOtherBytes(long bytes) {
        otherBytes = bytes;
    }

    /** Counts committed rows. The argument is negative for rows that have been removed. */
    public void addCommitted(long bytes) {
        rowBytes += bytes;
    }

    public long used() {
        return otherBytes + (rowsInHeap ? rowBytes : 0);
    }

    /** Returns how many bytes of rows all open transactions together may write. */
    public long transactionBytes() {
        return Math.max(0, storableBytes() - used()) + budget / 8;
    }

    /** Refuses a row that would leave no room for the copies that a checkpoint, a restore or a query makes of it. */
    public void requireRowFits(long bytes) {
        if (bytes > budget / 4) {
            throw refusal("A row may take a quarter of the replicas' memory budget of " + budget
                    + " bytes, and this one would take " + bytes + ". Make it smaller");
        }
    }

    /**
     * Refuses a statement's writes unless they fit. A statement that does not grow the rows may go on in a full database.
     *
     * @param growthBefore how far the transaction had grown the rows before this statement
     * @param growth how far it has grown them now
     * @param written all the rows that it has inserted or updated
     */
    public void requireRoom(long growthBefore, long growth, long written) {
        if (growth > growthBefore && rowsInHeap) {
            requireRoom(growth);
        }
        requireRoomToHold(written);
    }

    /** Refuses a transaction if there is no room to hold this many bytes of rows until it commits. */
    public void requireRoomToHold(long bytes) {
        if (bytes > transactionBytes()) {
            throw refusal("The transaction writes more rows than the replicas' memory budget of " + budget
                    + " bytes has room for until it commits. Split it, delete rows");
        }
    }

    /** Refuses to store this many more bytes unless they fit. */
    public void requireRoom(long bytes) {
        if (used() + bytes > storableBytes()) {
            throw refusal("The database is full: it may take " + storableBytes()
                    + " bytes of the replicas' memory budget of " + budget + ". Delete rows");
        }
    }

    /** Refuses a definition that would copy rows for which there is no room. */
    public void requireRoomToCopy(long bytes) {
        if (bytes > 0 && used() + bytes > budget) {
            throw refusal("The definition rebuilds tables of " + bytes + " bytes, and the replicas' memory budget of "
                    + budget + " has no room for their copy. Delete rows");
        }
    }

    private long storableBytes() {
        return budget - budget / 8;
    }

    private static SqlError refusal(String reasonAndRemedy) {
        return new SqlError("53100", reasonAndRemedy + ", or give the replicas larger heaps.");
    }
}
