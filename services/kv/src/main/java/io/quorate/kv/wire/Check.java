package io.quorate.kv.wire;

import org.jspecify.annotations.Nullable;

/** A transaction's condition: that a key has this value, or else that it has this revision, where missing is 0. */
public record Check(byte[] key, byte @Nullable [] value, long revision, boolean negated) {
    public Check {
        Limits.requireKey(key);
        Limits.requireRevision(revision);
    }

    static Check read(Cursor in) {
        byte[] key = in.readString();
        boolean negated = in.readFlag();
        return in.readFlag()
                ? new Check(key, in.readString(), 0, negated)
                : new Check(key, null, in.readLong(), negated);
    }

    void write(Sink out) {
        out.putString(key).putFlag(negated).putFlag(value != null);
        if (value != null) {
            out.putString(value);
        } else {
            out.putLong(revision);
        }
    }

    public boolean holdsFor(byte @Nullable [] row) {
        boolean matches = value != null
                ? row != null && Rows.hasValue(row, value, 0)
                : revision == (row == null ? 0 : Rows.revision(row));
        return matches != negated;
    }
}
