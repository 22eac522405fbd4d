package io.quorate.sql.syntax;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The part of a query that makes its rows. */
public sealed interface Body permits Body.Select, Body.Values, Body.Combination, Query {
    /** All the rows of a body, as a SELECT that can take clauses of its own. */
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

    /** Rows that are spelt out. */
    record Values(List<Expression.Row> rows) implements Body {}

    /** A UNION, UNION ALL, EXCEPT or INTERSECT. */
    record Combination(Body left, String operator, Body right) implements Body {}

    /** An entry in the list of a SELECT. */
    sealed interface Item {}

    /** All columns, or all of one table. */
    record Star(@Nullable String table) implements Item {}

    /** One column. An engine would make up the label of an unnamed one in its own way, so each has one here. */
    record Output(Expression value, String label) implements Item {}
}
