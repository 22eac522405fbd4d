package io.quorate.sql.syntax;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The part of a query that produces its rows, without its WITH, ORDER BY, OFFSET and FETCH clauses. */
public sealed interface Body permits Body.Select, Body.Values, Body.Combination, Query {
    /** Wraps a body in {@code SELECT * FROM (..)}, so that more clauses can be added to it. */
    static Select selectAll(Body body) {
        Query query = body instanceof Query inner ? inner : new Query(List.of(), body, List.of(), null, null, false);
        Source source = new Source.Derived(query, "$", List.of());
        return new Select(false, List.of(new Star(null)), List.of(source), null, List.of(), null);
    }

    /** A SELECT, up to its HAVING. */
    record Select(
            boolean distinct,
            List<Item> items,
            List<Source> from,
            @Nullable Expression where,
            List<Expression> groups,
            @Nullable Expression having)
            implements Body {
        public List<Source.Single> singles() {
            return from.stream().flatMap(Source::singles).toList();
        }
    }

    /** The rows of a VALUES list. */
    record Values(List<Expression.Row> rows) implements Body {}

    /** A UNION, UNION ALL, EXCEPT or INTERSECT. */
    record Combination(Body left, String operator, Body right) implements Body {}

    /** An entry in the list of a SELECT. */
    sealed interface Item {}

    /** All columns, or all of one table. */
    record Star(@Nullable String table) implements Item {}

    /**
     * One column of the result. The parser always gives it a label, because engines would each make up a different one.
     */
    record Output(Expression value, String label) implements Item {}
}
