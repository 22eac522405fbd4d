package io.quorate.kv.wire;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.quorate.ServiceException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** Reads the big-endian numbers and length-prefixed byte strings that requests, replies and records are made of. */
public final class Cursor {
    private final ByteBuffer bytes;
    private final String subject;

    /** The subject names the bytes in error messages. */
    public Cursor(byte[] bytes, String subject) {
        this.bytes = ByteBuffer.wrap(bytes);
        this.subject = subject;
    }

    public int readByte() {
        require(1);
        return Byte.toUnsignedInt(bytes.get());
    }

    public boolean readFlag() {
        int flag = readByte();
        if (flag > 1) {
            throw malformed("a flag is neither 0 nor 1");
        }
        return flag == 1;
    }

    public <T> T readChoice(List<T> choices) {
        int index = readByte();
        if (index >= choices.size()) {
            throw malformed("choice " + index + " is unknown");
        }
        return choices.get(index);
    }

    public int readInt() {
        require(Integer.BYTES);
        return bytes.getInt();
    }

    public long readLong() {
        require(Long.BYTES);
        return bytes.getLong();
    }

    public byte[] readString() {
        int length = readInt();
        require(length);
        byte[] string = new byte[length];
        bytes.get(string);
        return string;
    }

    public String readName() {
        return new String(readString(), ISO_8859_1);
    }

    public <T> List<T> readList(Function<Cursor, T> reader) {
        int count = readInt();
        if (count < 0 || count > Limits.ENTRIES) {
            throw malformed("a list has more than " + Limits.ENTRIES + " items");
        }
        List<T> items = new ArrayList<>();
        while (items.size() < count) {
            items.add(reader.apply(this));
        }
        return items;
    }

    public boolean hasMore() {
        return bytes.hasRemaining();
    }

    public void requireEnd() {
        if (hasMore()) {
            throw malformed("bytes follow its end");
        }
    }

    public ServiceException malformed(String reason) {
        return new ServiceException("This is not " + subject + ": " + reason + ".");
    }

    private void require(int length) {
        if (length < 0 || length > bytes.remaining()) {
            throw malformed("it is cut short");
        }
    }
}
