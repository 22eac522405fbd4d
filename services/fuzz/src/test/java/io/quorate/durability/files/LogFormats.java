package io.quorate.durability.files;

import static io.quorate.durability.files.FuzzedDisk.PLACE;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.quorate.ConfigurationException;
import io.quorate.FaultModel;
import io.quorate.chain.Decision;
import io.quorate.chain.Fixture;
import io.quorate.chain.Lock;
import io.quorate.chain.Subject;
import io.quorate.codec.Encodable;
import io.quorate.fuzz.Format;
import io.quorate.fuzz.Pieces;
import io.quorate.ledger.Ledger;
import io.quorate.storage.Log;
import io.quorate.storage.LogRecord;
import io.quorate.storage.Regency;
import io.quorate.storage.Votes;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;

/** Recovery and reading of a log. Each piece of an input is a segment, numbered from 1; an empty one is missing. */
public final class LogFormats {
    private static final int MOST_SEGMENTS = 8;
    private static final long FIXED_BYTES = 512 << 10;

    private static final int LENGTH_OFFSET = 20;
    private static final int BODY_CHECKSUM_OFFSET = 40;
    private static final int HEADER_CHECKSUM_OFFSET = 44;

    /** Its votes have no signatures, which keeps records short. */
    private static final Fixture CLUSTER = new Fixture(FaultModel.CRASH, 4);

    private LogFormats() {}

    public static Format asStored() throws IOException {
        return new Format("segments", input -> accepts(input, UnaryOperator.identity()), samples(), FIXED_BYTES);
    }

    public static Format withChecksumsFixed() throws IOException {
        return new Format(
                "segments, checksums fixed", input -> accepts(input, LogFormats::fix), samples(), FIXED_BYTES);
    }

    /** A log counts as accepted if its votes are recovered. */
    private static boolean accepts(byte[] input, UnaryOperator<byte[]> fix) throws IOException {
        FuzzedDisk files = new FuzzedDisk();
        List<byte[]> segments = Pieces.split(input, MOST_SEGMENTS);
        for (int i = 0; i < segments.size(); i++) {
            if (segments.get(i).length > 0) {
                files.write(segment(i + 1), fix.apply(segments.get(i)));
            }
        }
        Votes inspected;
        try (Inspection inspection = Inspection.open(files.disk, PLACE)) {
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
            Log log = files.open(true).log();
            assertArrayEquals(bytesOf(inspected), bytesOf(log.recovered()), "the votes differ at start " + start);
            Decision last = log.decision(inspected.decided());
            assertTrue(last == null || last.instance() == inspected.decided(), "a decision is of another instance");
            files.disk.killProcess();
        }
        return !inspected.lost();
    }

    private static void walk(Inspection inspection) {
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

    private static byte[] bytesOf(Votes votes) {
        Lock lock = votes.lock();
        Encodable all = sink -> sink.putBoolean(votes.lost())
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
        Log log = files.open(true).log();
        log.listen(new Log.Listener() {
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
            samples.add(Pieces.join(segments));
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
                new LogRecord.Entered(new Regency(0, CLUSTER.certificate(Subject.stop(0, 1), 0))),
                locked(second),
                new LogRecord.Decided(second),
                new LogRecord.Skipped(skipped.certificate()),
                locked(last));
    }

    private static LogRecord locked(Decision decision) {
        return new LogRecord.Locked(
                new Lock(decision.batch(), CLUSTER.certificate(Subject.Kind.WRITE, 0, decision.batch())));
    }

    private static Path segment(long sequence) {
        return FileKind.SEGMENT.in(PLACE.logDirectory(), sequence);
    }
}
