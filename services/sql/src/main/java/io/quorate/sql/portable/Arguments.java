package io.quorate.sql.portable;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The parameters of one run: their types, on which alone most translations depend, and their values for an engine. */
public record Arguments(List<Type> types, List<@Nullable Object> held) {
    public static Arguments of(List<@Nullable Object> parameters) {
        List<Type> types = new ArrayList<>(parameters.size());
        List<@Nullable Object> held = new ArrayList<>(parameters.size());
        for (Object value : parameters) {
            Type type = value == null ? Type.NULL : Type.ofValue(value, false);
            types.add(type);
            held.add(value == null ? null : Conversions.held(type, Conversions.to(type.declared(), value)));
        }
        return new Arguments(types, held);
    }
}
