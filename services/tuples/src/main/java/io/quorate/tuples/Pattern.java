package io.quorate.tuples;

import io.quorate.tuples.wire.TupleFields;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Matches the tuples that have as many fields, and equal ones wherever it has no wildcard. Immutable. */
public final class Pattern {
    /** The wildcard, which matches any one field and cannot be part of a tuple. */
    public static final Object ANY = TupleFields.ANY;

    final byte[] bytes;

    private Pattern(byte[] bytes) {
        this.bytes = bytes;
    }

    /** Makes a pattern of {@link #ANY} and of values, which are checked as {@link Tuple#of} checks them. */
    public static Pattern of(Object... fields) {
        return new Pattern(TupleFields.encode(Arrays.asList(fields), true));
    }

    /** The pattern that matches only tuples equal to this one. */
    public static Pattern exactly(Tuple tuple) {
        return new Pattern(tuple.bytes);
    }

    /** The fields, as {@link Tuple#fields} gives them, or {@link #ANY}. */
    public List<Object> fields() {
        return TupleFields.decode(bytes);
    }

    /** Whether the tuple matches. */
    public boolean matches(Tuple tuple) {
        return TupleFields.matches(bytes, tuple.bytes);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Pattern pattern && Arrays.equals(bytes, pattern.bytes);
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
