package io.quorate.jdbc.session;

import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The result of a statement: either rows, or update counts and generated keys.
 *
 * @param failure why a batch stopped after the counted parameter sets
 */
public record StatementResult(
        @Nullable RowCursor rows,
        List<Long> counts,
        RowCursor keys,
        @Nullable SQLException failure) {
    static StatementResult nothing() {
        return new StatementResult(null, List.of(0L), RowCursor.empty(), null);
    }

    static StatementResult of(RowCursor rows) {
        return new StatementResult(rows, List.of(), RowCursor.empty(), null);
    }
}
