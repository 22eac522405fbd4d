package io.quorate.sql;

import io.quorate.codec.MalformedException;
import io.quorate.codec.Source;
import io.quorate.jdbc.protocol.SqlEncoding;
import java.time.Instant;

/** What a reservation gives: a seed, and a run of a counter's values, which is empty if it has none left. */
record Grant(Seed seed, String counter, long first, long last, int values) {
    private static final int VERSION = 1;

    static Grant decode(byte[] bytes) {
        return SqlEncoding.decode(bytes, "a grant", Grant::read);
    }

    private static Grant read(Source in) throws MalformedException {
        if (in.getByte() != VERSION) {
            throw new MalformedException("its version is unknown");
        }
        Seed seed = new Seed(Instant.ofEpochMilli(in.getLong()), in.getLong(), in.getLong());
        return new Grant(seed, in.getString(), in.getLong(), in.getLong(), in.getCount(Wish.MAX_VALUES));
    }

    byte[] encode() {
        return SqlEncoding.newWriter()
                .putByte(VERSION)
                .putLong(seed.time().toEpochMilli())
                .putLong(seed.high())
                .putLong(seed.low())
                .putString(counter)
                .putLong(first)
                .putLong(last)
                .putInt(values)
                .toBytes();
    }
}
