package io.quorate.sql;

import io.quorate.jdbc.protocol.Decoder;
import io.quorate.jdbc.protocol.Encoder;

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
        Decoder in = new Decoder(bytes, "a wish for a reservation");
        if (in.readByte() != VERSION) {
            throw in.malformed("its version is unknown");
        }
        Wish wish = new Wish(in.readString(), in.readCount(MAX_VALUES));
        in.requireEnd();
        return wish;
    }

    byte[] encode() {
        return new Encoder()
                .writeByte(VERSION)
                .writeString(counter)
                .writeInt(values)
                .toBytes();
    }
}
