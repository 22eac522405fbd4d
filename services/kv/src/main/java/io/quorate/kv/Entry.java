package io.quorate.kv;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A key with its value. Entries are equal when their bytes are. The arrays are not copied. */
public record Entry(byte[] key, byte[] value) {
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Entry entry && Arrays.equals(key, entry.key) && Arrays.equals(value, entry.value);
    }

    @Override
    public int hashCode() {
        return 31 * Arrays.hashCode(key) + Arrays.hashCode(value);
    }

    @Override
    public String toString() {
        return "Entry[" + key.length + "-byte key, " + value.length + "-byte value]";
    }
}
