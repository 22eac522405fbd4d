package io.quorate.durability.files.log;

import static java.util.Objects.requireNonNull;

import io.quorate.durability.disk.Disk;
import io.quorate.durability.disk.DiskFile;
import io.quorate.durability.files.format.FileHeader;
import io.quorate.durability.files.log.LogScan.End;
import io.quorate.durability.files.log.LogSegments.Segment;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes a log ready for appending, according to what {@link LogScan} found: it erases a torn write, or records a loss
 * of votes in a new segment. If the replica crashes at any point of this, the next scan reaches a verdict that is at
 * least as safe.
 */
final class LogRecovery {
    private static final Logger LOG = LoggerFactory.getLogger(LogRecovery.class);
    private static final int COPY_BYTES = 256 * 1024;
    private static final int LOGGED_DAMAGE = 10;

    private LogRecovery() {}

    /** Starts a new segment with these votes. */
    static LogAppender begin(Disk disk, LogSegments segments, SegmentPool pool, long sequence, StoredVotes votes)
            throws IOException {
        return start(disk, segments, pool, End.ofEmpty(pool.prepare(sequence, 0)), votes);
    }

    /** Makes what the scan found durable, and returns the appender that continues it. */
    static LogAppender resume(Disk disk, Path directory, LogScan scan, SegmentPool pool, boolean synced)
            throws IOException {
        scan.damage.stream().limit(LOGGED_DAMAGE).forEach(damage -> LOG.warn("The log is damaged: {}", damage));
        disk.syncDirectory(directory);
        StoredVotes votes = scan.stored().withUnsyncedBoot(synced ? null : disk.bootId());
        if (scan.loss() != null) {
            LOG.warn("This replica has lost its votes, and must rejoin before it votes again: {}", scan.loss());
            return afterLoss(disk, scan, pool, votes);
        }
        End end = requireNonNull(scan.tail());
        if (scan.isTorn()) {
            LOG.info("Cutting a torn write at byte {} of {}", end.offset(), end.segment().path);
        }
        rewrite(disk, end, scan.stored().unsyncedBoot() == null ? end.synced() : FileHeader.BYTES);
        if (end.sealed()) {
            end = End.ofEmpty(scan.unused.get(0));
        }
        adoptOrReplaceNext(scan, end.segment(), pool);
        try (DiskFile file = disk.write(end.segment().path)) {
            // Erase all the rest of the file, since part of an old torn record could be completed by a later torn
            // write.
            pool.zero(file, end.offset(), file.size());
        }
        return start(disk, scan.segments, pool, end, votes);
    }

    /**
     * Reuses the prepared next segment, and makes sure that the log has a segment of the current format version. An
     * earlier release would take this release's records for damage. It reads every segment's header before it changes
     * anything, so one newer header makes it refuse the log instead.
     */
    private static void adoptOrReplaceNext(LogScan scan, Segment tail, SegmentPool pool) throws IOException {
        for (int i = scan.unused.size() - 1; i >= 0; i--) {
            Segment next = scan.unused.get(i);
            if (next.sequence == tail.sequence || !requireNonNull(next.header).isOfEarlierVersion()) {
                pool.adopt(next);
                break;
            }
            pool.recycle(next);
        }
        if (requireNonNull(tail.header).isOfEarlierVersion()) {
            pool.prepare(tail.sequence + 1, 0);
        }
    }

    /**
     * Records the loss in a new segment. The old segments are not repaired, so if the new one disappears, the next scan
     * finds the same loss.
     */
    private static LogAppender afterLoss(Disk disk, LogScan scan, SegmentPool pool, StoredVotes votes)
            throws IOException {
        End tail = scan.tail();
        if (tail != null) {
            rewrite(disk, tail, FileHeader.BYTES);
        }
        for (Segment segment : scan.unused) {
            scan.segments.add(segment);
        }
        return begin(disk, scan.segments, pool, scan.lastSequence + 1, votes);
    }

    /**
     * Writes the segment's bytes from this offset on again, and syncs them. After a failed sync, Linux still returns
     * bytes that no later sync will store unless they are written again.
     */
    private static void rewrite(Disk disk, End end, int from) throws IOException {
        try (DiskFile file = disk.write(end.segment().path)) {
            ByteBuffer bytes = ByteBuffer.allocate(Math.min(COPY_BYTES, end.offset() - from));
            for (int at = from; at < end.offset(); at += bytes.capacity()) {
                file.read(bytes.clear().limit(Math.min(bytes.capacity(), end.offset() - at)), at);
                file.write(bytes.flip(), at);
            }
            file.sync();
        }
    }

    private static LogAppender start(Disk disk, LogSegments segments, SegmentPool pool, End end, StoredVotes votes)
            throws IOException {
        LogAppender appender = new LogAppender(disk, segments, pool, end, votes);
        try {
            appender.settle(votes);
            return appender;
        } catch (IOException | RuntimeException e) {
            appender.close();
            throw e;
        }
    }
}
