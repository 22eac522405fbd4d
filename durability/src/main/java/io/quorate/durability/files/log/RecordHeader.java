package io.quorate.durability.files.log;

import io.quorate.durability.files.format.FileHeader;
import io.quorate.protocol.limits.ProtocolLimits;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The fixed-size start of every log record. It has its own checksum and begins with a value derived from its offset, so
 * a scan can find the next record after damaged bytes.
 *
 * @param instance the instance of the batch, lock or decision; for {@link Kind#VOTES}, that of the last decision
 * @param synced the offset in this segment below which everything was synced when this record was written
 * @param anchors the anchors after this record
 */
record RecordHeader(Kind kind, int bodyBytes, long instance, int synced, Anchors anchors, int bodyChecksum) {
    static final int BYTES = 48;
    static final int ALIGNMENT = 8;
    private static final int CHECKED_BYTES = BYTES - Integer.BYTES;
    private static final int MOST_BODY_BYTES = ProtocolLimits.frameBytes(ProtocolLimits.REQUEST_BYTES);

    /** The kinds of record. A kind is stored as its ordinal, so the order must not change. */
    enum Kind {
        /**
         * Holds all that the replica must remember about its votes, and replaces earlier records of them. Each segment
         * starts with one.
         */
        VOTES,
        BATCH,
        LOCK,
        DECISION,
        /** Has no body, and only records the synced offset. */
        MARK,
        /** Ends a segment, and says that the next one exists. */
        SEAL;

        private static final List<Kind> ALL = List.of(values());
    }

    /**
     * The offsets in this segment of the latest records of votes, decision and lock, which together give the current
     * votes. An offset is 0 if there is no such record. Every record repeats them, so a scan can tell whether damage
     * hid one of the three.
     */
    record Anchors(int votes, int decision, int lock) {
        static final Anchors NONE = new Anchors(0, 0, 0);

        Anchors after(Kind kind, int offset) {
            return switch (kind) {
                case VOTES -> new Anchors(offset, 0, 0);
                case DECISION -> new Anchors(votes, offset, 0);
                case LOCK -> new Anchors(votes, decision, offset);
                case BATCH, MARK, SEAL -> this;
            };
        }
    }

    static int recordBytes(int bodyBytes) {
        return BYTES + ((bodyBytes + ALIGNMENT - 1) & -ALIGNMENT);
    }

    int recordBytes() {
        return recordBytes(bodyBytes);
    }

    /** Fills the first bytes of {@code record}, which will lie at this offset of the segment. */
    void put(ByteBuffer record, FileHeader segment, int offset) {
        ByteBuffer header = record.slice(0, BYTES);
        header.putLong(segment.salt() + offset).putLong(instance);
        header.putInt(Kind.ALL.indexOf(kind)).putInt(bodyBytes).putInt(synced);
        header.putInt(anchors.votes()).putInt(anchors.decision()).putInt(anchors.lock());
        header.putInt(bodyChecksum).putInt(segment.checksum(offset, record.slice(0, CHECKED_BYTES)));
    }

    /**
     * Decodes the header at this index of the buffer. It returns null unless a header was written at this offset of
     * this segment.
     */
    static @Nullable RecordHeader get(ByteBuffer buffer, int index, FileHeader segment, int offset) {
        if (buffer.getLong(index) != segment.salt() + offset
                || buffer.getInt(index + CHECKED_BYTES)
                        != segment.checksum(offset, buffer.slice(index, CHECKED_BYTES))) {
            return null;
        }
        ByteBuffer header = buffer.slice(index, BYTES).position(Long.BYTES);
        long instance = header.getLong();
        int kind = header.getInt();
        int bodyBytes = header.getInt();
        int synced = header.getInt();
        Anchors anchors = new Anchors(header.getInt(), header.getInt(), header.getInt());
        // A checksum shows only that the bytes are as they were written. Recovery computes offsets from these fields,
        // so their ranges are checked too.
        if (!isWithin(kind, 0, Kind.ALL.size() - 1)
                || !isWithin(bodyBytes, 0, MOST_BODY_BYTES)
                || !isWithin(instance, 0, Long.MAX_VALUE / 4)
                || !isWithin(synced, FileHeader.BYTES, offset)
                || !isWithin(anchors.votes(), FileHeader.BYTES, offset)) {
            return null;
        }
        return new RecordHeader(Kind.ALL.get(kind), bodyBytes, instance, synced, anchors, header.getInt());
    }

    private static boolean isWithin(long value, long least, long most) {
        return value >= least && value <= most;
    }
}
