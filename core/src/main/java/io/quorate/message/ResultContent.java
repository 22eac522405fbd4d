package io.quorate.message;

import io.quorate.codec.ByteReader;
import io.quorate.codec.ByteWriter;
import io.quorate.codec.Encodable;
import io.quorate.codec.MalformedException;
import io.quorate.crypto.Digest;

/**
 * Encoded results as they travel to a client. To save bandwidth, only one replica sends large results whole. The others
 * send a digest, against which the client checks them.
 */
public sealed interface ResultContent extends Encodable {
    /** Results up to this size are always sent whole, since a digest would save too little. */
    int SMALL_BYTES = 512;

    /** The most bytes that the encoding puts before the results or the digest. */
    int HEADER_BYTES = 1 + Integer.BYTES;

    /** The bytes themselves. */
    record Whole(byte[] bytes) implements ResultContent {
        /** Writes the encoding of a {@code Whole} that holds this one result, without allocating it. */
        public static void encode(RequestResult result, ByteWriter writer) {
            writer.putBoolean(true)
                    .putInt(RequestResult.HEADER_BYTES + result.bytes().length)
                    .put(result);
        }

        @Override
        public void encode(ByteWriter writer) {
            writer.putBoolean(true).putBytes(bytes);
        }
    }

    /** The digest of the bytes. */
    record Digested(Digest digest) implements ResultContent {
        @Override
        public void encode(ByteWriter writer) {
            writer.putBoolean(false).put(digest);
        }
    }

    static ResultContent decode(ByteReader reader) throws MalformedException {
        return reader.getBoolean() ? new Whole(reader.getBytes()) : new Digested(Digest.decode(reader));
    }
}
