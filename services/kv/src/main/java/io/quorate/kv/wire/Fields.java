package io.quorate.kv.wire;

import io.quorate.ServiceException;
import java.util.Arrays;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Function;

/** The format of a record: a mark, a version, and each field's name and value in the order of the names. */
public final class Fields {
    /** No UTF-8 text starts with this byte, so text is never mistaken for a record. */
    private static final int MARK = 0xF8;

    private static final int VERSION = 1;

    private Fields() {}

    public static NavigableMap<byte[], byte[]> none() {
        return new TreeMap<>(Arrays::compareUnsigned);
    }

    /** Gives each name and value to an action. */
    public static void read(byte[] value, BiConsumer<byte[], byte[]> action) {
        Cursor in = new Cursor(value, "a record of named fields");
        if (in.readByte() != MARK || in.readByte() != VERSION) {
            throw in.malformed("it does not start as a record of format version " + VERSION + " does");
        }
        for (int count = 0; in.hasMore(); count++) {
            if (count == Limits.ENTRIES) {
                throw in.malformed("it has more than " + Limits.ENTRIES + " fields");
            }
            action.accept(in.readString(), in.readString());
        }
    }

    public static byte[] write(NavigableMap<byte[], byte[]> fields, Function<String, RuntimeException> failure) {
        long bytes = 2;
        for (Map.Entry<byte[], byte[]> field : fields.entrySet()) {
            bytes += 2L * Integer.BYTES + field.getKey().length + field.getValue().length;
        }
        if (bytes > Limits.RECORD_BYTES || fields.size() > Limits.ENTRIES) {
            throw failure.apply("A record may have at most " + Limits.ENTRIES + " fields and " + Limits.RECORD_BYTES
                    + " bytes, and this one would have " + fields.size() + " and " + bytes + ".");
        }
        Sink out = new Sink((int) bytes).putByte(MARK).putByte(VERSION);
        fields.forEach((name, value) -> out.putString(name).putString(value));
        return out.toBytes();
    }

    public static byte[] merge(byte[] value, byte[] changes) {
        NavigableMap<byte[], byte[]> merged = none();
        read(value, merged::put);
        read(changes, merged::put);
        return write(merged, ServiceException::new);
    }
}
