package io.quorate.kv;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quorate.kv.wire.KvRowFormat;
import java.time.Instant;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** One version of a key: its value, and who wrote it when. In a watch or a history it may record a deletion. Immutable. */
public final class Entry {
    private final byte[] row;

    Entry(byte[] row) {
        this.row = row;
    }

    /** A copy of the key. */
    public byte[] key() {
        return KvRowFormat.key(row);
    }

    /** The key, read as UTF-8. */
    public String keyText() {
        return new String(key(), UTF_8);
    }

    /** A copy of the value. A deletion's is empty. */
    public byte[] value() {
        return KvRowFormat.value(row);
    }

    /** The value, read as UTF-8. */
    public String text() {
        return new String(value(), UTF_8);
    }

    /** The store's revision that wrote it. All the changes of one transaction have the same. */
    public long revision() {
        return KvRowFormat.revision(row);
    }

    /** The date of that revision, by the replicas' clocks. */
    public Instant time() {
        return Instant.ofEpochMilli(KvRowFormat.timeMillis(row));
    }

    /** The identity that wrote it. The deletions at a lease's end are its owner's. */
    public String writer() {
        return KvRowFormat.writer(row);
    }

    /** The id of the lease that the key ends with, or 0 if it has none. */
    public long lease() {
        return isDeletion() ? KvRowFormat.NO_LEASE : KvRowFormat.lease(row);
    }

    /** Whether it records that the key was deleted. */
    public boolean isDeletion() {
        return KvRowFormat.isDeletion(row);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Entry entry && Arrays.equals(row, entry.row);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(row);
    }

    @Override
    public String toString() {
        return "Entry[revision " + revision() + ", " + KvRowFormat.keyLength(row) + "-byte key, "
                + (isDeletion() ? "deleted" : (row.length - KvRowFormat.valueOffset(row)) + "-byte value") + "]";
    }
}
