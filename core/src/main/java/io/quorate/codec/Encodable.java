package io.quorate.codec;

import java.nio.ByteBuffer;

/** A value that can write itself as bytes. By convention its class has a static {@code decode} that reads it back. */
public interface Encodable {
    /** Writes the value. It must write the same bytes each time, because it is called once to measure and once to write. */
    void encode(ByteWriter writer);

    /** Returns the length of the encoding, without storing any of it. */
    default int encodedBytes() {
        ByteWriter counter = ByteWriter.counting();
        encode(counter);
        return counter.written();
    }

    /** Returns the encoding in a new array. */
    default byte[] toBytes() {
        byte[] bytes = new byte[encodedBytes()];
        encode(ByteWriter.into(ByteBuffer.wrap(bytes)));
        return bytes;
    }
}
