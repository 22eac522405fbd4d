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
 * <p>The header has 48 bytes. The body follows, padded with zeros to a multiple of 8. A header whose kind, length,
 * instance, synced offset or anchor of votes is out of range counts as bad bytes, even if its checksum passes.
 *
 * <pre>
 * Offset  Bytes  Field
 *      0      8  the file's salt plus the record's offset
 *      8      8  instance
 *     16      4  kind
 *     20      4  length of the body, without padding
 *     24      4  synced offset
 *     28     12  anchors: votes, decision and lock
 *     40      4  salted checksum of the padded body
 *     44      4  salted checksum of the preceding 44 bytes
 * </pre>
 *
 * <p>Kind 0, VOTES, holds a byte that says whether votes were lost, and four optional values: the regency, the last
 * decision's certificate, the lock as in a LOCK, and the boot id (32 bytes). The boot id is present while the log is
 * open in unsynced mode, where synced only means handed to the operating system. A VOTES is written first in each
 * segment, at a start and a clean stop, and for a new regency, a change in the loss or a skip to a checkpoint.
 *
 * <p>Kind 1, BATCH, holds a batch, and is written once, before the first record that names it. Kind 2, LOCK, holds the
 * position of its batch (segment number and offset, 4 bytes each) and the WRITE certificate, and is written before the
 * replica accepts. Kind 3, DECISION, holds such a position and the ACCEPT certificate.
 *
 * <p>Kinds 4 and 5 have no body. A MARK is written after each sync, before that is reported, and is not synced itself.
 * A SEAL is synced before the next segment gets a record.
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
