package io.quorate.kv.wire;

import io.quorate.codec.ByteReader;
import io.quorate.codec.ByteWriter;
import io.quorate.codec.MalformedException;
import org.jspecify.annotations.Nullable;

/**
 * A condition of a transaction: that a key has a given value or, if {@code value} is null, that it was last written at
 * a given revision. A missing key has revision 0.
 */
public record KvCondition(byte[] key, byte @Nullable [] value, long revision, boolean negated) {
    public KvCondition {
        KvLimits.requireKey(key);
        KvLimits.requireRevision(revision);
    }

    static KvCondition read(ByteReader in) throws MalformedException {
        byte[] key = in.getBytes();
        boolean negated = in.getBoolean();
        return in.getBoolean()
                ? new KvCondition(key, in.getBytes(), 0, negated)
                : new KvCondition(key, null, in.getLong(), negated);
    }

    void write(ByteWriter out) {
        out.putBytes(key).putBoolean(negated).putBoolean(value != null);
        if (value != null) {
            out.putBytes(value);
        } else {
            out.putLong(revision);
        }
    }

    /** Tests the condition against the key's current row, which is null if the key is missing. */
    public boolean holdsFor(byte @Nullable [] row) {
        boolean matches = value != null
                ? row != null && KvRowFormat.hasValue(row, value, 0)
                : revision == (row == null ? 0 : KvRowFormat.revision(row));
        return matches != negated;
    }
}
