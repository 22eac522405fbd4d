package io.quorate.sql.portable.translate.plan;

import io.quorate.sql.portable.translate.dialect.PortableConversions;
import io.quorate.sql.portable.translate.dialect.PortableType;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A value that is known without asking an engine: a literal, a parameter, or something that the service computed from
 * those.
 */
public final class TypedConstant {
    /**
     * Whether it is a text or a NULL with no type of its own, which takes the type of whatever it is compared or
     * combined with.
     */
    public final boolean loose;

    /** The index of the parameter that it stands for, or -1. */
    public final int parameter;

    private final PortableType type;
    private final @Nullable Object value;
    private final Runnable onRead;

    TypedConstant(PortableType type, @Nullable Object value, boolean loose, int parameter, Runnable onRead) {
        this.type = type;
        this.value = value;
        this.loose = loose;
        this.parameter = parameter;
        this.onRead = onRead;
    }

    /**
     * Returns the value. Reading a parameter's value marks the translation as not reusable, since it may now depend on
     * that value.
     */
    public @Nullable Object value() {
        if (parameter >= 0) {
            onRead.run();
        }
        return value;
    }

    PortableType type() {
        return type;
    }

    /** The value as an engine is given it. A parameter's is taken from the arguments, if there are any. */
    @Nullable
    Object held(@Nullable TypedArguments arguments) {
        return parameter >= 0 && arguments != null
                ? arguments.held().get(parameter)
                : PortableConversions.held(type, value);
    }

    static List<@Nullable Object> held(List<TypedConstant> constants, @Nullable TypedArguments arguments) {
        List<@Nullable Object> values = new ArrayList<>(constants.size());
        for (TypedConstant constant : constants) {
            values.add(constant.held(arguments));
        }
        return values;
    }
}
