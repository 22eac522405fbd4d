package io.quorate.tuples;

import io.quorate.tuples.wire.TupleFields;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One to 32 fields, of at most 1 MiB together. Each is a string, long, double, boolean or byte array. Fields are equal
 * if their types and values are: 1 is not 1.0, 0.0 is not -0.0, and NaN is NaN. Immutable.
 */
public final class Tuple {
    final byte[] bytes;

    Tuple(byte[] bytes) {
        this.bytes = bytes;
    }

    /**
     * Makes a tuple. Smaller integers become longs, and floats doubles.
     *
     * @throws IllegalArgumentException that names the field, if one is null or of another type
     * @throws io.quorate.RefusedException if the tuple is past a limit
     */
    public static Tuple of(Object... fields) {
        return new Tuple(TupleFields.encode(Arrays.asList(fields), false));
    }

    /** The number of fields. */
    public int size() {
        return TupleFields.count(bytes);
    }

    /** The fields, each a {@code String}, {@code Long}, {@code Double}, {@code Boolean} or {@code byte[]}. */
    public List<Object> fields() {
        return TupleFields.decode(bytes);
    }

    /**
     * The string at an index, from 0. This and the other getters throw a {@link ClassCastException} on another type,
     * and an {@link IndexOutOfBoundsException} if there is no such field.
     */
    public String getString(int index) {
        return get(index, String.class);
    }

    /** The long at an index. */
    public long getLong(int index) {
        return get(index, Long.class);
    }

    /** The double at an index. */
    public double getDouble(int index) {
        return get(index, Double.class);
    }

    /** The boolean at an index. */
    public boolean getBoolean(int index) {
        return get(index, Boolean.class);
    }

    /** A copy of the bytes at an index. */
    public byte[] getBytes(int index) {
        return get(index, byte[].class);
    }

    private <T> T get(int index, Class<T> type) {
        int at = 0;
        for (int left = Objects.checkIndex(index, size()); left > 0; left--) {
            at = TupleFields.end(bytes, at);
        }
        return type.cast(TupleFields.valueAt(bytes, at));
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Tuple tuple && Arrays.equals(bytes, tuple.bytes);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(bytes);
    }

    /** For people, not for parsing. */
    @Override
    public String toString() {
        return TupleFields.describe(bytes);
    }
}
