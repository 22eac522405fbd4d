package io.quorate.sql.portable;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A value that is known without an engine. */
public final class Constant {
    /** Whether it is a text or NULL that takes the type of what it is compared or combined with. */
    final boolean loose;

    /** The parameter that it is, or -1. */
    final int parameter;

    private final Type type;
    private final @Nullable Object value;
    private final Runnable onRead;

    Constant(Type type, @Nullable Object value, boolean loose, int parameter, Runnable onRead) {
        this.type = type;
        this.value = value;
        this.loose = loose;
        this.parameter = parameter;
        this.onRead = onRead;
    }

    /** A translation that has looked at a parameter's value is good for no other. */
    public @Nullable Object value() {
        if (parameter >= 0) {
            onRead.run();
        }
        return value;
    }

    Type type() {
        return type;
    }

    /** As an engine holds it, in a run with these arguments. */
    @Nullable
    Object held(@Nullable Arguments arguments) {
        return parameter >= 0 && arguments != null ? arguments.held().get(parameter) : Conversions.held(type, value);
    }

    static List<@Nullable Object> held(List<Constant> constants, @Nullable Arguments arguments) {
        List<@Nullable Object> values = new ArrayList<>(constants.size());
        for (Constant constant : constants) {
            values.add(constant.held(arguments));
        }
        return values;
    }
}
