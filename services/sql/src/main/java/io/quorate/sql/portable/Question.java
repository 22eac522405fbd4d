package io.quorate.sql.portable;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The SQL of a query for an engine, with the constant that each of its parameters stands for. Binding it to the
 * arguments of a run gives a {@link Bind}.
 */
public final class Question {
    private final String sql;
    private final List<Constant> constants;
    private final List<Type> types;

    Question(String sql, List<Constant> constants) {
        this.sql = sql;
        this.constants = constants;
        this.types = constants.stream().map(Constant::type).toList();
    }

    /** Fills in these arguments. If they are null, it uses the values that the query was translated with. */
    public Bind bind(@Nullable Arguments arguments) {
        return new Bind(sql, types, Constant.held(constants, arguments));
    }

    boolean hasSubquery() {
        return Bind.hasSubquery(sql);
    }

    int chars() {
        return sql.length();
    }

    int parameters() {
        return constants.size();
    }
}
