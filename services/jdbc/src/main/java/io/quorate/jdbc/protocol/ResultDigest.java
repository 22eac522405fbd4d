package io.quorate.jdbc.protocol;

import io.quorate.codec.ByteReader;
import io.quorate.codec.ByteWriter;
import io.quorate.codec.MalformedException;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;

/** The SHA-256 hash of a statement's outcome or of a page of rows, as four big-endian words. */
public record ResultDigest(long first, long second, long third, long fourth) {
    /** Each thread keeps its own, because looking the algorithm up takes longer than hashing a short result. */
    private static final ThreadLocal<MessageDigest> HASH = ThreadLocal.withInitial(ResultDigest::sha256);

    public static ResultDigest of(byte[] bytes) {
        MessageDigest running = HASH.get();
        running.reset();
        ByteBuffer hash = ByteBuffer.wrap(running.digest(bytes));
        return new ResultDigest(hash.getLong(), hash.getLong(), hash.getLong(), hash.getLong());
    }

    private static MessageDigest sha256() {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every JDK has SHA-256.", e);
        }
    }

    void write(ByteWriter out) {
        out.putLong(first).putLong(second).putLong(third).putLong(fourth);
    }

    static ResultDigest read(ByteReader in) throws MalformedException {
        return new ResultDigest(in.getLong(), in.getLong(), in.getLong(), in.getLong());
    }
}
