package io.quorate.tuples.wire;

import io.quorate.codec.ByteReader;
import io.quorate.codec.ByteWriter;
import io.quorate.codec.MalformedException;

/**
 * How long a new tuple stays, and who may read and take it. This is the encoded form of the API's {@code Terms}.
 *
 * @param ttlMillis its time to live, or 0 if it does not expire
 */
public record TupleTerms(long ttlMillis, boolean endsWithSession, AllowList readers, AllowList takers) {
    public static final TupleTerms PLAIN = new TupleTerms(0, false, AllowList.EVERYONE, AllowList.EVERYONE);

    static TupleTerms read(ByteReader in) throws MalformedException {
        return in.getBoolean()
                ? new TupleTerms(
                        in.getLong(0, TupleLimits.LONGEST_MILLIS),
                        in.getBoolean(),
                        AllowList.read(in),
                        AllowList.read(in))
                : PLAIN;
    }

    void write(ByteWriter out) {
        out.putBoolean(!equals(PLAIN));
        if (!equals(PLAIN)) {
            out.putLong(ttlMillis).putBoolean(endsWithSession);
            readers.write(out);
            takers.write(out);
        }
    }
}
