package io.quorate.sql.store;

import io.quorate.sql.h2.internals.UncachedText;
import io.quorate.sql.portable.Cases;
import org.h2.value.Value;
import org.h2.value.ValueNull;

/** The functions for upper and lower case on H2, which finds them by name. It gives them no type, so a call must be cast unless LIKE reads it. */
public final class H2Cases {
    private H2Cases() {}

    public static Value upper(Value text) {
        return change(text, true);
    }

    public static Value lower(Value text) {
        return change(text, false);
    }

    private static Value change(Value text, boolean up) {
        return text instanceof ValueNull ? text : UncachedText.of(Cases.change(text.getString(), up));
    }
}
