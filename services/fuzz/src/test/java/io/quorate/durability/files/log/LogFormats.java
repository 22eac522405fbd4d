package io.quorate.durability.files.log;

import static io.quorate.durability.files.FuzzedDisk.PLACE;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.quorate.ConfigurationException;
import io.quorate.FaultModel;
import io.quorate.codec.Encodable;
import io.quorate.durability.files.FileStorage;
import io.quorate.durability.files.FuzzedDisk;
import io.quorate.durability.files.StorageInspection;
import io.quorate.durability.files.format.FileHeader;
import io.quorate.durability.files.format.FileKind;
import io.quorate.fuzz.FuzzedFormat;
import io.quorate.fuzz.MultipartInput;
import io.quorate.ledger.Ledger;
import io.quorate.protocol.vote.ClusterFixture;
import io.quorate.protocol.vote.Decision;
import io.quorate.protocol.vote.LockedBatch;
import io.quorate.protocol.vote.LogRecord;
import io.quorate.protocol.vote.Regency;
import io.quorate.protocol.vote.VoteSubject;
import io.quorate.protocol.vote.VotingState;
import io.quorate.storage.ConsensusLog;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * Recovery and reading of a log. Each piece of an input is a segment, numbered from 1; an empty one is missing.
 *
 * <p>An inspection and two starts in a row must find the same votes, a refusal must change no segment, and a decision
 * must be of the instance that was asked for.
 */
public final class LogFormats {
    private static final int MOST_SEGMENTS = 8;
    private static final long FIXED_BYTES = 512 << 10;

    private static final int LENGTH_OFFSET = 20;
    private static final int BODY_CHECKSUM_OFFSET = 40;
    private static final int HEADER_CHECKSUM_OFFSET = 44;

    /** Its votes have no signatures, which keeps records short. */
    private static final ClusterFixture CLUSTER = new ClusterFixture(FaultModel.CRASH, 4);

    private LogFormats() {}

    public static FuzzedFormat asStored() throws IOException {
        return new FuzzedFormat("segments", input -> accepts(input, UnaryOperator.identity()), samples(), FIXED_BYTES);
    }

    public static FuzzedFormat withChecksumsFixed() throws IOException {
        return new FuzzedFormat(
                "segments, checksums fixed", input -> accepts(input, LogFormats::fix), samples(), FIXED_BYTES);
    }

    /** A log counts as accepted if its votes are recovered. */
    private static boolean accepts(byte[] input, UnaryOperator<byte[]> fix) throws IOException {
        FuzzedDisk files = new FuzzedDisk();
        List<byte[]> segments = MultipartInput.split(input, MOST_SEGMENTS);
        for (int i = 0; i < segments.size(); i++) {
            if (segments.get(i).length > 0) {
                files.write(segment(i + 1), fix.apply(segments.get(i)));
            }
        }
        VotingState inspected;
        try (StorageInspection inspection = StorageInspection.open(files.disk, PLACE)) {
            inspected = inspection.votes();
            walk(inspection);
        } catch (ConfigurationException | IOException refused) {
            RuntimeException refusal = assertThrows(RuntimeException.class, () -> files.open(true));
            assertEquals(
                    refused instanceof IOException ? UncheckedIOException.class : ConfigurationException.class,
                    refusal.getClass());
            for (int i = 0; i < segments.size(); i++) {
                assertArrayEquals(
                        segments.get(i),
                        segments.get(i).length == 0 ? new byte[0] : files.read(segment(i + 1)),
                        "a refusal changed a file");
            }
            return false;
        }
        for (int start = 1; start <= 2; start++) {
            ConsensusLog log = files.open(true).log();
            assertArrayEquals(bytesOf(inspected), bytesOf(log.recovered()), "the votes differ at start " + start);
            Decision last = log.decision(inspected.decided());
            assertTrue(last == null || last.instance() == inspected.decided(), "a decision is of another instance");
            files.disk.killProcess();
        }
        return !inspected.lost();
    }

    private static void walk(StorageInspection inspection) {
        try {
            long instance = 0;
            for (Decision next = inspection.decisionAfter(0); next != null; next = inspection.decisionAfter(instance)) {
                assertTrue(next.instance() > instance, "a walk through the log does not advance");
                instance = next.instance();
            }
        } catch (IOException unreadable) {
            // A record that passes its checksum and does not decode ends the walk.
        }
    }

    private static byte[] bytesOf(VotingState votes) {
        LockedBatch lock = votes.lock();
        Encodable all = writer -> writer.putBoolean(votes.lost())
                .putOptional(votes.regency())
                .putOptional(votes.decision())
                .putOptional(lock == null ? null : new Decision(lock.batch(), lock.certificate()));
        return all.toBytes();
    }

    /** Makes a sound record wherever a byte starts as a record's mark does, so that others can stay damaged. */
    private static byte[] fix(byte[] segment) {
        if (segment.length < FileHeader.BYTES) {
            return segment;
        }
        ByteBuffer file = ByteBuffer.wrap(segment);
        FileHeader header = FuzzedDisk.fixHeader(file);
        int at = FileHeader.BYTES;
        while (at + RecordHeader.BYTES <= segment.length) {
            if (segment[at] != (byte) (header.salt() >>> 56)) {
                at += RecordHeader.ALIGNMENT;
                continue;
            }
            long promised = (Integer.toUnsignedLong(file.getInt(at + LENGTH_OFFSET)) + 7) & -RecordHeader.ALIGNMENT;
            int bodyBytes = (int) Math.min(promised, segment.length - at - RecordHeader.BYTES);
            file.putLong(at, header.salt() + at);
            file.putInt(at + BODY_CHECKSUM_OFFSET, header.checksum(at, file.slice(at + RecordHeader.BYTES, bodyBytes)));
            file.putInt(at + HEADER_CHECKSUM_OFFSET, header.checksum(at, file.slice(at, HEADER_CHECKSUM_OFFSET)));
            at += RecordHeader.BYTES + bodyBytes;
        }
        return segment;
    }

    /** One log as it stands after each of its records. */
    private static List<byte[]> samples() throws IOException {
        FuzzedDisk files = new FuzzedDisk();
        FileStorage.format(files.disk, PLACE, FuzzedDisk.SEGMENT_BYTES);
        ConsensusLog log = files.open(true).log();
        log.listen(new ConsensusLog.Listener() {
            @Override
            public void onSynced(long ticket) {}

            @Override
            public void onFailure(IOException cause) {
                throw new UncheckedIOException(cause);
            }
        });
        List<byte[]> samples = new ArrayList<>();
        for (LogRecord record : records()) {
            log.append(record);
            log.sync();
            files.runTasks();
            List<byte[]> segments = new ArrayList<>();
            for (long sequence : FileKind.SEGMENT.list(files.disk, PLACE.logDirectory())) {
                segments.add(files.read(segment(sequence)));
            }
            samples.add(MultipartInput.join(segments));
        }
        return samples;
    }

    private static List<LogRecord> records() {
        Ledger ledger = new Ledger(CLUSTER.view, 0);
        Decision first = CLUSTER.decide(ledger);
        Decision second = CLUSTER.decide(ledger, CLUSTER.open("ada"));
        Decision skipped = CLUSTER.decide(ledger);
        Decision last = CLUSTER.decide(ledger);
        return List.of(
                locked(first),
                new LogRecord.Decided(first),
                new LogRecord.Entered(new Regency(0, CLUSTER.certificate(VoteSubject.stop(0, 1), 0))),
                locked(second),
                new LogRecord.Decided(second),
                new LogRecord.Skipped(skipped.certificate()),
                locked(last));
    }

    private static LogRecord locked(Decision decision) {
        return new LogRecord.Locked(
                new LockedBatch(decision.batch(), CLUSTER.certificate(VoteSubject.Kind.WRITE, 0, decision.batch())));
    }

    private static Path segment(long sequence) {
        return FileKind.SEGMENT.in(PLACE.logDirectory(), sequence);
    }
}
