package io.quorate.sql.reservation;

import io.quorate.codec.ByteReader;
import io.quorate.codec.MalformedException;
import io.quorate.jdbc.protocol.SqlEncoding;
import java.time.Instant;

/**
 * The replicas' answer to a {@link ReservationRequest}: a time, a random seed, and consecutive values of one counter. The driver puts
 * it in the transaction's transcript, so that the master and the replay at commit use the same values.
 *
 * @param counter the counter's name, or empty if only the time and the seed are granted
 * @param values how many values are granted, from {@code first} to {@code last}; 0 if the counter has run out
 */
public record ReservationGrant(TimeAndRandomSeed seed, String counter, long first, long last, int values) {
    private static final int VERSION = 1;

    public static ReservationGrant decode(byte[] bytes) {
        return SqlEncoding.decode(bytes, "a grant", ReservationGrant::read);
    }

    private static ReservationGrant read(ByteReader in) throws MalformedException {
        if (in.getByte() != VERSION) {
            throw new MalformedException("its version is unknown");
        }
        TimeAndRandomSeed seed = new TimeAndRandomSeed(Instant.ofEpochMilli(in.getLong()), in.getLong(), in.getLong());
        return new ReservationGrant(
                seed, in.getString(), in.getLong(), in.getLong(), in.getCount(ReservationRequest.MAX_VALUES));
    }

    public byte[] encode() {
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
