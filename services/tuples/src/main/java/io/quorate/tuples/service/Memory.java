package io.quorate.tuples.service;

import io.quorate.HeapCost;
import io.quorate.RefusedException;
import io.quorate.tuples.wire.Fields;
import io.quorate.tuples.wire.Grants;
import io.quorate.tuples.wire.Who;
import java.util.HashMap;
import java.util.Map;

/**
 * Counts the state against the memory budget. Each size is the most heap that a thing can come to take, with every
 * index that searches may build and with tables that are three quarters empty. So the count follows from the state
 * alone, and every replica refuses the same request, also after a restore.
 *
 * <p>Seven eighths of the budget are for whoever comes first. A sixteenth is reserved for the waiters and loans of
 * identities that have few, so that whoever fills the spaces does not stop the others from taking tuples and locks. The
 * last sixteenth is for the tuples that a step has removed, which stay in the heap until it ends.
 */
final class Memory {
    /** A space with the longest lists that its rules may have, so that it can be configured when memory is full. */
    static final long SPACE_BYTES = 24 << 10;

    /** A loan, its borrower, and its places in the tables of loans and of endings. */
    static final long LOAN_BYTES = 512;

    /** A row, its slot, its place among the paths, and its places among the endings, where a session may be new. */
    private static final long ROW_BYTES = 384;

    /** A row's links in one index, and the cells of a chain of its own. */
    private static final long INDEX_ENTRY_BYTES = 96;

    private static final long LIST_BYTES = 64;
    private static final long NAME_BYTES = 112;

    /** A {@link Shape} with its bookmarks and counts of misses, and one of its indexes with the fewest slots. */
    private static final long SHAPE_BYTES = 6 << 10;

    private static final long INDEX_BYTES = 384;

    /** A waiter with a line and a share of its own, the line's sample, its timer and its parked command. */
    private static final long WAITER_BYTES = 2048;

    private final Map<String, Long> heldByIdentity = new HashMap<>();
    private long budget = Long.MAX_VALUE;

    /** Of spaces and their tuples. */
    private long dataBytes;

    /** Of waiters and loans. */
    private long heldBytes;

    static long ofRow(Row row) {
        return ROW_BYTES
                + HeapCost.ofArray(row.fields.length)
                + INDEX_ENTRY_BYTES * Shape.mostFieldIndexes(Fields.count(row.fields))
                + ofList(row.readers)
                + ofList(row.takers);
    }

    /** What the first tuple of a length adds to a space. */
    static long ofShape(int length) {
        return SHAPE_BYTES + INDEX_BYTES * (1 + Shape.mostFieldIndexes(length));
    }

    /** The pattern counts twice, since a line keeps that of its first waiter after that one has gone. */
    static long ofWaiter(byte[] pattern) {
        return WAITER_BYTES + 2 * HeapCost.ofArray(pattern.length);
    }

    /** An identity's name and its place in the map take less than a row's own objects do. */
    static long ofGrants(Grants grants) {
        return ROW_BYTES + ofList(grants.readable()) + ofList(grants.writable());
    }

    private static long ofList(Who who) {
        return who.names() == null ? 0 : LIST_BYTES + NAME_BYTES * who.count();
    }

    /** The budget is not part of the state, so each step must give it before anything is checked. */
    void setBudget(long bytes) {
        budget = bytes;
    }

    long used() {
        return dataBytes + heldBytes;
    }

    long dataBytes() {
        return dataBytes;
    }

    /** The bytes are negative for something that has gone. */
    void addData(long bytes) {
        dataBytes += bytes;
    }

    /** The bytes are negative for a waiter or loan that has ended. */
    void hold(String identity, long bytes) {
        heldBytes += bytes;
        heldByIdentity.merge(identity, bytes, (had, more) -> had + more == 0 ? null : had + more);
    }

    /** Refuses more data unless it fits, or its step has removed as much since the data had the given size. */
    void requireRoom(long bytes, long dataBytesBefore) {
        if (dataBytes + bytes > dataBytesBefore && used() + bytes > unreservedBytes()) {
            throw full("Take some tuples");
        }
    }

    /** Refuses a step whose new tuples do not fit beside the removed ones, which it needs in case it is undone. */
    void requireRoomToReplace(long insertedBytes, long dataBytesBefore) {
        long room = Math.max(0, unreservedBytes() - heldBytes - dataBytesBefore) + reserveBytes();
        if (insertedBytes > room) {
            throw full("This step replaces more tuples than there is room to copy. Split it, take some tuples");
        }
    }

    /**
     * Refuses a waiter or loan for which there is no room. An identity may use the reserve only while it holds less than
     * is free there, so it always leaves some for the next. The reserve starts above the data, so it is also there when
     * the budget has fallen below what is stored.
     */
    void requireRoomToHold(String identity, long bytes) {
        long used = used() + bytes;
        if (used > unreservedBytes()
                && used + heldByIdentity.getOrDefault(identity, 0L)
                        > Math.max(unreservedBytes(), dataBytes) + reserveBytes()) {
            throw full("The identity " + identity + " has used its part of the reserve for waiters and loans. End some"
                    + " of them, take some tuples");
        }
    }

    private RefusedException full(String remedy) {
        return new RefusedException("The spaces are full: together they may take " + unreservedBytes()
                + " bytes of the replicas' memory budget of " + budget + ". " + remedy
                + ", or give the replicas larger heaps.");
    }

    private long unreservedBytes() {
        return budget - 2 * reserveBytes();
    }

    private long reserveBytes() {
        return budget / 16;
    }
}
