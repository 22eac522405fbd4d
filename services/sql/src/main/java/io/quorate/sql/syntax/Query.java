package io.quorate.sql.syntax;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A whole query. It is also a body, when it stands in parentheses in another. */
public record Query(
        List<With> with,
        Body body,
        List<SortKey> order,
        @Nullable Expression offset,
        @Nullable Expression fetch,
        boolean forUpdate)
        implements Body, Statement {

    /** A common table expression. Without a list of columns, its query names them. */
    public record With(String name, List<String> columns, Query query, boolean recursive) {}

    /** Whether the order of its rows decides which of them it gives. */
    public boolean isCut() {
        return offset != null || fetch != null;
    }

    /** Whether it is only its body, without WITH, ORDER BY, OFFSET or FETCH. */
    public boolean isOnlyBody() {
        return with.isEmpty() && order.isEmpty() && !isCut();
    }
}
