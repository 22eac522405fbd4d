package io.quorate.kv.state;

import io.quorate.HeapCost;
import io.quorate.kv.wire.Rows;
import org.jspecify.annotations.Nullable;

/**
 * One write to one key: the row that it replaced, and its own, which may record a deletion. A value that it wrote counts
 * as current, or in the next change.
 *
 * @param bytes what it counts for in the history's quota
 * @param elapsedMillis when it was made, by {@link Table#elapsedMillis(io.quorate.Step)}
 */
record Change(byte @Nullable [] before, byte[] after, int bytes, long elapsedMillis) {
    /** What a change counts for in the quota beside its key and the row that it replaced. */
    static final int OVERHEAD_BYTES = 200;

    /** This object, its places in the history's lists, and the index entry and trail of a key with several writers. */
    private static final int HEAP_BYTES = 352;

    Change(byte @Nullable [] before, byte[] after, long elapsedMillis) {
        this(
                before,
                after,
                OVERHEAD_BYTES + 2 * Rows.keyLength(after) + (before == null ? 0 : before.length),
                elapsedMillis);
    }

    /** The most heap that the change which deletes a key takes, beside the row that it deletes. */
    static long deletionHeapBytes(int keyLength) {
        return HEAP_BYTES + HeapCost.ofArray(keyLength) + HeapCost.ofArray(Rows.longestDeletion(keyLength));
    }

    /** What keeping it adds to the heap. */
    long heapBytes() {
        return HEAP_BYTES
                + HeapCost.ofArray(Rows.keyLength(after))
                + (before == null ? 0 : HeapCost.ofArray(before.length))
                + (Rows.isDeletion(after) ? HeapCost.ofArray(after.length) : 0);
    }

    long revision() {
        return Rows.revision(after);
    }

    /** The date that the replicas' clocks gave it. A later change has an earlier one if they were set back. */
    long dateMillis() {
        return Rows.timeMillis(after);
    }
}
