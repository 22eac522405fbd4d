package io.quorate.kv.wire;

/** A place among the changes: after all those of earlier revisions, and after so many of this one. */
public record Position(long revision, int offset) {
    public Position {
        Limits.requireWithin("The revision to watch from", revision, 1, Long.MAX_VALUE);
        Limits.requireWithin("An offset in a revision", offset, 0, Limits.ENTRIES);
    }

    public static Position read(Cursor in) {
        return new Position(in.readLong(), in.readInt());
    }

    public Sink write(Sink out) {
        return out.putLong(revision).putInt(offset);
    }
}
