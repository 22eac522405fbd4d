package io.quorate.tuples.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Collection;
import java.util.function.BiConsumer;

/** Collects an encoding. Numbers are big-endian, and bytes follow their length. */
public final class Writer {
    private ByteBuffer buffer;

    public Writer(int expectedBytes) {
        buffer = ByteBuffer.allocate(expectedBytes);
    }

    public Writer putByte(int value) {
        room(1).put((byte) value);
        return this;
    }

    public Writer putBoolean(boolean value) {
        return putByte(value ? 1 : 0);
    }

    public Writer putInt(int value) {
        room(Integer.BYTES).putInt(value);
        return this;
    }

    public Writer putLong(long value) {
        room(Long.BYTES).putLong(value);
        return this;
    }

    public Writer putBytes(byte[] bytes) {
        room(Integer.BYTES + bytes.length).putInt(bytes.length).put(bytes);
        return this;
    }

    public Writer putText(String text) {
        return putBytes(text.getBytes(UTF_8));
    }

    public <T> Writer putList(Collection<T> values, BiConsumer<T, Writer> each) {
        putInt(values.size());
        values.forEach(value -> each.accept(value, this));
        return this;
    }

    public int size() {
        return buffer.position();
    }

    /** Ends the writing. */
    public byte[] toBytes() {
        return buffer.hasRemaining() ? Arrays.copyOf(buffer.array(), buffer.position()) : buffer.array();
    }

    /** Writes what it holds behind its length, and starts again. */
    public void drainTo(OutputStream out) throws IOException {
        out.write(ByteBuffer.allocate(Integer.BYTES).putInt(size()).array());
        out.write(buffer.array(), 0, size());
        buffer.clear();
    }

    private ByteBuffer room(int bytes) {
        if (buffer.remaining() < bytes) {
            buffer = ByteBuffer.allocate(Math.max(2 * buffer.capacity(), Math.addExact(size(), bytes)))
                    .put(buffer.flip());
        }
        return buffer;
    }
}
