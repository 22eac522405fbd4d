package io.quorate.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads what a {@link Sink} wrote, from bytes that nobody has vouched for. */
public final class Source {
    /** Reads one value. */
    public interface Decoder<T> {
        T decode(Source source) throws MalformedException;
    }

    private static final byte[] EMPTY = {};

    private final ByteBuffer buffer;

    public Source(ByteBuffer buffer) {
        this.buffer = buffer;
    }

    /** Decodes one value that must fill the buffer. The value keeps no reference to the buffer. */
    public static <T> T whole(ByteBuffer buffer, Decoder<T> decoder) throws MalformedException {
        T value = decoder.decode(new Source(buffer));
        require(!buffer.hasRemaining(), "bytes follow the end");
        return value;
    }

    public static <T> T whole(byte[] bytes, Decoder<T> decoder) throws MalformedException {
        return whole(ByteBuffer.wrap(bytes), decoder);
    }

    public static void require(boolean condition, String otherwise) throws MalformedException {
        if (!condition) {
            throw new MalformedException(otherwise);
        }
    }

    public int remaining() {
        return buffer.remaining();
    }

    public int getByte() throws MalformedException {
        need(1);
        return buffer.get() & 0xff;
    }

    public int getInt() throws MalformedException {
        need(Integer.BYTES);
        return buffer.getInt();
    }

    /** Reads a number from 0 to {@code most}. */
    public int getCount(int most) throws MalformedException {
        int count = getInt();
        if (count < 0 || count > most) {
            throw new MalformedException("a count of " + count + " is not between 0 and " + most);
        }
        return count;
    }

    public long getLong() throws MalformedException {
        need(Long.BYTES);
        return buffer.getLong();
    }

    /** Reads an instance, regency, time or the like: never negative, and small enough that sums cannot overflow. */
    public long getNatural() throws MalformedException {
        long value = getLong();
        require(value >>> 61 == 0, "a number is out of range");
        return value;
    }

    public boolean getBoolean() throws MalformedException {
        int value = getByte();
        require(value <= 1, "a flag is neither 0 nor 1");
        return value == 1;
    }

    public <E extends Enum<E>> E getEnum(List<E> constants) throws MalformedException {
        int index = getByte();
        require(index < constants.size(), "a kind is unknown");
        return constants.get(index);
    }

    public byte[] getRaw(int length) throws MalformedException {
        if (length == 0) {
            return EMPTY;
        }
        need(length);
        byte[] bytes = new byte[length];
        buffer.get(bytes);
        return bytes;
    }

    public void skip(int length) throws MalformedException {
        need(length);
        buffer.position(buffer.position() + length);
    }

    /** Reads bytes whose only limit is that of the frame around them. */
    public byte[] getBytes() throws MalformedException {
        return getBytes(Integer.MAX_VALUE);
    }

    public byte[] getBytes(int most) throws MalformedException {
        return getRaw(getCount(most));
    }

    public String getString(int mostBytes) throws MalformedException {
        try {
            return UTF_8.newDecoder()
                    .decode(ByteBuffer.wrap(getBytes(mostBytes)))
                    .toString();
        } catch (CharacterCodingException e) {
            throw new MalformedException("a text is not UTF-8");
        }
    }

    public <T> @Nullable T getOptional(Decoder<T> decoder) throws MalformedException {
        return getBoolean() ? decoder.decode(this) : null;
    }

    public <T> List<T> getList(int most, Decoder<T> decoder) throws MalformedException {
        int count = getCount(most);
        need(count);
        List<T> values = new ArrayList<>(count);
        for (int i = 0; i < count; i++) {
            values.add(decoder.decode(this));
        }
        return values;
    }

    private void need(int bytes) throws MalformedException {
        require(buffer.remaining() >= bytes, "the bytes end too early");
    }
}
