package io.quorate.codec;

import java.nio.ByteBuffer;

/** A value with exactly one encoding. */
public interface Encodable {
    void encode(Sink sink);

    /** The length of the encoding, found without copying anything. */
    default int encodedBytes() {
        Sink counter = Sink.counting();
        encode(counter);
        return counter.written();
    }

    default byte[] toBytes() {
        byte[] bytes = new byte[encodedBytes()];
        encode(Sink.into(ByteBuffer.wrap(bytes)));
        return bytes;
    }
}
