package io.quorate.sql.syntax;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The part of a query that produces its rows, without its WITH, ORDER BY, OFFSET and FETCH clauses. */
public sealed interface QueryBody permits QueryBody.Select, QueryBody.Values, QueryBody.Combination, QueryExpression {
    /** Wraps a body in {@code SELECT * FROM (..)}, so that more clauses can be added to it. */
    static Select selectAll(QueryBody body) {
        QueryExpression query = body instanceof QueryExpression inner
                ? inner
                : new QueryExpression(List.of(), body, List.of(), null, null, false);
        FromItem source = new FromItem.Derived(query, "$", List.of());
        return new Select(false, List.of(new Star(null)), List.of(source), null, List.of(), null);
    }

    /** A SELECT, up to its HAVING. */
    record Select(
            boolean distinct,
            List<Item> items,
            List<FromItem> from,
            @Nullable Expression where,
            List<Expression> groups,
            @Nullable Expression having)
            implements QueryBody {
        public List<FromItem.Single> singles() {
            return from.stream().flatMap(FromItem::singles).toList();
        }
    }

    /** The rows of a VALUES list. */
    record Values(List<Expression.Row> rows) implements QueryBody {}

    /** A UNION, UNION ALL, EXCEPT or INTERSECT. */
    record Combination(QueryBody left, String operator, QueryBody right) implements QueryBody {}

    /** An entry in the list of a SELECT. */
    sealed interface Item {}

    /** All columns, or all of one table. */
    record Star(@Nullable String table) implements Item {}

    /**
     * One column of the result. The parser always gives it a label, because engines would each make up a different one.
     */
    record Output(Expression value, String label) implements Item {}
}
