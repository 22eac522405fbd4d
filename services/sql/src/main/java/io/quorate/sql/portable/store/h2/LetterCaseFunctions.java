package io.quorate.sql.portable.store.h2;

import io.quorate.sql.h2.internals.UncachedText;
import io.quorate.sql.portable.translate.dialect.LetterCaseMapping;
import org.h2.value.Value;
import org.h2.value.ValueNull;

/**
 * The portable dialect's functions for upper and lower case on H2. H2 infers no result type for them, so a call must be
 * cast unless LIKE reads it.
 *
 * <p>H2 stores the full names of this class and its methods in its files. If they are renamed or moved, the files that
 * an earlier release wrote will name functions that do not exist.
 */
public final class LetterCaseFunctions {
    private LetterCaseFunctions() {}

    public static Value upper(Value text) {
        return change(text, true);
    }

    public static Value lower(Value text) {
        return change(text, false);
    }

    private static Value change(Value text, boolean up) {
        return text instanceof ValueNull ? text : UncachedText.of(LetterCaseMapping.change(text.getString(), up));
    }
}
