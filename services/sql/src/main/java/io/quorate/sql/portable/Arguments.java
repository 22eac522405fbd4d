package io.quorate.sql.portable;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The parameter values of one run of a statement. Most plans depend only on the types, and so can be reused with other
 * values.
 *
 * @param held the values as an engine is given them
 */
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
