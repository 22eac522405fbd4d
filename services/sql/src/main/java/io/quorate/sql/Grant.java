package io.quorate.sql;

import io.quorate.jdbc.protocol.Decoder;
import io.quorate.jdbc.protocol.Encoder;
import java.time.Instant;

/** What a reservation gives: a seed, and a run of a counter's values, which is empty if it has none left. */
record Grant(Seed seed, String counter, long first, long last, int values) {
    private static final int VERSION = 1;

    static Grant decode(byte[] bytes) {
        Decoder in = new Decoder(bytes, "a grant");
        if (in.readByte() != VERSION) {
            throw in.malformed("its version is unknown");
        }
        Seed seed = new Seed(Instant.ofEpochMilli(in.readLong()), in.readLong(), in.readLong());
        Grant grant = new Grant(seed, in.readString(), in.readLong(), in.readLong(), in.readCount(Wish.MAX_VALUES));
        in.requireEnd();
        return grant;
    }

    byte[] encode() {
        return new Encoder()
                .writeByte(VERSION)
                .writeLong(seed.time().toEpochMilli())
                .writeLong(seed.high())
                .writeLong(seed.low())
                .writeString(counter)
                .writeLong(first)
                .writeLong(last)
                .writeInt(values)
                .toBytes();
    }
}
