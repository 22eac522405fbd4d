package io.quorate.kv.wire;

import io.quorate.codec.ByteReader;
import io.quorate.codec.ByteWriter;
import io.quorate.codec.MalformedException;

/**
 * Where a watch goes on in the history: at this revision, after skipping {@code offset} of its changes. The offset is
 * needed because the changes of one transaction may fill several pages.
 */
public record WatchPosition(long revision, int offset) {
    public WatchPosition {
        KvLimits.requireWithin("The revision to watch from", revision, 1, Long.MAX_VALUE);
        KvLimits.requireWithin("An offset in a revision", offset, 0, KvLimits.ENTRIES);
    }

    public static WatchPosition read(ByteReader in) throws MalformedException {
        return new WatchPosition(in.getLong(), in.getInt());
    }

    public ByteWriter write(ByteWriter out) {
        return out.putLong(revision).putInt(offset);
    }
}
