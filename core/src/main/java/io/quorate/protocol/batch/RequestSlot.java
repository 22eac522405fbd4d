package io.quorate.protocol.batch;

import io.quorate.codec.ByteReader;
import io.quorate.codec.ByteWriter;
import io.quorate.codec.Encodable;
import io.quorate.codec.MalformedException;
import io.quorate.protocol.limits.ProtocolLimits;

/** Where a request stands in its session: its bundle's number, and its index in that bundle. */
public record RequestSlot(long number, int index) implements Encodable, Comparable<RequestSlot> {
    public static final int BYTES = Long.BYTES + Integer.BYTES;

    public static RequestSlot decode(ByteReader reader) throws MalformedException {
        return new RequestSlot(reader.getNatural(), reader.getCount(ProtocolLimits.BUNDLE_REQUESTS));
    }

    @Override
    public void encode(ByteWriter writer) {
        writer.putLong(number).putInt(index);
    }

    @Override
    public int compareTo(RequestSlot other) {
        return number == other.number ? Integer.compare(index, other.index) : Long.compare(number, other.number);
    }
}
