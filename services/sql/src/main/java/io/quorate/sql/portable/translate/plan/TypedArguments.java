package io.quorate.sql.portable.translate.plan;

import io.quorate.sql.portable.translate.dialect.PortableConversions;
import io.quorate.sql.portable.translate.dialect.PortableType;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The parameter values of one run of a statement. Most plans depend only on the types, and so can be reused with other
 * values.
 *
 * @param held the values as an engine is given them
 */
public record TypedArguments(List<PortableType> types, List<@Nullable Object> held) {
    public static TypedArguments of(List<@Nullable Object> parameters) {
        List<PortableType> types = new ArrayList<>(parameters.size());
        List<@Nullable Object> held = new ArrayList<>(parameters.size());
        for (Object value : parameters) {
            PortableType type = value == null ? PortableType.NULL : PortableType.ofValue(value, false);
            types.add(type);
            held.add(
                    value == null
                            ? null
                            : PortableConversions.held(type, PortableConversions.to(type.declared(), value)));
        }
        return new TypedArguments(types, held);
    }
}
