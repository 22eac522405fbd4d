package io.quorate.tuples.wire;

import io.quorate.codec.MalformedException;
import io.quorate.codec.Sink;
import io.quorate.codec.Source;

/**
 * How long a new tuple stays, and who may read and take it. This is the encoded form of the API's {@code Terms}.
 *
 * @param ttlMillis its time to live, or 0 if it does not expire
 */
public record Keeping(long ttlMillis, boolean endsWithSession, Who readers, Who takers) {
    public static final Keeping PLAIN = new Keeping(0, false, Who.EVERYONE, Who.EVERYONE);

    static Keeping read(Source in) throws MalformedException {
        return in.getBoolean()
                ? new Keeping(in.getLong(0, Limits.LONGEST_MILLIS), in.getBoolean(), Who.read(in), Who.read(in))
                : PLAIN;
    }

    void write(Sink out) {
        out.putBoolean(!equals(PLAIN));
        if (!equals(PLAIN)) {
            out.putLong(ttlMillis).putBoolean(endsWithSession);
            readers.write(out);
            takers.write(out);
        }
    }
}
