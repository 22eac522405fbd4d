package io.quorate.durability.files.log;

import io.quorate.codec.ByteReader;
import io.quorate.codec.MalformedException;
import io.quorate.durability.disk.Disk;
import io.quorate.durability.disk.DiskFile;
import io.quorate.durability.files.format.FileHeader;
import io.quorate.durability.files.format.FileKind;
import io.quorate.protocol.batch.Batch;
import io.quorate.protocol.vote.Decision;
import io.quorate.storage.StorageProvider.StorageLocation;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The log's segments in use. It reads records by position, which is a long with a segment's number in the upper half
 * and an offset in the lower. Any thread may call it.
 */
final class LogSegments {
    /** One file of the log. */
    static final class Segment {
        final long sequence;
        final Path path;

        /**
         * The header, or null if it is damaged. No record can be read without it, since the checksums need its salt.
         */
        final @Nullable FileHeader header;

        /** The highest instance of any batch, lock or decision in this segment. Only one thread at a time writes it. */
        private volatile long lastInstance;

        Segment(long sequence, Path path, @Nullable FileHeader header) {
            this.sequence = sequence;
            this.path = path;
            this.header = header;
        }

        void holds(RecordHeader record) {
            if (record.kind() != RecordHeader.Kind.VOTES && record.instance() > lastInstance) {
                lastInstance = record.instance();
            }
        }

        long position(int offset) {
            return (sequence << Integer.SIZE) | offset;
        }
    }

    private final Disk disk;
    private final NavigableMap<Long, Segment> bySequence = new TreeMap<>();

    LogSegments(Disk disk) {
        this.disk = disk;
    }

    /** Reads the header of each segment, and refuses those of another version or owner. */
    static List<Segment> find(Disk disk, StorageLocation location) throws IOException {
        List<Segment> found = new ArrayList<>();
        for (long sequence : FileKind.SEGMENT.list(disk, location.logDirectory())) {
            Path path = FileKind.SEGMENT.in(location.logDirectory(), sequence);
            FileHeader header = FileHeader.read(disk, path, FileHeader.SEGMENT, location);
            found.add(new Segment(sequence, path, header != null && header.sequence() == sequence ? header : null));
        }
        return found;
    }

    synchronized void add(Segment segment) {
        bySequence.put(segment.sequence, segment);
    }

    synchronized void remove(Segment segment) {
        bySequence.remove(segment.sequence);
    }

    synchronized int count() {
        return bySequence.size();
    }

    /** The oldest segment, if it comes before this one and holds nothing after this instance. */
    synchronized @Nullable Segment obsolete(long beforeSequence, long throughInstance) {
        Segment oldest = bySequence.get(bySequence.firstKey());
        return oldest != null && oldest.sequence < beforeSequence && oldest.lastInstance <= throughInstance
                ? oldest
                : null;
    }

    private synchronized @Nullable Segment at(long position) {
        return bySequence.get(position >>> Integer.SIZE);
    }

    /** The decision of this instance from its position, or null if that record or its batch is damaged or gone. */
    @Nullable
    Decision decision(long instance, long position) throws IOException {
        CertifiedBatchPosition certified = read(position, RecordHeader.Kind.DECISION, CertifiedBatchPosition::decode);
        if (certified == null || certified.certificate().instance() != instance) {
            return null;
        }
        Batch batch = batch(certified);
        return batch == null ? null : new Decision(batch, certified.certificate());
    }

    @Nullable
    Batch batch(CertifiedBatchPosition certified) throws IOException {
        Batch batch = read(certified.batchPosition(), RecordHeader.Kind.BATCH, Batch::decodeKnown);
        return batch != null && batch.instance() == certified.certificate().instance() ? batch : null;
    }

    /** The body of a record, or null if it is damaged or gone. */
    <T> @Nullable T read(long position, RecordHeader.Kind kind, ByteReader.Decoder<T> decoder) throws IOException {
        Segment segment = at(position);
        int offset = (int) position;
        if (segment == null || segment.header == null || offset < FileHeader.BYTES) {
            return null;
        }
        // Each read opens the file anew, because an interrupt closes a channel for all who share it. If the file is
        // reused during the read, its new salt makes the checksums fail.
        try (DiskFile file = disk.read(segment.path)) {
            ByteBuffer start = ByteBuffer.allocate(RecordHeader.BYTES);
            file.read(start, offset);
            RecordHeader record = RecordHeader.get(start.clear(), 0, segment.header, offset);
            if (record == null || record.kind() != kind || record.recordBytes() > file.size() - offset) {
                return null;
            }
            ByteBuffer body = ByteBuffer.allocate(record.recordBytes() - RecordHeader.BYTES);
            file.read(body, (long) offset + RecordHeader.BYTES);
            if (segment.header.checksum(offset, body.flip()) != record.bodyChecksum()) {
                return null;
            }
            return ByteReader.whole(body.slice(0, record.bodyBytes()), decoder);
        } catch (NoSuchFileException e) {
            return null;
        } catch (MalformedException e) {
            throw new IOException(
                    "The record at byte " + offset + " of " + segment.path + " passes its checksum, but "
                            + e.getMessage(),
                    e);
        }
    }
}
