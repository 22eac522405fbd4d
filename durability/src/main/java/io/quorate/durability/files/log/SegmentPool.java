package io.quorate.durability.files.log;

import static java.util.Objects.requireNonNull;

import io.quorate.durability.disk.Disk;
import io.quorate.durability.disk.DiskFile;
import io.quorate.durability.files.format.FileHeader;
import io.quorate.durability.files.format.FileKind;
import io.quorate.durability.files.log.LogSegments.Segment;
import io.quorate.protocol.limits.ProtocolLimits;
import io.quorate.storage.StorageProvider.StorageLocation;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Objects;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Prepares the next log segment before it is needed, by reusing an obsolete segment's file or filling a new one with
 * zeros. A sync is several times faster if its file does not have to grow. Any thread may call it.
 *
 * <p>The log asks for the next segment on a second thread when the current one is half full. A free file only gets a
 * new header, because the records that it still holds then have the wrong salt. Records make a file grow only if one is
 * too large for a new segment, or if the log outruns the zeroing, for which it never waits.
 */
final class SegmentPool {
    /**
     * Segments start at this size and grow fourfold, so that a new cluster is quick to create and takes little space.
     */
    private static final int FIRST_BYTES = 256 * 1024;

    /**
     * Zeros are synced in steps of this size, because a sync of the log may have to wait for all unsynced data on its
     * disk.
     */
    private static final int STEP_BYTES = ProtocolLimits.MIB;

    private static final int ZEROS_BYTES = 64 * 1024;

    private final Disk disk;
    private final StorageLocation location;
    private final int segmentBytes;
    private final TreeSet<Long> free;
    private final ByteBuffer zeros;
    private @Nullable Segment newest;
    private boolean stopped;
    private volatile boolean awaited;

    SegmentPool(Disk disk, StorageLocation location, int segmentBytes) throws IOException {
        this.disk = disk;
        this.location = location;
        this.segmentBytes = segmentBytes;
        this.free = new TreeSet<>(FileKind.FREE.list(disk, location.logDirectory()));
        this.zeros = disk.allocate(Math.min(ZEROS_BYTES, segmentBytes));
    }

    /** Takes over a segment that was prepared before this start. */
    synchronized void adopt(Segment segment) {
        newest = segment;
    }

    /** The size of the segment after one of this size. */
    long bytesAfter(long previousBytes) {
        return Math.min(segmentBytes, Math.max(FIRST_BYTES, 4 * previousBytes));
    }

    /**
     * Returns the segment that the log needs now. If it is still being zeroed, that is cut short, and records make the
     * file grow.
     */
    Segment take(long sequence) throws IOException {
        awaited = true;
        try {
            return prepare(sequence, 0);
        } finally {
            awaited = false;
        }
    }

    /** Makes sure that this segment durably exists, unless a later one does, and returns the newest. */
    synchronized Segment prepare(long sequence, long previousBytes) throws IOException {
        if (newest != null && newest.sequence >= sequence) {
            return newest;
        }
        if (stopped) {
            throw new IOException("The log in " + location.logDirectory() + " has stopped");
        }
        // The pool stays stopped unless all of this succeeds, so that a failed write or sync is never retried.
        stopped = true;
        Path directory = location.logDirectory();
        Path draft = FileKind.FREE.in(directory, Objects.requireNonNullElse(free.pollLast(), sequence));
        FileHeader header = FileHeader.fresh(FileHeader.SEGMENT, sequence, disk);
        try (DiskFile file = disk.write(draft)) {
            file.truncate(segmentBytes);
            header.write(file, location);
            zero(file, file.size(), bytesAfter(previousBytes));
        }
        Segment segment = new Segment(sequence, FileKind.SEGMENT.in(directory, sequence), header);
        disk.rename(draft, segment.path);
        disk.syncDirectory(directory);
        newest = segment;
        stopped = false;
        return segment;
    }

    /** Writes zeros between two offsets, and syncs the file. It stops early if the log is waiting for a segment. */
    void zero(DiskFile file, long from, long to) throws IOException {
        long unsynced = 0;
        for (long at = from; at < to && !awaited; ) {
            int bytes = (int) Math.min(zeros.capacity() - at % zeros.capacity(), to - at);
            file.write(zeros.slice(0, bytes), at);
            at += bytes;
            unsynced += bytes;
            if (unsynced >= STEP_BYTES && at < to) {
                file.sync();
                unsynced = 0;
            }
        }
        file.sync();
    }

    /**
     * Turns an obsolete segment into a free file. The rename is synced first, so a crash cannot leave new bytes under
     * the old name.
     */
    synchronized void recycle(Segment segment) throws IOException {
        if (!stopped) {
            stopped = true;
            disk.rename(segment.path, FileKind.FREE.in(location.logDirectory(), segment.sequence));
            disk.syncDirectory(location.logDirectory());
            free.add(segment.sequence);
            stopped = false;
        }
    }

    /** Deletes one free file if there are more than this many, and says whether it did. */
    synchronized boolean shrink(int most) throws IOException {
        if (stopped || free.size() <= most) {
            return false;
        }
        disk.delete(FileKind.FREE.in(location.logDirectory(), requireNonNull(free.pollFirst())));
        disk.syncDirectory(location.logDirectory());
        return true;
    }

    /** Waits for the operation under way. No file is changed afterwards. */
    synchronized void stop() {
        stopped = true;
    }
}
