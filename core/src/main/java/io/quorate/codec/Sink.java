package io.quorate.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.Collection;
import org.jspecify.annotations.Nullable;

/** Takes an encoding, into a buffer that has room for it or only to measure it. */
public final class Sink {
    private final @Nullable ByteBuffer buffer;
    private int written;

    private Sink(@Nullable ByteBuffer buffer) {
        this.buffer = buffer;
    }

    public static Sink into(ByteBuffer buffer) {
        return new Sink(buffer);
    }

    static Sink counting() {
        return new Sink(null);
    }

    public int written() {
        return written;
    }

    public Sink putByte(int value) {
        if (buffer != null) {
            buffer.put((byte) value);
        }
        written += 1;
        return this;
    }

    public Sink putInt(int value) {
        if (buffer != null) {
            buffer.putInt(value);
        }
        written += Integer.BYTES;
        return this;
    }

    public Sink putLong(long value) {
        if (buffer != null) {
            buffer.putLong(value);
        }
        written += Long.BYTES;
        return this;
    }

    public Sink putBoolean(boolean value) {
        return putByte(value ? 1 : 0);
    }

    /** Writes the constant's place in its enum, so constants are only ever added at the end. */
    @SuppressWarnings("EnumOrdinal")
    public Sink putEnum(Enum<?> value) {
        return putByte(value.ordinal());
    }

    /** Writes the bytes without their length. */
    public Sink putRaw(byte[] bytes) {
        if (buffer != null && bytes.length > 0) {
            buffer.put(bytes);
        }
        written = Math.addExact(written, bytes.length);
        return this;
    }

    public Sink putBytes(byte[] bytes) {
        return putInt(bytes.length).putRaw(bytes);
    }

    public Sink putString(String text) {
        return putBytes(text.getBytes(UTF_8));
    }

    public Sink put(Encodable value) {
        value.encode(this);
        return this;
    }

    public Sink putOptional(@Nullable Encodable value) {
        return value == null ? putBoolean(false) : putBoolean(true).put(value);
    }

    public Sink putList(Collection<? extends Encodable> values) {
        putInt(values.size());
        for (Encodable value : values) {
            value.encode(this);
        }
        return this;
    }
}
