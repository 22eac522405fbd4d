package io.quorate.tuples.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quorate.ServiceException;
import io.quorate.codec.ByteReader;
import io.quorate.codec.MalformedException;
import java.util.List;

/**
 * What the tuple space adds to {@link io.quorate.codec}: its checks of names and lists, and its error messages. A
 * malformed command is answered with one of these messages, so they must stay the same for an old log to replay to the
 * same replies.
 */
public final class TupleEncoding {
    private static final ByteReader.ErrorMessages MESSAGES = new ByteReader.ErrorMessages() {
        @Override
        public String truncated() {
            return "they end too early";
        }

        @Override
        public String trailingBytes(int count) {
            return "bytes follow its end";
        }

        @Override
        public String badCount(int count, int most) {
            return "a count is out of range";
        }
    };

    private TupleEncoding() {}

    /**
     * Decodes one value, which must take all the bytes.
     *
     * @throws ServiceException if they are malformed
     */
    public static <T> T decode(byte[] bytes, ByteReader.Decoder<T> decoder) {
        try {
            ByteReader in = new ByteReader(bytes, MESSAGES);
            T value = decoder.decode(in);
            in.requireEnd();
            return value;
        } catch (MalformedException e) {
            throw new ServiceException(describe(e));
        }
    }

    /** Returns the sentence that tells a user about malformed bytes. */
    public static String describe(MalformedException e) {
        return "The bytes are not the tuple space's: " + e.getMessage() + ".";
    }

    /** Reads a byte array. A length that reaches past the end is reported as a bad count. */
    public static byte[] getBytes(ByteReader in) throws MalformedException {
        return in.getBytes(in.remaining() - Integer.BYTES);
    }

    /** Reads a name that {@link TupleLimits#name} allows. */
    public static String getName(ByteReader in) throws MalformedException {
        try {
            return TupleLimits.name(new String(getBytes(in), UTF_8));
        } catch (IllegalArgumentException e) {
            throw new MalformedException("a name is not allowed");
        }
    }

    /**
     * Reads a list. One that is too long is not malformed, since a correct client can send it.
     *
     * @param what names the items in the refusal, as in "names in a list"
     * @throws io.quorate.RefusedException if it has more than {@code most} items
     */
    public static <T> List<T> getList(ByteReader in, int most, String what, ByteReader.Decoder<T> decoder)
            throws MalformedException {
        int count = in.getCount(Integer.MAX_VALUE);
        TupleLimits.require(count <= most, what, most);
        return in.getItems(count, decoder);
    }
}
