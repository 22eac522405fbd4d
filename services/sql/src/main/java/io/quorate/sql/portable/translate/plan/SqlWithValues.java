package io.quorate.sql.portable.translate.plan;

import io.quorate.sql.portable.translate.dialect.PortableType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * SQL that is ready to send to an engine, with the type and the value of each parameter. The values are in the form
 * that an engine holds.
 */
public record SqlWithValues(String sql, List<PortableType> types, List<@Nullable Object> values) {
    /** A statement without parameters. */
    public static SqlWithValues of(String sql) {
        return new SqlWithValues(sql, List.of(), List.of());
    }

    /**
     * Whether the SQL may have a subquery. It can be wrongly true, as for a column whose name contains SELECT, but is
     * never wrongly false.
     */
    public static boolean hasSubquery(String sql) {
        return sql.indexOf("SELECT", 1) >= 0;
    }
}
