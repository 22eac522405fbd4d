package io.quorate.sql.syntax;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An item in a FROM clause: a table, a subquery or a join. If it has a list of columns, those rename its own. */
public sealed interface FromItem {
    /** The tables and subqueries in it, from left to right. */
    default Stream<Single> singles() {
        return this instanceof Join join
                ? Stream.concat(join.left().singles(), join.right().singles())
                : Stream.of((Single) this);
    }

    /** Anything but a join. */
    sealed interface Single extends FromItem {
        String alias();

        List<String> columns();
    }

    /** A table, a view or a common table expression. */
    record Named(String name, String alias, List<String> columns) implements Single {}

    /** A query that stands for a table. */
    record Derived(QueryExpression query, String alias, List<String> columns) implements Single {}

    /** A join by a condition, by equal columns, or by nothing. The kind is INNER, LEFT, RIGHT, CROSS or NATURAL. */
    record Join(
            FromItem left,
            String kind,
            FromItem right,
            @Nullable Expression on,
            List<String> using) implements FromItem {}
}
