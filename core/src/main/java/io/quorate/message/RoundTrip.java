package io.quorate.message;

import io.quorate.codec.ByteReader;
import io.quorate.codec.ByteWriter;
import io.quorate.codec.Encodable;
import io.quorate.codec.MalformedException;

/** How long a replica's pings to one peer take. It is the least of the last few samples. */
public record RoundTrip(int peer, int millis) implements Encodable {
    /** A longer round trip is reported as this long. */
    public static final int LONGEST_MILLIS = 10_000;

    static RoundTrip decode(ByteReader reader) throws MalformedException {
        return new RoundTrip(reader.getInt(), reader.getCount(LONGEST_MILLIS));
    }

    @Override
    public void encode(ByteWriter writer) {
        writer.putInt(peer).putInt(millis);
    }
}
