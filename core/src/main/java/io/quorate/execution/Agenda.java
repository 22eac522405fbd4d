package io.quorate.execution;

import io.quorate.codec.MalformedException;
import io.quorate.codec.Records;
import io.quorate.codec.Source;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;

/** What the library keeps on the service's behalf: its timers, and the sessions and commands that it has yet to end. */
public final class Agenda {
    final Timers timers = new Timers();
    final Parking parking = new Parking();

    /** Of the last step. */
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

    /** When the next timer is due; {@link Long#MAX_VALUE} if there is none. */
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
