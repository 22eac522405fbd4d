package io.quorate.kv;

import io.quorate.ServiceException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** Reads the big-endian numbers and length-prefixed byte strings that requests, replies and records are made of. */
final class Cursor {
    private final ByteBuffer bytes;
    private final String subject;

    /** The subject names the bytes in error messages. */
    Cursor(byte[] bytes, String subject) {
        this.bytes = ByteBuffer.wrap(bytes);
        this.subject = subject;
    }

    static long sizeOf(byte[] first, byte[] second) {
        return 2L * Integer.BYTES + first.length + second.length;
    }

    static ByteBuffer write(ByteBuffer out, byte[] string) {
        return out.putInt(string.length).put(string);
    }

    static ByteBuffer write(ByteBuffer out, List<Entry> entries) {
        for (Entry entry : entries) {
            write(write(out, entry.key()), entry.value());
        }
        return out;
    }

    int readByte() {
        require(1);
        return Byte.toUnsignedInt(bytes.get());
    }

    boolean readFlag() {
        int flag = readByte();
        if (flag > 1) {
            throw malformed("a flag is neither 0 nor 1");
        }
        return flag == 1;
    }

    int readInt() {
        require(Integer.BYTES);
        return bytes.getInt();
    }

    long readLong() {
        require(Long.BYTES);
        return bytes.getLong();
    }

    byte[] readString() {
        int length = readInt();
        require(length);
        byte[] string = new byte[length];
        bytes.get(string);
        return string;
    }

    /** Reads pairs of strings up to the end. */
    List<Entry> readEntries(int maxEntries) {
        List<Entry> entries = new ArrayList<>();
        while (bytes.hasRemaining()) {
            if (entries.size() == maxEntries) {
                throw malformed("it has more than " + maxEntries + " entries");
            }
            entries.add(new Entry(readString(), readString()));
        }
        return entries;
    }

    void requireEnd() {
        if (bytes.hasRemaining()) {
            throw malformed("bytes follow its end");
        }
    }

    ServiceException malformed(String reason) {
        return new ServiceException("This is not " + subject + ": " + reason + ".");
    }

    private void require(int length) {
        if (length < 0 || length > bytes.remaining()) {
            throw malformed("it is cut short");
        }
    }
}
