package io.quorate.sql.reservation;

import io.quorate.codec.ByteReader;
import io.quorate.codec.MalformedException;
import io.quorate.jdbc.protocol.SqlEncoding;

/**
 * A master's request for what a statement needs and only an ordered command can give. The driver passes it on to all
 * replicas, which answer with a {@link ReservationGrant}.
 *
 * @param counter the sequence or identity column whose values are needed, or empty if only a time and a random seed
 *     are
 * @param values how many values are asked for
 */
public record ReservationRequest(String counter, int values) {
    static final int MAX_VALUES = 65_536;
    public static final ReservationRequest SEED = new ReservationRequest("", 0);

    private static final int VERSION = 1;

    /** Aborts a statement that cannot go on until this request has been granted. */
    public static final class Needed extends RuntimeException {
        public final transient ReservationRequest wanted;

        public Needed(ReservationRequest wanted) {
            super(null, null, false, false);
            this.wanted = wanted;
        }
    }

    public static ReservationRequest decode(byte[] bytes) {
        return SqlEncoding.decode(bytes, "a wish for a reservation", ReservationRequest::read);
    }

    private static ReservationRequest read(ByteReader in) throws MalformedException {
        if (in.getByte() != VERSION) {
            throw new MalformedException("its version is unknown");
        }
        return new ReservationRequest(in.getString(), in.getCount(MAX_VALUES));
    }

    public byte[] encode() {
        return SqlEncoding.newWriter()
                .putByte(VERSION)
                .putString(counter)
                .putInt(values)
                .toBytes();
    }
}
