package io.quorate.sql.portable.translate.plan;

import io.quorate.sql.portable.translate.dialect.PortableType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The SQL of a query for an engine, with the constant that each of its parameters stands for. Binding it to the
 * arguments of a run gives a {@link SqlWithValues}.
 */
public final class SqlTemplate {
    private final String sql;
    private final List<TypedConstant> constants;
    private final List<PortableType> types;

    SqlTemplate(String sql, List<TypedConstant> constants) {
        this.sql = sql;
        this.constants = constants;
        this.types = constants.stream().map(TypedConstant::type).toList();
    }

    /** Fills in these arguments. If they are null, it uses the values that the query was translated with. */
    public SqlWithValues bind(@Nullable TypedArguments arguments) {
        return new SqlWithValues(sql, types, TypedConstant.held(constants, arguments));
    }

    boolean hasSubquery() {
        return SqlWithValues.hasSubquery(sql);
    }

    int chars() {
        return sql.length();
    }

    public int parameters() {
        return constants.size();
    }
}
