package io.quorate.durability.files;

import static java.util.Objects.requireNonNull;

import io.quorate.chain.Limits;
import io.quorate.durability.disk.Disk;
import io.quorate.durability.disk.DiskFile;
import io.quorate.durability.files.Segments.Segment;
import io.quorate.storage.StorageProvider.Place;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Objects;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Readies the next segment before it is needed, from an obsolete one if it can. A sync that need not grow its file is
 * several times faster. For any thread.
 */
final class SegmentPool {
    /** Segments start this small and grow fourfold, so that a new cluster is quick to make and takes little room. */
    private static final int FIRST_BYTES = 256 * 1024;

    /** A sync of the log may have to wait for whatever else is unsynced on its disk. */
    private static final int STEP_BYTES = Limits.MIB;

    private static final int ZEROS_BYTES = 64 * 1024;

    private final Disk disk;
    private final Place place;
    private final int segmentBytes;
    private final TreeSet<Long> free;
    private final ByteBuffer zeros;
    private @Nullable Segment newest;
    private boolean stopped;
    private volatile boolean awaited;

    SegmentPool(Disk disk, Place place, int segmentBytes) throws IOException {
        this.disk = disk;
        this.place = place;
        this.segmentBytes = segmentBytes;
        this.free = new TreeSet<>(FileKind.FREE.list(disk, place.logDirectory()));
        this.zeros = disk.allocate(Math.min(ZEROS_BYTES, segmentBytes));
    }

    /** Takes over a segment that an earlier run made ready. */
    synchronized void adopt(Segment segment) {
        newest = segment;
    }

    /** The size of the segment after one of this size. */
    long bytesAfter(long previousBytes) {
        return Math.min(segmentBytes, Math.max(FIRST_BYTES, 4 * previousBytes));
    }

    /** The segment that the log needs now. If it is not ready, its zeroing is cut short and records make it grow. */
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
            throw new IOException("The log in " + place.logDirectory() + " has stopped");
        }
        // It stays stopped unless all of this succeeds, so that no failed write or sync is tried again.
        stopped = true;
        Path directory = place.logDirectory();
        Path draft = FileKind.FREE.in(directory, Objects.requireNonNullElse(free.pollLast(), sequence));
        FileHeader header = FileHeader.fresh(FileHeader.SEGMENT, sequence, disk);
        try (DiskFile file = disk.write(draft)) {
            file.truncate(segmentBytes);
            header.write(file, place);
            zero(file, file.size(), bytesAfter(previousBytes));
        }
        Segment segment = new Segment(sequence, FileKind.SEGMENT.in(directory, sequence), header);
        disk.rename(draft, segment.path);
        disk.syncDirectory(directory);
        newest = segment;
        stopped = false;
        return segment;
    }

    /** Writes zeros between two offsets, unless the log is waiting, and leaves the file synced. */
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

    /** Takes back an obsolete segment. Its old name is durably gone before the file can be written again. */
    synchronized void recycle(Segment segment) throws IOException {
        if (!stopped) {
            stopped = true;
            disk.rename(segment.path, FileKind.FREE.in(place.logDirectory(), segment.sequence));
            disk.syncDirectory(place.logDirectory());
            free.add(segment.sequence);
            stopped = false;
        }
    }

    /** Deletes one free file if there are more than this many, and says whether it did. */
    synchronized boolean shrink(int most) throws IOException {
        if (stopped || free.size() <= most) {
            return false;
        }
        disk.delete(FileKind.FREE.in(place.logDirectory(), requireNonNull(free.pollFirst())));
        disk.syncDirectory(place.logDirectory());
        return true;
    }

    /** Waits for the step under way. No file is touched afterwards. */
    synchronized void stop() {
        stopped = true;
    }
}
