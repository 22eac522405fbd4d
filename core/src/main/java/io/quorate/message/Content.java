package io.quorate.message;

import io.quorate.codec.Encodable;
import io.quorate.codec.MalformedException;
import io.quorate.codec.Sink;
import io.quorate.codec.Source;
import io.quorate.crypto.Digest;

/**
 * Encoded results as they travel to a client. To save bandwidth, only one replica sends large results whole. The others
 * send a digest, against which the client checks them.
 */
public sealed interface Content extends Encodable {
    /** Results up to this size are always sent whole, since a digest would save too little. */
    int SMALL_BYTES = 512;

    /** The most bytes that the encoding puts before the results or the digest. */
    int HEADER_BYTES = 1 + Integer.BYTES;

    /** The bytes themselves. */
    record Whole(byte[] bytes) implements Content {
        /** Writes the encoding of a {@code Whole} that holds this one result, without allocating it. */
        public static void encode(Result result, Sink sink) {
            sink.putBoolean(true)
                    .putInt(Result.HEADER_BYTES + result.bytes().length)
                    .put(result);
        }

        @Override
        public void encode(Sink sink) {
            sink.putBoolean(true).putBytes(bytes);
        }
    }

    /** The digest of the bytes. */
    record Digested(Digest digest) implements Content {
        @Override
        public void encode(Sink sink) {
            sink.putBoolean(false).put(digest);
        }
    }

    static Content decode(Source source) throws MalformedException {
        return source.getBoolean() ? new Whole(source.getBytes()) : new Digested(Digest.decode(source));
    }
}
