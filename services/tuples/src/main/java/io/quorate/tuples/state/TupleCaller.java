package io.quorate.tuples.state;

import io.quorate.Command;
import io.quorate.codec.ByteReader;
import io.quorate.codec.ByteWriter;
import io.quorate.codec.MalformedException;
import io.quorate.tuples.wire.AllowList;
import io.quorate.tuples.wire.TupleEncoding;
import java.nio.charset.StandardCharsets;

/**
 * The sender of a request, as the checks of rights need it.
 *
 * @param session the sender's session, or 0 for a query, which has none
 */
public record TupleCaller(String identity, long session, boolean administrator) {
    public static TupleCaller of(Command command) {
        return new TupleCaller(command.caller(), command.session(), command.byAdministrator());
    }

    public static TupleCaller read(ByteReader in) throws MalformedException {
        boolean administrator = in.getBoolean();
        return new TupleCaller(
                new String(TupleEncoding.getBytes(in), StandardCharsets.UTF_8), in.getLong(), administrator);
    }

    public void write(ByteWriter out) {
        out.putBoolean(administrator).putString(identity).putLong(session);
    }

    /** Whether a list allows this caller. The administrator passes every list. */
    public boolean isAmong(AllowList allowed) {
        return administrator || allowed.includes(identity);
    }
}
