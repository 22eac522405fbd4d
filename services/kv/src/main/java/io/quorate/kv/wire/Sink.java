package io.quorate.kv.wire;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Collection;
import java.util.function.BiConsumer;

/** Writes what {@link Cursor} reads. */
public final class Sink {
    private ByteBuffer bytes;

    /** If the guess is exact, the bytes are never copied again. */
    public Sink(int expectedBytes) {
        bytes = ByteBuffer.allocate(expectedBytes);
    }

    public Sink() {
        this(64);
    }

    public Sink putByte(int number) {
        room(1).put((byte) number);
        return this;
    }

    public Sink putFlag(boolean flag) {
        return putByte(flag ? 1 : 0);
    }

    public Sink putInt(int number) {
        room(Integer.BYTES).putInt(number);
        return this;
    }

    public Sink putLong(long number) {
        room(Long.BYTES).putLong(number);
        return this;
    }

    public Sink putString(byte[] string) {
        return putString(string, 0);
    }

    /** Writes the bytes from an offset to the array's end. */
    public Sink putString(byte[] array, int offset) {
        int length = array.length - offset;
        room((long) Integer.BYTES + length).putInt(length).put(array, offset, length);
        return this;
    }

    public Sink putName(String name) {
        return putString(name.getBytes(ISO_8859_1));
    }

    public <T> Sink putList(Collection<T> items, BiConsumer<T, Sink> writer) {
        putInt(items.size());
        items.forEach(item -> writer.accept(item, this));
        return this;
    }

    /** Ends the sink's use. */
    public byte[] toBytes() {
        return bytes.hasRemaining() ? Arrays.copyOf(bytes.array(), bytes.position()) : bytes.array();
    }

    private ByteBuffer room(long more) {
        if (more > bytes.remaining()) {
            long needed = bytes.position() + more;
            Limits.requireWithin("A request's length in bytes", needed, 0, Limits.REQUEST_BYTES);
            long capacity = Math.min(Math.max(needed, 2L * bytes.capacity()), Limits.REQUEST_BYTES);
            bytes = ByteBuffer.allocate((int) capacity).put(bytes.flip());
        }
        return bytes;
    }
}
