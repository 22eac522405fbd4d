package io.quorate.message;

import io.quorate.codec.Encodable;
import io.quorate.codec.MalformedException;
import io.quorate.codec.Sink;
import io.quorate.codec.Source;

/** How long a replica's pings to one peer take. It is the least of the last few samples. */
public record RoundTrip(int peer, int millis) implements Encodable {
    /** A longer round trip is reported as this long. */
    public static final int LONGEST_MILLIS = 10_000;

    static RoundTrip decode(Source source) throws MalformedException {
        return new RoundTrip(source.getInt(), source.getCount(LONGEST_MILLIS));
    }

    @Override
    public void encode(Sink sink) {
        sink.putInt(peer).putInt(millis);
    }
}
