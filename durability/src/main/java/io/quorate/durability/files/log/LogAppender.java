package io.quorate.durability.files.log;

import static java.util.Objects.requireNonNull;

import io.quorate.codec.ByteWriter;
import io.quorate.codec.Encodable;
import io.quorate.durability.disk.Disk;
import io.quorate.durability.disk.DiskFile;
import io.quorate.durability.files.format.FileHeader;
import io.quorate.durability.files.log.LogSegments.Segment;
import io.quorate.durability.files.log.RecordHeader.Anchors;
import io.quorate.durability.files.log.RecordHeader.Kind;
import io.quorate.protocol.batch.Batch;
import io.quorate.protocol.limits.ProtocolLimits;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * Writes records at the end of the log, and moves on to the next segment when one is full. One thread at a time may use
 * it.
 *
 * <ul>
 *   <li>Every record carries the offset up to which its segment was synced. Recovery uses it to tell a torn write,
 *       which is harmless, from damage to a record that a vote relied on.
 *   <li>Every segment begins with a record of the replica's votes, so older segments can be deleted without losing
 *       them.
 * </ul>
 */
final class LogAppender implements Closeable {
    private static final int FIRST_BUFFER_BYTES = 4096;
    private static final int MOST_BUFFER_BYTES = 8 * ProtocolLimits.MIB;
    private static final Encodable NO_BODY = writer -> {};

    private final Disk disk;
    private final LogSegments segments;
    private final SegmentPool pool;
    private StoredVotes votes;
    private Segment segment;
    private DiskFile file;
    private long segmentBytes;
    private Anchors anchors;

    /** Holds the bytes just below {@link #end} that are not yet written. */
    private ByteBuffer buffer;

    private int end;
    private int synced;

    /** The synced offset that the last record carries. */
    private int recordedSynced;

    /** Whether any record other than a mark has been added since the last sync. */
    private boolean unsynced;

    /** Continues a log from this end. All before it must be durable, and no trace of a record may follow it. */
    LogAppender(Disk disk, LogSegments segments, SegmentPool pool, LogScan.End from, StoredVotes votes)
            throws IOException {
        this.disk = disk;
        this.segments = segments;
        this.pool = pool;
        this.votes = votes;
        buffer = disk.allocate(FIRST_BUFFER_BYTES);
        segment = from.segment();
        anchors = from.anchors();
        end = from.offset();
        synced = end;
        recordedSynced = end;
        file = disk.write(segment.path);
        segmentBytes = file.size();
        segments.add(segment);
    }

    StoredVotes votes() {
        return votes;
    }

    long sequence() {
        return segment.sequence;
    }

    long segmentBytes() {
        return segmentBytes;
    }

    boolean isHalfFull() {
        return end >= segmentBytes / 2;
    }

    /** Adds a batch, and returns its position in the log. */
    long addBatch(Batch batch) throws IOException {
        return add(Kind.BATCH, batch.instance(), batch);
    }

    void addLock(long instance, CertifiedBatchPosition lock) throws IOException {
        add(Kind.LOCK, instance, lock);
        votes = votes.withLock(lock);
    }

    /** Adds a decision, and returns its position in the log. */
    long addDecision(long instance, CertifiedBatchPosition decision) throws IOException {
        long position = add(Kind.DECISION, instance, decision);
        votes = votes.withDecision(decision.certificate());
        return position;
    }

    void addVotes(StoredVotes changed) throws IOException {
        add(Kind.VOTES, changed.decided(), changed);
        votes = changed;
    }

    /**
     * Adds a record of the synced offset unless one has it already, so that damage just below it is not taken for a
     * torn write.
     */
    void mark() throws IOException {
        if (recordedSynced < synced) {
            add(Kind.MARK, 0, NO_BODY);
        }
    }

    /** Durably records the votes and then a mark. This takes two syncs, so it is used only at a start or a stop. */
    void settle(StoredVotes changed) throws IOException {
        addVotes(changed);
        sync(true);
        mark();
        flush();
        file.sync();
    }

    /** Hands everything that was added to the operating system. */
    void flush() throws IOException {
        if (buffer.position() > 0) {
            file.write(buffer.flip(), end - buffer.limit());
            buffer.clear();
        }
    }

    /**
     * Writes everything that was added, and counts it as synced.
     *
     * @param durably false to skip the disk's sync, if surviving the end of the process is enough
     */
    void sync(boolean durably) throws IOException {
        flush();
        if (unsynced) {
            if (durably) {
                file.sync();
            }
            synced = end;
            unsynced = false;
        }
    }

    /** Syncs the segment to the disk, including what {@code sync(false)} has only counted as synced. */
    void force() throws IOException {
        unsynced = true;
        sync(true);
    }

    private long add(Kind kind, long instance, Encodable body) throws IOException {
        int bodyBytes = body.encodedBytes();
        long withSeal = (long) end + RecordHeader.recordBytes(bodyBytes) + RecordHeader.BYTES;
        if (withSeal > segmentBytes && end > FileHeader.BYTES) {
            roll();
        }
        // A record that is larger than a whole segment makes the file grow.
        return put(kind, instance, body, bodyBytes);
    }

    /**
     * Seals this segment and starts the next. Recovery relies on the order: the next segment exists before the seal is
     * written, and gets no record until all of this one is durable.
     */
    private void roll() throws IOException {
        Segment next = pool.take(segment.sequence + 1);
        put(Kind.SEAL, 0, NO_BODY, 0);
        force();
        file.close();
        file = disk.write(next.path);
        segmentBytes = Math.max(file.size(), pool.bytesAfter(segmentBytes));
        segment = next;
        segments.add(next);
        end = FileHeader.BYTES;
        synced = end;
        put(Kind.VOTES, votes.decided(), votes, votes.encodedBytes());
    }

    private long put(Kind kind, long instance, Encodable body, int bodyBytes) throws IOException {
        int bytes = RecordHeader.recordBytes(bodyBytes);
        boolean buffered = makeRoom(bytes);
        ByteBuffer record = buffered ? buffer.slice(buffer.position(), bytes) : ByteBuffer.allocate(bytes);
        body.encode(ByteWriter.into(record.position(RecordHeader.BYTES)));
        while (record.hasRemaining()) {
            record.put((byte) 0);
        }
        int offset = end;
        FileHeader salted = requireNonNull(segment.header);
        int checksum = salted.checksum(offset, record.position(RecordHeader.BYTES));
        anchors = anchors.after(kind, offset);
        RecordHeader header = new RecordHeader(kind, bodyBytes, instance, synced, anchors, checksum);
        header.put(record, salted, offset);
        segment.holds(header);
        if (buffered) {
            buffer.position(buffer.position() + bytes);
        } else {
            file.write(record.clear(), offset);
        }
        end += bytes;
        recordedSynced = synced;
        unsynced |= kind != Kind.MARK;
        return segment.position(offset);
    }

    /**
     * Flushes or enlarges the buffer for a record. It returns false, with the buffer empty, if the record is too large
     * to buffer.
     */
    private boolean makeRoom(int bytes) throws IOException {
        if (bytes > buffer.remaining()) {
            int wanted = buffer.position() + bytes;
            if (wanted > MOST_BUFFER_BYTES) {
                flush();
                wanted = bytes;
            }
            if (wanted > buffer.capacity() && wanted <= MOST_BUFFER_BYTES) {
                buffer = disk.allocate(Integer.highestOneBit(wanted - 1) << 1).put(buffer.flip());
            }
        }
        return bytes <= buffer.remaining();
    }

    @Override
    public void close() throws IOException {
        file.close();
    }
}
