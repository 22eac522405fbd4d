package io.quorate.sql.syntax;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The syntax tree of a whole query. It is also a {@link QueryBody}, since it can stand in parentheses inside another query.
 */
public record QueryExpression(
        List<With> with,
        QueryBody body,
        List<SortKey> order,
        @Nullable Expression offset,
        @Nullable Expression fetch,
        boolean forUpdate)
        implements QueryBody, DataStatement {

    /** A common table expression. Without a list of columns, its query names them. */
    public record With(String name, List<String> columns, QueryExpression query, boolean recursive) {}

    /** Whether it has an OFFSET or a FETCH, so that the order of its rows decides which of them it returns. */
    public boolean isCut() {
        return offset != null || fetch != null;
    }

    /** Whether it is only its body, without WITH, ORDER BY, OFFSET or FETCH. */
    public boolean isOnlyBody() {
        return with.isEmpty() && order.isEmpty() && !isCut();
    }
}
