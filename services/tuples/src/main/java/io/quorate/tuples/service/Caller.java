package io.quorate.tuples.service;

import io.quorate.Command;
import io.quorate.tuples.wire.Reader;
import io.quorate.tuples.wire.Who;
import io.quorate.tuples.wire.Writer;
import java.nio.charset.StandardCharsets;

/**
 * Who asks.
 *
 * @param session 0 for a query
 */
record Caller(String identity, long session, boolean administrator) {
    static Caller of(Command command) {
        return new Caller(command.caller(), command.session(), command.byAdministrator());
    }

    static Caller read(Reader in) {
        boolean administrator = in.getBoolean();
        return new Caller(new String(in.getBytes(), StandardCharsets.UTF_8), in.getLong(), administrator);
    }

    void write(Writer out) {
        out.putBoolean(administrator).putText(identity).putLong(session);
    }

    boolean isAmong(Who who) {
        return administrator || who.includes(identity);
    }
}
