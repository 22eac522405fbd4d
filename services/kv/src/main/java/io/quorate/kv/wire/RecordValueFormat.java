package io.quorate.kv.wire;

import io.quorate.ServiceException;
import io.quorate.codec.ByteWriter;
import io.quorate.codec.MalformedException;
import java.util.Arrays;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Function;

/**
 * The format of a value that consists of named fields, which the API calls a record. It is a marker byte and a version,
 * followed by each field's name and value. Fields are written in the order of their names, so equal records have equal
 * bytes.
 */
public final class RecordValueFormat {
    /** No UTF-8 text starts with this byte, so text is never mistaken for a record. */
    private static final int MARK = 0xF8;

    private static final int VERSION = 1;

    private RecordValueFormat() {}

    /** Returns an empty map that keeps fields in the order in which they must be written. */
    public static NavigableMap<byte[], byte[]> none() {
        return new TreeMap<>(Arrays::compareUnsigned);
    }

    /**
     * Passes each field's name and value to an action. Throws {@link ServiceException} if the value is not a record.
     */
    public static void read(byte[] value, BiConsumer<byte[], byte[]> action) {
        KvEncoding.decode(value, "a record of named fields", in -> {
            if (in.getByte() != MARK || in.getByte() != VERSION) {
                throw new MalformedException("it does not start as a record of format version " + VERSION + " does");
            }
            int count = 0;
            for (; in.remaining() > 0; count++) {
                if (count == KvLimits.ENTRIES) {
                    throw new MalformedException("it has more than " + KvLimits.ENTRIES + " fields");
                }
                action.accept(in.getBytes(), in.getBytes());
            }
            return count;
        });
    }

    /**
     * Encodes the fields.
     *
     * @param failure makes the exception for a record that is too large, which differs between client and replica
     */
    public static byte[] write(NavigableMap<byte[], byte[]> fields, Function<String, RuntimeException> failure) {
        long bytes = 2;
        for (Map.Entry<byte[], byte[]> field : fields.entrySet()) {
            bytes += 2L * Integer.BYTES + field.getKey().length + field.getValue().length;
        }
        if (bytes > KvLimits.RECORD_BYTES || fields.size() > KvLimits.ENTRIES) {
            throw failure.apply("A record may have at most " + KvLimits.ENTRIES + " fields and " + KvLimits.RECORD_BYTES
                    + " bytes, and this one would have " + fields.size() + " and " + bytes + ".");
        }
        ByteWriter out = KvEncoding.newWriter((int) bytes).putByte(MARK).putByte(VERSION);
        fields.forEach((name, value) -> out.putBytes(name).putBytes(value));
        return out.toBytes();
    }

    /** Returns a record with the fields of both. Where both have a field, {@code changes} wins. */
    public static byte[] merge(byte[] value, byte[] changes) {
        NavigableMap<byte[], byte[]> merged = none();
        read(value, merged::put);
        read(changes, merged::put);
        return write(merged, ServiceException::new);
    }
}
