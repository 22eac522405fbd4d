package io.quorate.sql.portable;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A statement for an engine, with the types of its parameters and their values as an engine holds them. */
public record Bind(String sql, List<Type> types, List<@Nullable Object> values) {
    /** A statement without parameters. */
    public static Bind of(String sql) {
        return new Bind(sql, List.of(), List.of());
    }

    /** It errs only toward true, as for a column whose name has the word in it. */
    public static boolean hasSubquery(String sql) {
        return sql.indexOf("SELECT", 1) >= 0;
    }
}
