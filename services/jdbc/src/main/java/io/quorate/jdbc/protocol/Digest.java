package io.quorate.jdbc.protocol;

import io.quorate.codec.MalformedException;
import io.quorate.codec.Sink;
import io.quorate.codec.Source;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;

/** The SHA-256 hash of a statement's outcome or of a page of rows, as four big-endian words. */
public record Digest(long first, long second, long third, long fourth) {
    /** Each thread keeps its own, because looking the algorithm up takes longer than hashing a short result. */
    private static final ThreadLocal<MessageDigest> HASH = ThreadLocal.withInitial(Digest::sha256);

    public static Digest of(byte[] bytes) {
        MessageDigest running = HASH.get();
        running.reset();
        ByteBuffer hash = ByteBuffer.wrap(running.digest(bytes));
        return new Digest(hash.getLong(), hash.getLong(), hash.getLong(), hash.getLong());
    }

    private static MessageDigest sha256() {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every JDK has SHA-256.", e);
        }
    }

    void write(Sink out) {
        out.putLong(first).putLong(second).putLong(third).putLong(fourth);
    }

    static Digest read(Source in) throws MalformedException {
        return new Digest(in.getLong(), in.getLong(), in.getLong(), in.getLong());
    }
}
