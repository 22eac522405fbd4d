package io.quorate.kv.wire;

import io.quorate.codec.MalformedException;
import io.quorate.codec.Sink;
import io.quorate.codec.Source;

/**
 * Where a watch goes on in the history: at this revision, after skipping {@code offset} of its changes. The offset is
 * needed because the changes of one transaction may fill several pages.
 */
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
