package io.quorate.kv;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quorate.ServiceException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;

/** Values that consist of named fields, which {@link KeyValueClient#update} can change one by one. */
public final class Records {
    /** No UTF-8 text starts with this byte, so text is never mistaken for a record. */
    private static final int MARK = 0xF8;

    private static final int VERSION = 1;

    private Records() {}

    /**
     * The value that holds these fields. Equal maps give equal bytes.
     *
     * @throws IllegalArgumentException if the record passes a {@linkplain Limits limit}
     */
    public static byte[] encode(Map<String, byte[]> fields) {
        TreeMap<byte[], byte[]> sorted = new TreeMap<>(Arrays::compareUnsigned);
        fields.forEach((name, value) -> sorted.put(name.getBytes(UTF_8), value));
        return write(sorted, IllegalArgumentException::new);
    }

    /**
     * The fields of a value, in the order of their names' bytes.
     *
     * @throws ServiceException if the value is not a record
     */
    public static Map<String, byte[]> decode(byte[] value) {
        Map<String, byte[]> fields = new LinkedHashMap<>();
        for (Entry field : read(value)) {
            fields.put(new String(field.key(), UTF_8), field.value());
        }
        return fields;
    }

    static byte[] merge(byte[] value, byte[] changes) {
        TreeMap<byte[], byte[]> merged = new TreeMap<>(Arrays::compareUnsigned);
        read(value).forEach(field -> merged.put(field.key(), field.value()));
        read(changes).forEach(field -> merged.put(field.key(), field.value()));
        return write(merged, ServiceException::new);
    }

    private static List<Entry> read(byte[] value) {
        Cursor in = new Cursor(value, "a record of named fields");
        if (in.readByte() != MARK || in.readByte() != VERSION) {
            throw in.malformed("it does not start as a record of format version " + VERSION + " does");
        }
        return in.readEntries(Limits.ENTRIES);
    }

    private static byte[] write(Map<byte[], byte[]> fields, Function<String, RuntimeException> failure) {
        long bytes = 2;
        for (Map.Entry<byte[], byte[]> field : fields.entrySet()) {
            bytes += Cursor.sizeOf(field.getKey(), field.getValue());
        }
        if (bytes > Limits.RECORD_BYTES || fields.size() > Limits.ENTRIES) {
            throw failure.apply("A record may have at most " + Limits.ENTRIES + " fields and " + Limits.RECORD_BYTES
                    + " bytes, and this one would have " + fields.size() + " and " + bytes + ".");
        }
        ByteBuffer out = ByteBuffer.allocate((int) bytes).put((byte) MARK).put((byte) VERSION);
        fields.forEach((name, value) -> Cursor.write(Cursor.write(out, name), value));
        return out.array();
    }
}
