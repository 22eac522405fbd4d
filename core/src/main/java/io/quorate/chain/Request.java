package io.quorate.chain;

import io.quorate.codec.Encodable;
import io.quorate.codec.Sink;

/** One request, before it is packed into a bundle. */
public record Request(Operation operation, byte[] payload) implements Encodable {
    /** What a request takes up in a bundle besides its payload. */
    public static final int HEADER_BYTES = 5;

    @Override
    public void encode(Sink sink) {
        sink.putEnum(operation).putBytes(payload);
    }
}
