package io.quorate.tuples.service;

import io.quorate.Command;
import io.quorate.codec.MalformedException;
import io.quorate.codec.Sink;
import io.quorate.codec.Source;
import io.quorate.tuples.wire.TupleEncoding;
import io.quorate.tuples.wire.Who;
import java.nio.charset.StandardCharsets;

/**
 * The sender of a request, as the checks of rights need it.
 *
 * @param session the sender's session, or 0 for a query, which has none
 */
record Caller(String identity, long session, boolean administrator) {
    static Caller of(Command command) {
        return new Caller(command.caller(), command.session(), command.byAdministrator());
    }

    static Caller read(Source in) throws MalformedException {
        boolean administrator = in.getBoolean();
        return new Caller(new String(TupleEncoding.getBytes(in), StandardCharsets.UTF_8), in.getLong(), administrator);
    }

    void write(Sink out) {
        out.putBoolean(administrator).putString(identity).putLong(session);
    }

    /** Whether a list allows this caller. The administrator passes every list. */
    boolean isAmong(Who who) {
        return administrator || who.includes(identity);
    }
}
