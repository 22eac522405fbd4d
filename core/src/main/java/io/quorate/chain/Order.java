package io.quorate.chain;

import io.quorate.codec.Encodable;
import io.quorate.codec.MalformedException;
import io.quorate.codec.Sink;
import io.quorate.codec.Source;
import io.quorate.crypto.Digest;

/**
 * The payload of an administrator's request that gives an identity a new key, or revokes it. From then on, only that
 * key is admitted under that name.
 *
 * @param key the digest of the key, or zero to revoke the name
 */
public record Order(String name, Digest key) implements Encodable {
    /** The name in an administrator's certificate, which no client can be given. */
    public static final String ADMINISTRATOR = "@admin";

    /** The name of the identity that a new cluster's {@code client/} holds. */
    public static final String FIRST_CLIENT = "client";

    private static final int KIND = 0;

    public static Order decode(Source source) throws MalformedException {
        Source.require(source.getByte() == KIND, "its kind is unknown");
        return new Order(source.getString(Limits.NAME_BYTES), Digest.decode(source));
    }

    @Override
    public void encode(Sink sink) {
        sink.putByte(KIND).putString(name).put(key);
    }
}
