package io.quorate.jdbc.protocol;

import io.quorate.codec.ByteReader;
import io.quorate.codec.ByteWriter;
import io.quorate.codec.MalformedException;

/**
 * What the SQL protocol adds to {@link io.quorate.codec}, which is mostly its error messages. A malformed command is
 * answered with one of these messages, so they must stay the same for an old log to replay to the same replies.
 */
public final class SqlEncoding {
    private static final ByteReader.ErrorMessages MESSAGES = new ByteReader.ErrorMessages() {
        @Override
        public String truncated() {
            return "it ends early";
        }

        @Override
        public String trailingBytes(int count) {
            return count + " bytes follow its end";
        }

        @Override
        public String badBoolean(int value) {
            return "a flag is " + value;
        }

        @Override
        public String badCount(int count, int most) {
            return "a count of " + count + " is outside 0 to " + most;
        }
    };

    private SqlEncoding() {}

    /** Returns a writer that starts with room for a typical message. */
    public static ByteWriter newWriter() {
        return ByteWriter.growing(256);
    }

    /** Returns a reader that reports errors in this protocol's words. */
    public static ByteReader newReader(byte[] bytes) {
        return new ByteReader(bytes, MESSAGES);
    }

    /**
     * Decodes one value, which must take all the bytes.
     *
     * @param subject what the bytes should be, as in "a request for the SQL service"
     * @throws SqlProtocolException if they are malformed
     */
    public static <T> T decode(byte[] bytes, String subject, ByteReader.Decoder<T> decoder) {
        try {
            ByteReader in = newReader(bytes);
            T value = decoder.decode(in);
            in.requireEnd();
            return value;
        } catch (MalformedException e) {
            throw new SqlProtocolException(subject, e);
        }
    }

    static void requireVersion(ByteReader in, int expected) throws MalformedException {
        int version = in.getByte();
        if (version != expected) {
            throw new MalformedException("its format version is " + version + ", and this side reads " + expected);
        }
    }

    /** @param name names the enum in the error message, which must not change when the class is renamed */
    static <E extends Enum<E>> E getEnum(ByteReader in, E[] constants, String name) throws MalformedException {
        int code = in.getByte();
        if (code >= constants.length) {
            throw new MalformedException(name + " " + code + " is unknown");
        }
        return constants[code];
    }
}
