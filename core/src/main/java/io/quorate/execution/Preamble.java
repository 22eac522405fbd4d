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

/** The library's part of a checkpoint, which the service's snapshot follows. */
public final class Preamble {
    private static final int FORMAT = 1;

    final Ledger ledger;
    final Replies replies;

    AuditRests rests = new AuditRests();

    Agenda agenda = new Agenda();

    /** The running digest of every result so far. */
    Digest results = Digest.ZERO;

    Preamble(Ledger ledger, Replies replies) {
        this.ledger = ledger;
        this.replies = replies;
    }

    /**
     * Copies a state so that a new cluster can start from it. The service's part and its agenda are kept, and positions
     * and agreed time go on from where they were; the old cluster's views and sessions are left behind.
     */
    public static void transplant(InputStream state, View first, OutputStream out)
            throws IOException, MalformedException {
        Preamble old = read(state);
        Preamble fresh = new Preamble(new Ledger(first, old.ledger.agreedMillis()), new Replies());
        fresh.agenda = old.agenda;
        fresh.write(out);
        state.transferTo(out);
    }

    public Ledger ledger() {
        return ledger;
    }

    public long position() {
        return agenda.position;
    }

    void write(OutputStream out) throws IOException {
        Records.write(out, sink -> sink.putInt(FORMAT).put(results));
        ledger.write(out);
        replies.write(out);
        rests.write(out);
        agenda.write(out);
    }

    /** Reads up to the service's snapshot. */
    public static Preamble read(InputStream in) throws IOException, MalformedException {
        Source source = new Source(ByteBuffer.wrap(Records.readBytes(in, 1024)));
        int format = source.getInt();
        Source.require(format == FORMAT, "state format " + format + " is unknown; this release reads " + FORMAT);
        Preamble preamble = new Preamble(Ledger.read(in), Replies.read(in));
        preamble.rests = AuditRests.read(in);
        preamble.agenda = Agenda.read(in);
        preamble.results = Digest.decode(source);
        return preamble;
    }
}
