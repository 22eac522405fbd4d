package io.quorate.sql.portable;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * SQL that is ready to send to an engine, with the type and the value of each parameter. The values are in the form
 * that an engine holds.
 */
public record Bind(String sql, List<Type> types, List<@Nullable Object> values) {
    /** A statement without parameters. */
    public static Bind of(String sql) {
        return new Bind(sql, List.of(), List.of());
    }

    /**
     * Whether the SQL may have a subquery. It can be wrongly true, as for a column whose name contains SELECT, but is
     * never wrongly false.
     */
    public static boolean hasSubquery(String sql) {
        return sql.indexOf("SELECT", 1) >= 0;
    }
}
