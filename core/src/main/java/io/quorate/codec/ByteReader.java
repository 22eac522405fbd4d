package io.quorate.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Reads the fields that a {@link ByteWriter} wrote, from bytes that may be hostile. Not thread-safe.
 *
 * <p>Every {@code get} method throws {@link MalformedException} if the bytes end too early or do not hold what it
 * expects; the reader is of no further use then. A length is checked before anything is allocated for it, so a short
 * message cannot claim much memory. Each value has only one accepted encoding, so whatever is read gives the same bytes
 * when it is written again. No result refers to the bytes that it was read from.
 */
public final class ByteReader {
    /** Reads one value. A class usually has a static method of this form, named {@code decode}. */
    public interface Decoder<T extends @Nullable Object> {
        /** Reads the value's fields, and leaves the reader just after them. */
        T decode(ByteReader reader) throws MalformedException;
    }

    /**
     * The messages for the four errors that any format can meet. A service that puts them in its replies can override
     * them with words of its own. Replies are replicated state, so those words must not change while a log holds them.
     */
    public interface ErrorMessages {
        /** A field reaches past the last byte. */
        default String truncated() {
            return "the bytes end too early";
        }

        /** So many bytes are left after the last field. */
        default String trailingBytes(int count) {
            return "bytes follow the end";
        }

        /** A boolean's byte has this value, which is neither 0 nor 1. */
        default String badBoolean(int value) {
            return "a flag is neither 0 nor 1";
        }

        /** A count or a length is negative, or above its limit. */
        default String badCount(int count, int most) {
            return "a count of " + count + " is not between 0 and " + most;
        }
    }

    private static final ErrorMessages STANDARD_MESSAGES = new ErrorMessages() {};
    private static final char REPLACEMENT_CHARACTER = '\uFFFD';
    private static final byte[] EMPTY = {};

    /**
     * A list gets room for at most this many values before they are read. Each of several nested lists can claim all the
     * bytes that remain, so their counts together are not bounded by the size of the input.
     */
    private static final int MOST_RESERVED_VALUES = 1024;

    private final ByteBuffer buffer;
    private final ErrorMessages messages;

    /**
     * Reads a buffer from its position to its limit, and advances that position.
     *
     * @throws IllegalArgumentException if the buffer is not big-endian
     */
    public ByteReader(ByteBuffer buffer) {
        this.buffer = ByteWriter.requireBigEndian(buffer);
        this.messages = STANDARD_MESSAGES;
    }

    /** Reads an array, which is not copied. */
    public ByteReader(byte[] bytes) {
        this(bytes, STANDARD_MESSAGES);
    }

    /** Reads an array, and reports errors in the given words. */
    public ByteReader(byte[] bytes, ErrorMessages messages) {
        this.buffer = ByteBuffer.wrap(bytes);
        this.messages = messages;
    }

    /** Decodes one value, which must take all the buffer's remaining bytes. */
    public static <T> T whole(ByteBuffer buffer, Decoder<T> decoder) throws MalformedException {
        ByteReader reader = new ByteReader(buffer);
        T value = decoder.decode(reader);
        reader.requireEnd();
        return value;
    }

    /** Decodes one value, which must take all the bytes. */
    public static <T> T whole(byte[] bytes, Decoder<T> decoder) throws MalformedException {
        return whole(ByteBuffer.wrap(bytes), decoder);
    }

    /** Throws an exception with this message unless the condition holds. It is for a decoder's own checks. */
    public static void require(boolean condition, String otherwise) throws MalformedException {
        if (!condition) {
            throw new MalformedException(otherwise);
        }
    }

    /** Returns how many bytes have not been read yet. */
    public int remaining() {
        return buffer.remaining();
    }

    /** Throws unless every byte has been read. */
    public void requireEnd() throws MalformedException {
        if (buffer.hasRemaining()) {
            throw new MalformedException(messages.trailingBytes(buffer.remaining()));
        }
    }

    /** Reads one byte, as a number from 0 to 255. */
    public int getByte() throws MalformedException {
        need(1);
        return buffer.get() & 0xff;
    }

    /** Reads a number of four bytes. */
    public int getInt() throws MalformedException {
        need(Integer.BYTES);
        return buffer.getInt();
    }

    /** Reads a number of four bytes, which must be from 0 to {@code most}. */
    public int getCount(int most) throws MalformedException {
        int count = getInt();
        if (count < 0 || count > most) {
            throw new MalformedException(messages.badCount(count, most));
        }
        return count;
    }

    /** Reads a number of eight bytes. */
    public long getLong() throws MalformedException {
        need(Long.BYTES);
        return buffer.getLong();
    }

    /** Reads a number of eight bytes, which must be from {@code least} to {@code most}. */
    public long getLong(long least, long most) throws MalformedException {
        long value = getLong();
        require(value >= least && value <= most, "a number is out of range");
        return value;
    }

    /**
     * Reads a number of eight bytes, which must be at least 0 and below 2<sup>61</sup>. Use it for counters and times:
     * the sum of four such numbers cannot overflow.
     */
    public long getNatural() throws MalformedException {
        return getLong(0, (1L << 61) - 1);
    }

    /** Reads one byte, which must be 0 or 1. */
    public boolean getBoolean() throws MalformedException {
        int value = getByte();
        if (value > 1) {
            throw new MalformedException(messages.badBoolean(value));
        }
        return value == 1;
    }

    /** Reads a constant by its ordinal. The list must hold the enum's constants in their order. */
    public <E extends Enum<E>> E getEnum(List<E> constants) throws MalformedException {
        int index = getByte();
        require(index < constants.size(), "a kind is unknown");
        return constants.get(index);
    }

    /** Reads a UUID of sixteen bytes. */
    public UUID getUuid() throws MalformedException {
        return new UUID(getLong(), getLong());
    }

    /** Reads so many bytes, which have no length before them. A negative length is malformed. */
    public byte[] getRaw(int length) throws MalformedException {
        if (length == 0) {
            return EMPTY;
        }
        need(length);
        byte[] bytes = new byte[length];
        buffer.get(bytes);
        return bytes;
    }

    /** Passes over so many bytes. A negative length is malformed. */
    public void skip(int length) throws MalformedException {
        need(length);
        buffer.position(buffer.position() + length);
    }

    /** Reads a length and then so many bytes. Only the size of the input limits them. */
    public byte[] getBytes() throws MalformedException {
        return getBytes(Integer.MAX_VALUE);
    }

    /** Reads a length of at most {@code most}, and then so many bytes. */
    public byte[] getBytes(int most) throws MalformedException {
        return getRaw(getCount(most));
    }

    /** Reads a string, which must be valid UTF-8. Only the size of the input limits it. */
    public String getString() throws MalformedException {
        return getString(Integer.MAX_VALUE);
    }

    /** Reads a string, which must be valid UTF-8 of at most {@code mostBytes}. */
    public String getString(int mostBytes) throws MalformedException {
        byte[] bytes = getBytes(mostBytes);
        String text = new String(bytes, UTF_8);
        // That constructor is much faster than a strict decoder, but turns bad bytes into the replacement character.
        require(
                text.indexOf(REPLACEMENT_CHARACTER) < 0 || Arrays.equals(text.getBytes(UTF_8), bytes),
                "a text is not UTF-8");
        return text;
    }

    /** Reads a boolean, and then a value if that was true. Returns null if it was false. */
    public <T> @Nullable T getOptional(Decoder<T> decoder) throws MalformedException {
        return getBoolean() ? decoder.decode(this) : null;
    }

    /** Reads a count of at most {@code most}, and then so many values, each of which must take at least one byte. */
    public <T extends @Nullable Object> List<T> getList(int most, Decoder<T> decoder) throws MalformedException {
        return getItems(getCount(most), decoder);
    }

    /** Reads so many values, which have no count before them. Each must take at least one byte. */
    public <T extends @Nullable Object> List<T> getItems(int count, Decoder<T> decoder) throws MalformedException {
        need(count);
        List<T> values = new ArrayList<>(Math.min(count, MOST_RESERVED_VALUES));
        for (int i = 0; i < count; i++) {
            values.add(decoder.decode(this));
        }
        return values;
    }

    private void need(int bytes) throws MalformedException {
        if (bytes < 0 || buffer.remaining() < bytes) {
            throw new MalformedException(messages.truncated());
        }
    }
}
