package io.quorate.kv;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Map;
import java.util.NavigableMap;

/** The store's state as a stream: a mark, a version, a count, then each entry's two lengths, key and value. */
final class Snapshot {
    private static final int MARK = 0x514B5653; // QKVS
    private static final int VERSION = 1;
    private static final int BUFFER_BYTES = 64 << 10;

    /** A longer value is allocated only as its bytes arrive, so that a false length costs its sender as much as us. */
    private static final int TRUSTED_BYTES = 1 << 20;

    private Snapshot() {}

    static void write(NavigableMap<byte[], byte[]> entries, OutputStream out) throws IOException {
        ByteBuffer buffer = ByteBuffer.allocate(BUFFER_BYTES);
        buffer.putInt(MARK).putInt(VERSION).putLong(entries.size());
        for (Map.Entry<byte[], byte[]> entry : entries.entrySet()) {
            byte[] key = entry.getKey();
            byte[] value = entry.getValue();
            long bytes = Cursor.sizeOf(key, value);
            if (bytes > buffer.remaining()) {
                drain(buffer, out);
            }
            buffer.putInt(key.length).putInt(value.length);
            if (bytes <= BUFFER_BYTES) {
                buffer.put(key).put(value);
            } else {
                drain(buffer, out);
                out.write(key);
                out.write(value);
            }
        }
        drain(buffer, out);
    }

    /** Fills an empty map, and reads no further than the snapshot's last byte. */
    static void read(InputStream in, NavigableMap<byte[], byte[]> entries) throws IOException {
        ByteBuffer header = ByteBuffer.wrap(take(in, 2 * Integer.BYTES + Long.BYTES));
        if (header.getInt() != MARK) {
            throw new IOException("This is not a snapshot of the key-value store.");
        }
        int version = header.getInt();
        if (version != VERSION) {
            throw new IOException(
                    "The snapshot has format version " + version + ", and this store reads " + VERSION + ".");
        }
        long count = header.getLong();
        require(count >= 0, "its count of entries is negative");
        byte[] previous = {};
        for (long i = 0; i < count; i++) {
            ByteBuffer lengths = ByteBuffer.wrap(take(in, 2 * Integer.BYTES));
            int keyBytes = lengths.getInt();
            int valueBytes = lengths.getInt();
            require(Limits.isKeyLength(keyBytes), "a key's length is out of range");
            require(valueBytes >= 0 && valueBytes <= Limits.VALUE_BYTES, "a value's length is out of range");
            byte[] key = take(in, keyBytes);
            require(Arrays.compareUnsigned(previous, key) < 0, "its keys do not ascend");
            entries.put(key, take(in, valueBytes));
            previous = key;
        }
    }

    private static byte[] take(InputStream in, int length) throws IOException {
        byte[] bytes = new byte[Math.min(length, TRUSTED_BYTES)];
        int filled = 0;
        while (true) {
            filled += in.readNBytes(bytes, filled, bytes.length - filled);
            require(filled == bytes.length, "it is cut short");
            if (filled == length) {
                return bytes;
            }
            bytes = Arrays.copyOf(bytes, (int) Math.min(length, 2L * filled));
        }
    }

    private static void drain(ByteBuffer buffer, OutputStream out) throws IOException {
        out.write(buffer.array(), buffer.arrayOffset(), buffer.position());
        buffer.clear();
    }

    private static void require(boolean condition, String otherwise) throws IOException {
        if (!condition) {
            throw new IOException("The key-value snapshot is damaged: " + otherwise + ".");
        }
    }
}
