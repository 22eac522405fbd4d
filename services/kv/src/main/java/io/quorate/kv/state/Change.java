package io.quorate.kv.state;

import io.quorate.kv.wire.Rows;
import org.jspecify.annotations.Nullable;

/**
 * One write to one key: the row that it replaced, and its own, which may record a deletion.
 *
 * @param bytes about what keeping it adds to the heap. A value that it wrote counts as current, or in the next change.
 */
record Change(byte @Nullable [] before, byte[] after, int bytes) {
    /** This object, its places in the log and the index, and the header of a deletion's row. */
    static final int OVERHEAD_BYTES = 200;

    Change(byte @Nullable [] before, byte[] after) {
        this(before, after, OVERHEAD_BYTES + 2 * Rows.keyLength(after) + (before == null ? 0 : before.length));
    }

    long revision() {
        return Rows.revision(after);
    }

    long timeMillis() {
        return Rows.timeMillis(after);
    }
}
