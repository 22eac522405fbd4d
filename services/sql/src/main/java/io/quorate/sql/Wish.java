package io.quorate.sql;

import io.quorate.codec.MalformedException;
import io.quorate.codec.Source;
import io.quorate.jdbc.protocol.SqlEncoding;

/**
 * A master's request for what a statement needs and only an ordered command can give. The driver passes it on to all
 * replicas, which answer with a {@link Grant}.
 *
 * @param counter the sequence or identity column whose values are needed, or empty if only a time and a random seed
 *     are
 * @param values how many values are asked for
 */
record Wish(String counter, int values) {
    static final int MAX_VALUES = 65_536;
    static final Wish SEED = new Wish("", 0);

    private static final int VERSION = 1;

    /** Aborts a statement that cannot go on until this request has been granted. */
    static final class Unmet extends RuntimeException {
        final transient Wish wish;

        Unmet(Wish wish) {
            super(null, null, false, false);
            this.wish = wish;
        }
    }

    static Wish decode(byte[] bytes) {
        return SqlEncoding.decode(bytes, "a wish for a reservation", Wish::read);
    }

    private static Wish read(Source in) throws MalformedException {
        if (in.getByte() != VERSION) {
            throw new MalformedException("its version is unknown");
        }
        return new Wish(in.getString(), in.getCount(MAX_VALUES));
    }

    byte[] encode() {
        return SqlEncoding.newWriter()
                .putByte(VERSION)
                .putString(counter)
                .putInt(values)
                .toBytes();
    }
}
