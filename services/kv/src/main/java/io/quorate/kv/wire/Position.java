package io.quorate.kv.wire;

import io.quorate.codec.MalformedException;
import io.quorate.codec.Sink;
import io.quorate.codec.Source;

/** A place among the changes: after all those of earlier revisions, and after so many of this one. */
public record Position(long revision, int offset) {
    public Position {
        Limits.requireWithin("The revision to watch from", revision, 1, Long.MAX_VALUE);
        Limits.requireWithin("An offset in a revision", offset, 0, Limits.ENTRIES);
    }

    public static Position read(Source in) throws MalformedException {
        return new Position(in.getLong(), in.getInt());
    }

    public Sink write(Sink out) {
        return out.putLong(revision).putInt(offset);
    }
}
