package io.quorate.sql.h2.internals;

import java.lang.reflect.Constructor;
import org.h2.value.Value;
import org.h2.value.ValueVarchar;

/**
 * Creates an H2 text value without entering it in H2's cache of values. Hashing and caching are wasted on a value that
 * is only compared and then dropped.
 */
public final class UncachedText {
    private static final Constructor<ValueVarchar> NEW = H2Reflection.constructor(ValueVarchar.class, String.class);

    private UncachedText() {}

    public static Value of(String text) {
        return text.isEmpty() ? ValueVarchar.EMPTY : H2Reflection.create(NEW, text);
    }
}
