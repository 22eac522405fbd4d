package io.quorate.message;

import io.quorate.codec.Encodable;
import io.quorate.codec.MalformedException;
import io.quorate.codec.Sink;
import io.quorate.codec.Source;
import io.quorate.crypto.Digest;

/** Results, sent whole or as the digest of what one other replica sends. */
public sealed interface Content extends Encodable {
    /** Above this size a digest is worth its cost. */
    int SMALL_BYTES = 512;

    /** The most that comes before the bytes or the digest. */
    int HEADER_BYTES = 1 + Integer.BYTES;

    /** The bytes themselves. */
    record Whole(byte[] bytes) implements Content {
        /** Writes what one that held this result would, without making it. */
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

    /** Their digest. */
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
