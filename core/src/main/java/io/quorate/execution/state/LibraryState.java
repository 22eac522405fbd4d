package io.quorate.execution.state;

import io.quorate.codec.ByteReader;
import io.quorate.codec.MalformedException;
import io.quorate.codec.RecordStreams;
import io.quorate.crypto.Digest;
import io.quorate.execution.results.UnacknowledgedResults;
import io.quorate.execution.service.TimersAndParked;
import io.quorate.ledger.Ledger;
import io.quorate.membership.View;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;

/**
 * The library's part of the replicated state: the ledger, unacknowledged results, snapshot cooldowns, timers and parked
 * commands. In a checkpoint or backup it comes first, and the service's snapshot follows.
 *
 * <p>It has format 1 until a heap is agreed. Format 2 has three more records after the sessions. The first is the
 * clock: agreed time, the date, skipped time and the two dates of the last jump, 8 bytes each. The second lists each
 * replica's id (4 bytes) with the heap, instance and agreed time of its announcement (8 each), and ends with the
 * optional agreed heap (8). The third holds the agreed times of the last three ticks by which a caller's silence is
 * counted (8 each). A timer's record may end with its owner's name.
 */
public final class LibraryState {
    /**
     * Release 1.0.0's format, which a state keeps until a heap is agreed. An audit's digest of these bytes becomes part
     * of the state, so an old log would not replay to the same state in another format.
     */
    private static final int FIRST_FORMAT = 1;

    /** Adds the agreed clock, the replicas' heaps, the silence clock and the identity that each timer is charged to. */
    private static final int FORMAT = 2;

    final Ledger ledger;
    final UnacknowledgedResults replies;

    SnapshotRateLimit snapshotLimit = new SnapshotRateLimit();

    TimersAndParked timersAndParked = new TimersAndParked();

    /** The running digest of every result so far. */
    Digest results = Digest.ZERO;

    private int formatRead = FIRST_FORMAT;

    LibraryState(Ledger ledger, UnacknowledgedResults replies) {
        this.ledger = ledger;
        this.replies = replies;
    }

    /**
     * Copies a state so that a new cluster can start from it. The service's snapshot, timers and parked commands are
     * kept, and agreed time continues from where it was. The old cluster's views, sessions and heaps are dropped.
     */
    public static void copyForNewCluster(InputStream state, View first, OutputStream out)
            throws IOException, MalformedException {
        LibraryState old = read(state);
        LibraryState fresh = new LibraryState(new Ledger(first, old.ledger.clock()), new UnacknowledgedResults());
        fresh.formatRead = old.formatRead;
        fresh.timersAndParked = old.timersAndParked;
        fresh.write(out);
        state.transferTo(out);
    }

    public Ledger ledger() {
        return ledger;
    }

    public long position() {
        return timersAndParked.position();
    }

    void write(OutputStream out) throws IOException {
        write(out, true);
    }

    void writeWithoutResults(OutputStream out) throws IOException {
        write(out, false);
    }

    private void write(OutputStream out, boolean withResults) throws IOException {
        int format = ledger.agreedHeap() == null ? formatRead : FORMAT;
        RecordStreams.write(out, writer -> writer.putInt(format).put(results));
        ledger.write(out);
        if (format > FIRST_FORMAT) {
            ledger.writeClockAndHeaps(out);
        }
        (withResults ? replies : new UnacknowledgedResults()).write(out);
        snapshotLimit.write(out);
        timersAndParked.write(out, withResults);
    }

    /** Reads the library's part, and leaves the stream at the start of the service's snapshot. */
    public static LibraryState read(InputStream in) throws IOException, MalformedException {
        ByteReader reader = new ByteReader(ByteBuffer.wrap(RecordStreams.readBytes(in, 1024)));
        int format = reader.getInt();
        ByteReader.require(
                format == FIRST_FORMAT || format == FORMAT,
                "state format " + format + " is unknown; this release reads " + FIRST_FORMAT + " and " + FORMAT);
        Ledger ledger = Ledger.read(in);
        if (format > FIRST_FORMAT) {
            ledger.readClockAndHeaps(in);
        }
        LibraryState libraryState = new LibraryState(ledger, UnacknowledgedResults.read(in, ledger));
        libraryState.formatRead = format;
        libraryState.snapshotLimit = SnapshotRateLimit.read(in);
        libraryState.timersAndParked = TimersAndParked.read(in);
        libraryState.results = Digest.decode(reader);
        return libraryState;
    }
}
