package io.quorate.execution;

import io.quorate.codec.MalformedException;
import io.quorate.codec.Records;
import io.quorate.codec.Source;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;

/**
 * The replicated state that the library keeps on the service's behalf: its timers, its parked commands, the sessions
 * that it has seen, and the position of its last step. Unlike the ledger, it is carried into a cluster that is restored
 * from a backup, because the service's snapshot refers to it.
 */
public final class Agenda {
    final Timers timers = new Timers();
    final Parking parking = new Parking();

    /** The position of the last step. Each request and notice takes the next one. */
    long position;

    Timers timers() {
        return timers;
    }

    Parking parking() {
        return parking;
    }

    long position() {
        return position;
    }

    /** Uses up a position for a request that does not reach the service. */
    void skipPosition() {
        position++;
    }

    /** The agreed time at which the next timer is due, or {@link Long#MAX_VALUE} if there is no timer. */
    public long nextDueMillis() {
        return timers.nextDueMillis();
    }

    public void write(OutputStream out) throws IOException {
        write(out, true);
    }

    void write(OutputStream out, boolean withAnswered) throws IOException {
        Records.write(out, sink -> sink.putLong(position));
        timers.write(out);
        parking.write(out, withAnswered);
    }

    public static Agenda read(InputStream in) throws IOException, MalformedException {
        Agenda agenda = new Agenda();
        agenda.position = Records.read(in, Long.BYTES, Source::getNatural);
        agenda.timers.read(in);
        agenda.parking.read(in);
        return agenda;
    }
}
