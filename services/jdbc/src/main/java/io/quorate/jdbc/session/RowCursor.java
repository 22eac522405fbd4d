package io.quorate.jdbc.session;

import io.quorate.jdbc.protocol.ResultColumn;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An iterator over the rows of a result, which may fetch them from the replicas as it goes. */
public interface RowCursor {
    List<ResultColumn> columns();

    /** The next row, or null after the last. */
    @Nullable
    Object @Nullable [] next() throws SQLException;

    /** Reads the remaining rows into memory. */
    default List<@Nullable Object[]> drain() throws SQLException {
        List<@Nullable Object[]> rows = new ArrayList<>();
        for (var row = next(); row != null; row = next()) {
            rows.add(row);
        }
        return rows;
    }

    static RowCursor empty() {
        return of(List.of(), List.of());
    }

    static RowCursor of(List<ResultColumn> columns, List<@Nullable Object[]> rows) {
        Iterator<@Nullable Object[]> remaining = rows.iterator();
        return new RowCursor() {
            @Override
            public List<ResultColumn> columns() {
                return columns;
            }

            @Override
            public @Nullable Object @Nullable [] next() {
                return remaining.hasNext() ? remaining.next() : null;
            }
        };
    }

    /**
     * Joins several cursors into one, which has the columns of the first that has any. Cursors with a different number
     * of columns are left out.
     */
    static RowCursor concat(List<RowCursor> parts) {
        List<ResultColumn> columns = parts.stream()
                .map(RowCursor::columns)
                .filter(some -> !some.isEmpty())
                .findFirst()
                .orElse(List.of());
        Deque<RowCursor> remaining = new ArrayDeque<>(parts);
        remaining.removeIf(part -> part.columns().size() != columns.size());
        return new RowCursor() {
            @Override
            public List<ResultColumn> columns() {
                return columns;
            }

            @Override
            public @Nullable Object @Nullable [] next() throws SQLException {
                for (; !remaining.isEmpty(); remaining.remove()) {
                    var row = remaining.element().next();
                    if (row != null) {
                        return row;
                    }
                }
                return null;
            }
        };
    }
}
