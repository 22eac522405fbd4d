package io.quorate.protocol.batch;

import io.quorate.codec.ByteReader;
import io.quorate.codec.ByteWriter;
import io.quorate.codec.Encodable;
import io.quorate.codec.MalformedException;
import io.quorate.crypto.Digest;
import io.quorate.protocol.limits.ProtocolLimits;

/**
 * The payload of an administrator's request that gives an identity a new key, or revokes it. From then on, only that
 * key is admitted under that name.
 *
 * @param key the digest of the key, or zero to revoke the name
 */
public record IdentityKeyUpdate(String name, Digest key) implements Encodable {
    /** The name in an administrator's certificate, which no client can be given. */
    public static final String ADMINISTRATOR = "@admin";

    /** The name of the identity that a new cluster's {@code client/} holds. */
    public static final String FIRST_CLIENT = "client";

    private static final int KIND = 0;

    public static IdentityKeyUpdate decode(ByteReader reader) throws MalformedException {
        ByteReader.require(reader.getByte() == KIND, "its kind is unknown");
        return new IdentityKeyUpdate(reader.getString(ProtocolLimits.NAME_BYTES), Digest.decode(reader));
    }

    @Override
    public void encode(ByteWriter writer) {
        writer.putByte(KIND).putString(name).put(key);
    }
}
