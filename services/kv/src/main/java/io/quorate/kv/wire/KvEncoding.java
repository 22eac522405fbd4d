package io.quorate.kv.wire;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.quorate.ServiceException;
import io.quorate.codec.ByteReader;
import io.quorate.codec.ByteWriter;
import io.quorate.codec.MalformedException;
import java.util.ArrayList;
import java.util.List;

/**
 * What the store adds to {@link io.quorate.codec}: its size limits, its encoding of identities' names, and its error
 * messages. A malformed command is answered with one of these messages, so they must stay the same, and be found in the
 * same order, for an old log to replay to the same replies.
 */
public final class KvEncoding {
    private static final ByteReader.ErrorMessages MESSAGES = new ByteReader.ErrorMessages() {
        @Override
        public String truncated() {
            return "it is cut short";
        }

        @Override
        public String trailingBytes(int count) {
            return "bytes follow its end";
        }

        @Override
        public String badCount(int count, int most) {
            return truncated();
        }
    };

    private KvEncoding() {}

    /** Returns a writer for a short message. */
    public static ByteWriter newWriter() {
        return newWriter(64);
    }

    /** Returns a writer that throws {@link IllegalArgumentException} past {@link KvLimits#REQUEST_BYTES}. */
    public static ByteWriter newWriter(int expectedBytes) {
        return ByteWriter.growing(
                expectedBytes,
                KvLimits.REQUEST_BYTES,
                bytes -> KvLimits.outOfRange("A request's length in bytes", bytes, 0, KvLimits.REQUEST_BYTES));
    }

    /**
     * Runs a decoder, which may leave bytes unread.
     *
     * @param subject what the bytes should be, as in "a reply from the key-value store"
     * @throws ServiceException if they are malformed
     */
    public static <T> T decode(byte[] bytes, String subject, ByteReader.Decoder<T> decoder) {
        try {
            return decoder.decode(new ByteReader(bytes, MESSAGES));
        } catch (MalformedException e) {
            throw new ServiceException("This is not " + subject + ": " + e.getMessage() + ".");
        }
    }

    /** Returns the bytes of an identity's name, one for each character. */
    public static byte[] nameBytes(String name) {
        return name.getBytes(ISO_8859_1);
    }

    /** Reads any bytes as a name. {@link KvLimits#requireName} says whether it is a valid one. */
    public static String getName(ByteReader in) throws MalformedException {
        return new String(in.getBytes(), ISO_8859_1);
    }

    /**
     * Reads at most {@link KvLimits#ENTRIES} items. Unlike {@link ByteReader#getList}, it reports a bad item before it reports
     * that later items are missing. The list grows as items arrive, so a false count allocates nothing.
     */
    public static <T> List<T> getList(ByteReader in, ByteReader.Decoder<T> decoder) throws MalformedException {
        int count = in.getInt();
        ByteReader.require(
                count >= 0 && count <= KvLimits.ENTRIES, "a list has more than " + KvLimits.ENTRIES + " items");
        List<T> items = new ArrayList<>();
        while (items.size() < count) {
            items.add(decoder.decode(in));
        }
        return items;
    }
}
