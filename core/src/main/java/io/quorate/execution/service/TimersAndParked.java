package io.quorate.execution.service;

import io.quorate.codec.ByteReader;
import io.quorate.codec.MalformedException;
import io.quorate.codec.RecordStreams;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;

/**
 * The replicated state that the library keeps on the service's behalf: its timers, its parked commands, the sessions
 * that it has seen, and the position of its last step. Unlike the ledger, it is carried into a cluster that is restored
 * from a backup, because the service's snapshot refers to it.
 */
public final class TimersAndParked {
    final ServiceTimers timers = new ServiceTimers();
    public final ParkedCommands parkedCommands = new ParkedCommands();

    /** The position of the last step. Each request and notice takes the next one. */
    long position;

    public ServiceTimers timers() {
        return timers;
    }

    public ParkedCommands parkedCommands() {
        return parkedCommands;
    }

    public long position() {
        return position;
    }

    /** Uses up a position for a request that does not reach the service. */
    public void skipPosition() {
        position++;
    }

    /** The agreed time at which the next timer is due, or {@link Long#MAX_VALUE} if there is no timer. */
    public long nextDueMillis() {
        return timers.nextDueMillis();
    }

    public void write(OutputStream out) throws IOException {
        write(out, true);
    }

    public void write(OutputStream out, boolean withAnswered) throws IOException {
        RecordStreams.write(out, writer -> writer.putLong(position));
        timers.write(out);
        parkedCommands.write(out, withAnswered);
    }

    public static TimersAndParked read(InputStream in) throws IOException, MalformedException {
        TimersAndParked timersAndParked = new TimersAndParked();
        timersAndParked.position = RecordStreams.read(in, Long.BYTES, ByteReader::getNatural);
        timersAndParked.timers.read(in);
        timersAndParked.parkedCommands.read(in);
        return timersAndParked;
    }
}
