package io.quorate.sql.h2.internals;

import java.lang.reflect.Constructor;
import org.h2.value.Value;
import org.h2.value.ValueVarchar;

/** H2 hashes each short value that it makes and enters it in a cache, which is wasted on one that is only compared and dropped. */
public final class UncachedText {
    private static final Constructor<ValueVarchar> NEW = Internals.constructor(ValueVarchar.class, String.class);

    private UncachedText() {}

    public static Value of(String text) {
        return text.isEmpty() ? ValueVarchar.EMPTY : Internals.create(NEW, text);
    }
}
