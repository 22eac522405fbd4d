package io.quorate.sql;

import io.quorate.codec.MalformedException;
import io.quorate.codec.Source;
import io.quorate.jdbc.protocol.SqlEncoding;

/** What a statement lacks: so many values of a counter, or with an empty name only a time and a seed. */
record Wish(String counter, int values) {
    static final int MAX_VALUES = 65_536;
    static final Wish SEED = new Wish("", 0);

    private static final int VERSION = 1;

    /** Ends a statement that cannot go on without a grant. */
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
