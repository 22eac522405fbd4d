package io.quorate.tuples.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quorate.ServiceException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** Reads what a {@link Writer} wrote, from bytes that nobody has vouched for. It fails with a {@link ServiceException}. */
public final class Reader {
    private final ByteBuffer buffer;

    private Reader(byte[] bytes) {
        buffer = ByteBuffer.wrap(bytes);
    }

    /** Decodes one value that must fill the bytes. */
    public static <T> T whole(byte[] bytes, Function<Reader, T> decoder) {
        Reader in = new Reader(bytes);
        T value = decoder.apply(in);
        require(!in.buffer.hasRemaining(), "bytes follow its end");
        return value;
    }

    public static void require(boolean condition, String otherwise) {
        if (!condition) {
            throw malformed(otherwise);
        }
    }

    public static ServiceException malformed(String reason) {
        return new ServiceException("The bytes are not the tuple space's: " + reason + ".");
    }

    public int getByte() {
        return need(1).get() & 0xff;
    }

    public boolean getBoolean() {
        int value = getByte();
        require(value <= 1, "a flag is neither 0 nor 1");
        return value == 1;
    }

    public int getCount(int most) {
        int count = need(Integer.BYTES).getInt();
        require(count >= 0 && count <= most, "a count is out of range");
        return count;
    }

    public long getLong() {
        return need(Long.BYTES).getLong();
    }

    public long getLong(long least, long most) {
        long value = getLong();
        require(value >= least && value <= most, "a number is out of range");
        return value;
    }

    public byte[] getBytes() {
        byte[] bytes = new byte[getCount(buffer.remaining() - Integer.BYTES)];
        buffer.get(bytes);
        return bytes;
    }

    public String getName() {
        try {
            return Limits.name(new String(getBytes(), UTF_8));
        } catch (IllegalArgumentException e) {
            throw malformed("a name is not allowed");
        }
    }

    public <T> List<T> getList(int most, String what, Function<Reader, T> each) {
        int count = getCount(Integer.MAX_VALUE);
        Limits.require(count <= most, what, most);
        need(count);
        List<T> values = new ArrayList<>(count);
        for (int i = 0; i < count; i++) {
            values.add(each.apply(this));
        }
        return values;
    }

    private ByteBuffer need(int bytes) {
        require(buffer.remaining() >= bytes, "they end too early");
        return buffer;
    }
}
