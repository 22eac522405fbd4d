package io.quorate.kv.wire;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.quorate.ServiceException;
import io.quorate.codec.MalformedException;
import io.quorate.codec.Sink;
import io.quorate.codec.Source;
import java.util.ArrayList;
import java.util.List;

/**
 * What the store adds to {@link io.quorate.codec}: its size limits, its encoding of identities' names, and its error
 * messages. A malformed command is answered with one of these messages, so they must stay the same, and be found in the
 * same order, for an old log to replay to the same replies.
 */
public final class KvEncoding {
    private static final Source.ErrorMessages MESSAGES = new Source.ErrorMessages() {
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
    public static Sink newWriter() {
        return newWriter(64);
    }

    /** Returns a writer that throws {@link IllegalArgumentException} past {@link Limits#REQUEST_BYTES}. */
    public static Sink newWriter(int expectedBytes) {
        return Sink.growing(
                expectedBytes,
                Limits.REQUEST_BYTES,
                bytes -> Limits.outOfRange("A request's length in bytes", bytes, 0, Limits.REQUEST_BYTES));
    }

    /**
     * Runs a decoder, which may leave bytes unread.
     *
     * @param subject what the bytes should be, as in "a reply from the key-value store"
     * @throws ServiceException if they are malformed
     */
    public static <T> T decode(byte[] bytes, String subject, Source.Decoder<T> decoder) {
        try {
            return decoder.decode(new Source(bytes, MESSAGES));
        } catch (MalformedException e) {
            throw new ServiceException("This is not " + subject + ": " + e.getMessage() + ".");
        }
    }

    /** Returns the bytes of an identity's name, one for each character. */
    public static byte[] nameBytes(String name) {
        return name.getBytes(ISO_8859_1);
    }

    /** Reads any bytes as a name. {@link Limits#requireName} says whether it is a valid one. */
    public static String getName(Source in) throws MalformedException {
        return new String(in.getBytes(), ISO_8859_1);
    }

    /**
     * Reads at most {@link Limits#ENTRIES} items. Unlike {@link Source#getList}, it reports a bad item before it reports
     * that later items are missing. The list grows as items arrive, so a false count allocates nothing.
     */
    public static <T> List<T> getList(Source in, Source.Decoder<T> decoder) throws MalformedException {
        int count = in.getInt();
        Source.require(count >= 0 && count <= Limits.ENTRIES, "a list has more than " + Limits.ENTRIES + " items");
        List<T> items = new ArrayList<>();
        while (items.size() < count) {
            items.add(decoder.decode(in));
        }
        return items;
    }
}
