package io.quorate.execution;

import io.quorate.codec.MalformedException;
import io.quorate.codec.Records;
import io.quorate.codec.Source;
import io.quorate.crypto.Digest;
import io.quorate.ledger.Ledger;
import io.quorate.membership.View;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;

/**
 * The library's part of the replicated state: the ledger, unacknowledged results, snapshot cooldowns, timers and parked
 * commands. In a checkpoint or backup it comes first, and the service's snapshot follows.
 */
public final class Preamble {
    /**
     * Release 1.0.0's format, which a state keeps until a heap is agreed. An audit's digest of these bytes becomes part
     * of the state, so an old log would not replay to the same state in another format.
     */
    private static final int FIRST_FORMAT = 1;

    /** Adds the agreed clock, the replicas' heaps, the silence clock and the identity that each timer is charged to. */
    private static final int FORMAT = 2;

    final Ledger ledger;
    final Replies replies;

    AuditRests rests = new AuditRests();

    Agenda agenda = new Agenda();

    /** The running digest of every result so far. */
    Digest results = Digest.ZERO;

    private int formatRead = FIRST_FORMAT;

    Preamble(Ledger ledger, Replies replies) {
        this.ledger = ledger;
        this.replies = replies;
    }

    /**
     * Copies a state so that a new cluster can start from it. The service's snapshot, timers and parked commands are
     * kept, and agreed time continues from where it was. The old cluster's views, sessions and heaps are dropped.
     */
    public static void transplant(InputStream state, View first, OutputStream out)
            throws IOException, MalformedException {
        Preamble old = read(state);
        Preamble fresh = new Preamble(new Ledger(first, old.ledger.clock()), new Replies());
        fresh.formatRead = old.formatRead;
        fresh.agenda = old.agenda;
        fresh.write(out);
        state.transferTo(out);
    }

    public Ledger ledger() {
        return ledger;
    }

    public long position() {
        return agenda.position();
    }

    void write(OutputStream out) throws IOException {
        write(out, true);
    }

    void writeWithoutResults(OutputStream out) throws IOException {
        write(out, false);
    }

    private void write(OutputStream out, boolean withResults) throws IOException {
        int format = ledger.agreedHeap() == null ? formatRead : FORMAT;
        Records.write(out, sink -> sink.putInt(format).put(results));
        ledger.write(out);
        if (format > FIRST_FORMAT) {
            ledger.writeClockAndHeaps(out);
        }
        (withResults ? replies : new Replies()).write(out);
        rests.write(out);
        agenda.write(out, withResults);
    }

    /** Reads the library's part, and leaves the stream at the start of the service's snapshot. */
    public static Preamble read(InputStream in) throws IOException, MalformedException {
        Source source = new Source(ByteBuffer.wrap(Records.readBytes(in, 1024)));
        int format = source.getInt();
        Source.require(
                format == FIRST_FORMAT || format == FORMAT,
                "state format " + format + " is unknown; this release reads " + FIRST_FORMAT + " and " + FORMAT);
        Ledger ledger = Ledger.read(in);
        if (format > FIRST_FORMAT) {
            ledger.readClockAndHeaps(in);
        }
        Preamble preamble = new Preamble(ledger, Replies.read(in, ledger));
        preamble.formatRead = format;
        preamble.rests = AuditRests.read(in);
        preamble.agenda = Agenda.read(in);
        preamble.results = Digest.decode(source);
        return preamble;
    }
}
