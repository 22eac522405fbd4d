package io.quorate.chain;

import io.quorate.codec.Encodable;
import io.quorate.codec.MalformedException;
import io.quorate.codec.Sink;
import io.quorate.codec.Source;

/** Where a request stands in its session: its bundle's number, and its index in that bundle. */
public record Slot(long number, int index) implements Encodable, Comparable<Slot> {
    public static final int BYTES = Long.BYTES + Integer.BYTES;

    public static Slot decode(Source source) throws MalformedException {
        return new Slot(source.getNatural(), source.getCount(Limits.BUNDLE_REQUESTS));
    }

    @Override
    public void encode(Sink sink) {
        sink.putLong(number).putInt(index);
    }

    @Override
    public int compareTo(Slot other) {
        return number == other.number ? Integer.compare(index, other.index) : Long.compare(number, other.number);
    }
}
