package io.quorate.kv.state;

import io.quorate.kv.wire.Rows;
import org.jspecify.annotations.Nullable;

/** One write to one key: the row that it replaced, and its own, which may record a deletion. */
record Change(byte @Nullable [] before, byte[] after) {
    /** This object, its places in the log and the index, and the header of a deletion's row. */
    private static final int OVERHEAD_BYTES = 200;

    long revision() {
        return Rows.revision(after);
    }

    long timeMillis() {
        return Rows.timeMillis(after);
    }

    /** About what keeping it adds to the heap. A value that it wrote counts as current, or in the change after it. */
    long bytes() {
        return OVERHEAD_BYTES + 2L * Rows.keyLength(after) + (before == null ? 0 : before.length);
    }
}
