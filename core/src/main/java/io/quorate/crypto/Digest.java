package io.quorate.crypto;

import io.quorate.codec.ByteReader;
import io.quorate.codec.ByteWriter;
import io.quorate.codec.Encodable;
import io.quorate.codec.MalformedException;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.random.RandomGenerator;

/** A SHA-256 digest, or a nonce of that size. */
public record Digest(long first, long second, long third, long fourth) implements Encodable {
    public static final int BYTES = 32;
    public static final Digest ZERO = new Digest(0, 0, 0, 0);

    /** Each thread reuses one instance, because looking the algorithm up takes longer than hashing a short message. */
    private static final ThreadLocal<MessageDigest> HASH = ThreadLocal.withInitial(Digest::sha256);

    public static MessageDigest sha256() {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every Java platform has SHA-256", e);
        }
    }

    public static Digest of(byte[] bytes) {
        return of(bytes, bytes.length);
    }

    public static Digest of(byte[] bytes, int length) {
        MessageDigest hash = HASH.get();
        hash.reset();
        hash.update(bytes, 0, length);
        return finish(hash);
    }

    public static Digest of(Encodable value) {
        return of(value.toBytes());
    }

    /** Completes a running hash, which is then ready for use again. */
    public static Digest finish(MessageDigest hash) {
        ByteBuffer bytes = ByteBuffer.wrap(hash.digest());
        return new Digest(bytes.getLong(), bytes.getLong(), bytes.getLong(), bytes.getLong());
    }

    public static Digest nonce(RandomGenerator random) {
        return new Digest(random.nextLong(), random.nextLong(), random.nextLong(), random.nextLong());
    }

    public static Digest decode(ByteReader reader) throws MalformedException {
        return new Digest(reader.getLong(), reader.getLong(), reader.getLong(), reader.getLong());
    }

    @Override
    public void encode(ByteWriter writer) {
        writer.putLong(first).putLong(second).putLong(third).putLong(fourth);
    }

    public String toHex() {
        return HexFormat.of().formatHex(toBytes());
    }

    /** The first 12 hexadecimal digits, which are enough to tell digests apart in a log. */
    @Override
    public String toString() {
        return toHex().substring(0, 12);
    }
}
