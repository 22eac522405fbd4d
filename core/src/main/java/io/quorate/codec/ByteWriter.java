package io.quorate.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Collection;
import java.util.Objects;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Writes fields as bytes, for a {@link ByteReader} to read in the same order. Each {@code put} method returns this writer,
 * so that calls can be chained. Not thread-safe.
 */
public final class ByteWriter {
    /** The length of the longest array that every JVM can allocate. */
    private static final int LONGEST_ARRAY = Integer.MAX_VALUE - 8;

    /** Null if this writer only measures. */
    private @Nullable ByteBuffer buffer;

    /** Null unless this writer owns its buffer and may replace it with a larger one. */
    private final @Nullable LongFunction<RuntimeException> tooLong;

    private final int mostBytes;
    private int written;

    private ByteWriter(@Nullable ByteBuffer buffer, int mostBytes, @Nullable LongFunction<RuntimeException> tooLong) {
        this.buffer = buffer;
        this.mostBytes = mostBytes;
        this.tooLong = tooLong;
    }

    /**
     * Returns a writer with an array of its own, which grows as needed. If {@code expectedBytes} is exactly right, the
     * bytes are never copied.
     */
    public static ByteWriter growing(int expectedBytes) {
        return growing(
                expectedBytes,
                LONGEST_ARRAY,
                bytes -> new IllegalArgumentException("An encoding of " + bytes + " bytes does not fit in an array."));
    }

    /**
     * Returns a growing writer that holds at most {@code mostBytes}.
     *
     * @param tooLong makes the exception for a field that does not fit, from the length that the encoding would have had
     */
    public static ByteWriter growing(int expectedBytes, int mostBytes, LongFunction<RuntimeException> tooLong) {
        int most = Math.min(mostBytes, LONGEST_ARRAY);
        return new ByteWriter(
                ByteBuffer.allocate(Math.min(expectedBytes, most)), most, Objects.requireNonNull(tooLong));
    }

    /**
     * Returns a writer that fills a buffer from its position on, and advances that position. A field that
     * does not fit throws {@link java.nio.BufferOverflowException}.
     *
     * @throws IllegalArgumentException if the buffer is not big-endian
     */
    public static ByteWriter into(ByteBuffer buffer) {
        return new ByteWriter(requireBigEndian(buffer), 0, null);
    }

    static ByteBuffer requireBigEndian(ByteBuffer buffer) {
        if (!buffer.order().equals(ByteOrder.BIG_ENDIAN)) {
            throw new IllegalArgumentException("The buffer must be big-endian.");
        }
        return buffer;
    }

    /** Returns a writer that counts bytes and stores none. */
    static ByteWriter counting() {
        return new ByteWriter(null, 0, null);
    }

    /** Returns how many bytes have been written. */
    public int written() {
        return written;
    }

    /**
     * Returns what a growing writer holds. The result may be the writer's own array, so do not use the writer again.
     *
     * @throws IllegalStateException if the writer is not a growing one
     */
    public byte[] toBytes() {
        byte[] array = array();
        return array.length == written ? array : Arrays.copyOf(array, written);
    }

    /** Writes the lowest eight bits of a number as one byte. */
    public ByteWriter putByte(int value) {
        if (buffer != null) {
            room(buffer, 1).put((byte) value);
        }
        written += 1;
        return this;
    }

    /** Writes a number as four bytes. */
    public ByteWriter putInt(int value) {
        if (buffer != null) {
            room(buffer, Integer.BYTES).putInt(value);
        }
        written += Integer.BYTES;
        return this;
    }

    /** Writes a number as eight bytes. */
    public ByteWriter putLong(long value) {
        if (buffer != null) {
            room(buffer, Long.BYTES).putLong(value);
        }
        written += Long.BYTES;
        return this;
    }

    /** Writes one byte: 1 for true and 0 for false. */
    public ByteWriter putBoolean(boolean value) {
        return putByte(value ? 1 : 0);
    }

    /**
     * Writes a constant's ordinal as one byte. Add new constants only at the end of their enum, or stored bytes will
     * change their meaning.
     *
     * @throws IllegalArgumentException if the ordinal is above 255
     */
    @SuppressWarnings("EnumOrdinal")
    public ByteWriter putEnum(Enum<?> value) {
        if (value.ordinal() > 0xff) {
            throw new IllegalArgumentException("The ordinal of " + value + " does not fit in a byte.");
        }
        return putByte(value.ordinal());
    }

    /** Writes a UUID as sixteen bytes, the most significant first. */
    public ByteWriter putUuid(UUID value) {
        return putLong(value.getMostSignificantBits()).putLong(value.getLeastSignificantBits());
    }

    /** Writes bytes without their length, which the reader must know. */
    public ByteWriter putRaw(byte[] bytes) {
        return putRaw(bytes, 0, bytes.length);
    }

    /** Writes the length of an array, and then its bytes. */
    public ByteWriter putBytes(byte[] bytes) {
        return putInt(bytes.length).putRaw(bytes);
    }

    /** Writes a part of an array as {@link #putBytes(byte[])} writes a whole one. */
    public ByteWriter putBytes(byte[] array, int offset, int length) {
        Objects.checkFromIndexSize(offset, length, array.length);
        return putInt(length).putRaw(array, offset, length);
    }

    /** Writes a string's length in bytes, and then its UTF-8. Half of a surrogate pair becomes a question mark. */
    public ByteWriter putString(String text) {
        return putBytes(text.getBytes(UTF_8));
    }

    /** Has a value write itself. */
    public ByteWriter put(Encodable value) {
        value.encode(this);
        return this;
    }

    /** Writes a boolean that says whether there is a value, and then the value if there is one. */
    public ByteWriter putOptional(@Nullable Encodable value) {
        return value == null ? putBoolean(false) : putBoolean(true).put(value);
    }

    /**
     * Writes the number of values, and then each in the collection's order. That order must be the same on every
     * replica, which a {@code HashSet}'s need not be. Each value must write at least one byte.
     */
    public ByteWriter putList(Collection<? extends Encodable> values) {
        putInt(values.size());
        for (Encodable value : values) {
            value.encode(this);
        }
        return this;
    }

    /** As {@link #putList(Collection)}, with a function that writes each value. */
    public <T extends @Nullable Object> ByteWriter putList(Collection<T> values, BiConsumer<T, ByteWriter> encoder) {
        putInt(values.size());
        for (T value : values) {
            encoder.accept(value, this);
        }
        return this;
    }

    /** Returns a growing writer's own array, of which the first {@link #written} bytes are in use. */
    byte[] array() {
        if (buffer == null || tooLong == null) {
            throw new IllegalStateException("Only a growing writer has bytes of its own.");
        }
        return buffer.array();
    }

    void clear() {
        Objects.requireNonNull(buffer).clear();
        written = 0;
    }

    private ByteWriter putRaw(byte[] array, int offset, int length) {
        if (buffer != null && length > 0) {
            room(buffer, length).put(array, offset, length);
        }
        written = Math.addExact(written, length);
        return this;
    }

    /** Returns the buffer to write to. A caller's buffer that is full is returned as it is, and throws on the write. */
    private ByteBuffer room(ByteBuffer current, int bytes) {
        return current.remaining() >= bytes || tooLong == null ? current : grow(current, bytes, tooLong);
    }

    private ByteBuffer grow(ByteBuffer full, int bytes, LongFunction<RuntimeException> failure) {
        long needed = (long) written + bytes;
        if (needed > mostBytes) {
            throw failure.apply(needed);
        }
        int capacity = (int) Math.min(Math.max(needed, 2L * full.capacity()), mostBytes);
        buffer = ByteBuffer.allocate(capacity).put(full.flip());
        return buffer;
    }
}
