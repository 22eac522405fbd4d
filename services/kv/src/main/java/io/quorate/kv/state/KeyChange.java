package io.quorate.kv.state;

import io.quorate.HeapCost;
import io.quorate.kv.wire.KvRowFormat;
import org.jspecify.annotations.Nullable;

/**
 * One write to one key, as the history keeps it. The size of the row that it wrote is not counted here: that row counts
 * as a current row, or as the {@code before} of the key's next change.
 *
 * @param before the row that it replaced, or null if the key was missing
 * @param after the row that it wrote, which may record a deletion
 * @param bytes how much it counts against the history's quota
 * @param elapsedMillis when it was made, on the clock of {@link RevisionedTable#elapsedMillis(io.quorate.Step)}
 */
record KeyChange(byte @Nullable [] before, byte[] after, int bytes, long elapsedMillis) {
    /** What a change counts against the quota in addition to its key and the row that it replaced. */
    static final int OVERHEAD_BYTES = 200;

    /**
     * The heap for this object, its slots in the history's queues, and its key's index entry when that has several
     * writers.
     */
    private static final int HEAP_BYTES = 352;

    KeyChange(byte @Nullable [] before, byte[] after, long elapsedMillis) {
        this(
                before,
                after,
                OVERHEAD_BYTES + 2 * KvRowFormat.keyLength(after) + (before == null ? 0 : before.length),
                elapsedMillis);
    }

    /** Returns the most heap that recording a key's deletion takes, not counting the deleted row. */
    static long deletionHeapBytes(int keyLength) {
        return HEAP_BYTES + HeapCost.ofArray(keyLength) + HeapCost.ofArray(KvRowFormat.longestDeletion(keyLength));
    }

    /** Returns how much heap it takes to keep this change. */
    long heapBytes() {
        return HEAP_BYTES
                + HeapCost.ofArray(KvRowFormat.keyLength(after))
                + (before == null ? 0 : HeapCost.ofArray(before.length))
                + (KvRowFormat.isDeletion(after) ? HeapCost.ofArray(after.length) : 0);
    }

    long revision() {
        return KvRowFormat.revision(after);
    }

    /** Returns its date by the replicas' clocks. Dates need not ascend, because those clocks can be set back. */
    long dateMillis() {
        return KvRowFormat.timeMillis(after);
    }
}
