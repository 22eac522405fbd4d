package io.quorate.durability.files.log;

import io.quorate.codec.ByteReader;
import io.quorate.crypto.Digest;
import io.quorate.durability.disk.Disk;
import io.quorate.durability.disk.DiskFile;
import io.quorate.durability.files.format.FileDamage;
import io.quorate.durability.files.format.FileHeader;
import io.quorate.durability.files.format.FileKind;
import io.quorate.durability.files.log.LogSegments.Segment;
import io.quorate.durability.files.log.RecordHeader.Anchors;
import io.quorate.durability.files.log.RecordHeader.Kind;
import io.quorate.protocol.batch.Batch;
import io.quorate.protocol.vote.Decision;
import io.quorate.protocol.vote.LockedBatch;
import io.quorate.protocol.vote.VotingState;
import io.quorate.storage.StorageProvider.StorageLocation;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads a whole log without changing it, indexes its decisions, and judges whether the replica's votes are intact. A
 * replica that has forgotten a vote could contradict it, so any doubt about the newest votes counts as a loss, after
 * which the replica must rejoin before it votes.
 *
 * <p>The tail is the last segment that holds any record. A torn write is one that a crash cut short before it was
 * synced. No vote relied on it, so it is simply dropped.
 *
 * <p>Each record's header says how far its segment had been synced when it was written, and has anchors, which point to
 * the records that hold the newest votes, decision and lock. A few empty segments are prepared ahead of the tail.
 *
 * <pre>
 * Found                                                                     Verdict
 * bad bytes in the tail, at or past every synced offset that it records     torn: the log ends there
 * other bad bytes, a bad header or a missing segment, if a later record's
 *     anchors show that no part of the votes was there                      damage: those decisions are absent
 * the same, with no such later record                                       loss
 * bad bytes that only torn records show to have been synced                 loss
 * a bad header after the tail                                               loss
 * after the tail, a missing segment, or more than are ever prepared         loss
 * no record at all                                                          loss
 * a lock whose batch is damaged or missing                                  loss
 * a log left open in unsynced mode, if the machine has rebooted since       loss
 * </pre>
 */
public final class LogScan {
    private static final int WINDOW_BYTES = 256 * 1024;

    /**
     * Where a segment's valid records end.
     *
     * @param synced the offset below which the segment is known to be durable
     */
    record End(Segment segment, int offset, int synced, Anchors anchors, boolean sealed) {
        static End ofEmpty(Segment segment) {
            return new End(segment, FileHeader.BYTES, FileHeader.BYTES, Anchors.NONE, false);
        }
    }

    final LogSegments segments;
    final DecisionIndex index = new DecisionIndex();
    final List<FileDamage> damage = new ArrayList<>();

    /** The segments after the tail. */
    final List<Segment> unused;

    final long lastSequence;

    private final Disk disk;
    private final ByteBuffer window;
    private @Nullable End end;
    private @Nullable String loss;
    private boolean torn;

    /**
     * With {@link #known}, the last point at which all of the votes were readable. After a loss, the votes are taken
     * from there.
     */
    private @Nullable Segment knownSegment;

    private Anchors known = Anchors.NONE;
    private boolean inDoubt;
    private StoredVotes stored = StoredVotes.NONE;
    private @Nullable LockedBatch lock;

    public LogScan(Disk disk, StorageLocation location) throws IOException {
        this.disk = disk;
        segments = new LogSegments(disk);
        List<Segment> found = LogSegments.find(disk, location);
        lastSequence = found.isEmpty() ? 0 : found.get(found.size() - 1).sequence;
        window = disk.allocate(windowBytes(found));
        int used = found.size();
        int tailSynced = 0;
        while (used > 0 && (tailSynced = highestSynced(found.get(used - 1))) == 0) {
            used--;
        }
        unused = found.subList(used, found.size());
        for (int i = 0; i < used; i++) {
            Segment segment = found.get(i);
            if (end != null && end.sealed() && end.segment().sequence + 1 != segment.sequence) {
                onDamage(FileKind.SEGMENT.in(location.logDirectory(), end.segment().sequence + 1), 0, "it is missing");
            }
            segments.add(segment);
            end = walk(segment, i == used - 1 ? tailSynced : Integer.MAX_VALUE);
        }
        judgeEnd(location);
        readVotes();
    }

    private int windowBytes(List<Segment> found) throws IOException {
        long largest = RecordHeader.BYTES;
        for (int i = 0; i < found.size() && largest < WINDOW_BYTES; i++) {
            try (DiskFile file = disk.read(found.get(i).path)) {
                largest = Math.max(largest, file.size());
            }
        }
        return (int) Math.min(largest, WINDOW_BYTES);
    }

    /** The highest synced offset that a segment records, or 0 if it has no record. */
    private int highestSynced(Segment segment) throws IOException {
        int synced = 0;
        if (segment.header != null) {
            try (SegmentCursor cursor = new SegmentCursor(disk, segment.path, segment.header, window)) {
                for (RecordHeader record = cursor.next(); record != null; record = cursor.next()) {
                    synced = Math.max(synced, record.synced());
                }
            }
        }
        return synced;
    }

    /**
     * Reads a segment's records up to its seal, or up to a torn write. Bad bytes below {@code synced} are damage, and
     * are skipped.
     */
    private End walk(Segment segment, int synced) throws IOException {
        if (segment.header == null) {
            onDamage(segment.path, 0, "its header is damaged");
            return End.ofEmpty(segment);
        }
        int offset = FileHeader.BYTES;
        int keptSynced = FileHeader.BYTES;
        int lastDamage = 0;
        Anchors anchors = Anchors.NONE;
        try (SegmentCursor cursor = new SegmentCursor(disk, segment.path, segment.header, window)) {
            for (RecordHeader record = cursor.next(); record != null; record = cursor.next()) {
                boolean whole = cursor.isWhole(record);
                if (offset >= synced && (!whole || cursor.offset() != offset)) {
                    torn = true;
                    break;
                } else if (!whole) {
                    continue;
                } else if (cursor.offset() != offset) {
                    onDamage(segment.path, offset, (cursor.offset() - offset) + " bytes are damaged");
                    lastDamage = offset;
                }
                anchors = anchors.after(record.kind(), cursor.offset());
                onRecord(segment, cursor.offset(), record, anchors);
                offset = cursor.offset() + record.recordBytes();
                keptSynced = Math.max(keptSynced, record.synced());
                if (record.kind() == Kind.SEAL) {
                    return new End(segment, offset, keptSynced, anchors, true);
                }
            }
        }
        if (offset < synced) {
            onDamage(segment.path, offset, "its records end too early");
        } else if (lastDamage >= keptSynced) {
            // Only the torn records show that this damage was synced. Once they are erased, the next start would take
            // it for a torn write, so it must count as a loss now.
            inDoubt = true;
        }
        return new End(segment, offset, keptSynced, anchors, false);
    }

    private void onRecord(Segment segment, int offset, RecordHeader record, Anchors read) {
        segment.holds(record);
        if (record.kind() == Kind.DECISION) {
            index.put(record.instance(), segment.position(offset));
        } else if (record.kind() == Kind.VOTES) {
            index.dropAfter(record.instance());
        }
        boolean expected = read.equals(record.anchors());
        if (!expected && damage.isEmpty()) {
            onDamage(segment.path, offset, "its anchors contradict the records before it");
        }
        inDoubt = !expected;
        if (!inDoubt) {
            knownSegment = segment;
            known = read;
        }
    }

    private void onDamage(Path file, int offset, String what) {
        damage.add(new FileDamage(file, offset, what));
        inDoubt = true;
    }

    private void judgeEnd(StorageLocation location) {
        if (end != null) {
            long tail = end.segment().sequence;
            int begun = end.sealed() ? 1 : 0;
            if (unused.size() < begun || lastSequence != tail + unused.size()) {
                onDamage(location.logDirectory(), 0, "a segment after number " + tail + " is missing");
            } else if (unused.size() > begun + 1) {
                // Only one segment is ever prepared ahead of the one in use, so the others must have lost their
                // records.
                onDamage(end.segment().path, end.offset(), "its records end too early");
            }
        }
        for (Segment segment : unused) {
            if (segment.header == null) {
                onDamage(segment.path, 0, "its header is damaged");
            }
        }
        if (inDoubt) {
            loss = "damage may hide the newest votes (" + damage.get(damage.size() - 1) + ")";
        } else if (knownSegment == null) {
            loss = location.logDirectory() + " holds no log";
        }
    }

    private void readVotes() throws IOException {
        if (knownSegment != null) {
            stored = reread(knownSegment, known.votes(), Kind.VOTES, StoredVotes::decode);
            if (known.decision() != 0) {
                CertifiedBatchPosition decision =
                        reread(knownSegment, known.decision(), Kind.DECISION, CertifiedBatchPosition::decode);
                stored = stored.withDecision(decision.certificate());
            }
            if (known.lock() != 0) {
                stored = stored.withLock(reread(knownSegment, known.lock(), Kind.LOCK, CertifiedBatchPosition::decode));
            }
        }
        CertifiedBatchPosition locked = stored.lock();
        if (locked != null) {
            Batch batch = segments.batch(locked);
            if (batch == null) {
                loss = "the batch of the newest lock is damaged or missing";
                stored = stored.withLock(null);
            } else {
                lock = new LockedBatch(batch, locked.certificate());
            }
        }
        Digest boot = stored.unsyncedBoot();
        if (boot != null && !boot.equals(disk.bootId())) {
            loss = "the machine restarted while the log was open with log.mode=unsynced";
        }
        stored = stored.withLost(stored.lost() || loss != null);
        index.dropAfter(stored.decided());
    }

    private <T> T reread(Segment segment, int offset, Kind kind, ByteReader.Decoder<T> decoder) throws IOException {
        T body = segments.read(segment.position(offset), kind, decoder);
        if (body == null) {
            throw new IOException(segment.path + " changed at byte " + offset + " while it was being read");
        }
        return body;
    }

    /**
     * Why this scan finds the votes lost, or null if it does not. A loss that an earlier start recorded is in
     * {@link #votes}.
     */
    public @Nullable String loss() {
        return loss;
    }

    /** The end of the tail. It is null only after a loss. */
    @Nullable
    End tail() {
        return end;
    }

    /** Whether traces of unsynced records follow the end. */
    public boolean isTorn() {
        return torn;
    }

    public List<FileDamage> damage() {
        return damage;
    }

    /** Reads the first undamaged decision after this instance, or returns null if there is none. */
    public @Nullable Decision decisionAfter(long instance) throws IOException {
        for (long next = index.after(instance); next != DecisionIndex.ABSENT; next = index.after(next)) {
            Decision decision = segments.decision(next, index.position(next));
            if (decision != null) {
                return decision;
            }
        }
        return null;
    }

    StoredVotes stored() {
        return stored;
    }

    public VotingState votes() {
        return new VotingState(stored.lost(), stored.regency(), stored.decision(), lock);
    }
}
