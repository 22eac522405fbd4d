package io.quorate.jdbc.session;

import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The result of a statement: either rows, or update counts and generated keys.
 *
 * @param failure why a batch stopped after the counted parameter sets
 */
public record Result(
        @Nullable Cursor rows,
        List<Long> counts,
        Cursor keys,
        @Nullable SQLException failure) {
    static Result nothing() {
        return new Result(null, List.of(0L), Cursor.empty(), null);
    }

    static Result of(Cursor rows) {
        return new Result(rows, List.of(), Cursor.empty(), null);
    }
}
