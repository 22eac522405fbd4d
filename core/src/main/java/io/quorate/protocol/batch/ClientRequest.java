package io.quorate.protocol.batch;

import io.quorate.codec.ByteWriter;
import io.quorate.codec.Encodable;

/** One request, before it is packed into a bundle. */
public record ClientRequest(RequestKind operation, byte[] payload) implements Encodable {
    /** What a request takes up in a bundle besides its payload. */
    public static final int HEADER_BYTES = 5;

    @Override
    public void encode(ByteWriter writer) {
        writer.putEnum(operation).putBytes(payload);
    }
}
