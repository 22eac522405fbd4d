package io.quorate.kv;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quorate.kv.wire.RecordValueFormat;
import io.quorate.kv.wire.StrictUtf8;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.NavigableMap;

/** Values that consist of named fields, which {@link KeyValueClient#update} can change one by one. */
public final class Records {
    private Records() {}

    /**
     * The value that holds these fields. Equal maps give equal bytes.
     *
     * @throws IllegalArgumentException if it would have more than 65,536 fields or 15 MiB
     */
    public static byte[] encode(Map<String, byte[]> fields) {
        NavigableMap<byte[], byte[]> sorted = RecordValueFormat.none();
        fields.forEach((name, value) -> sorted.put(StrictUtf8.bytes(name), value));
        return RecordValueFormat.write(sorted, IllegalArgumentException::new);
    }

    /**
     * The fields of a value, in the order of their names' bytes.
     *
     * @throws io.quorate.ServiceException if the value is not a record
     */
    public static Map<String, byte[]> decode(byte[] value) {
        Map<String, byte[]> fields = new LinkedHashMap<>();
        RecordValueFormat.read(value, (name, field) -> fields.put(new String(name, UTF_8), field));
        return fields;
    }
}
