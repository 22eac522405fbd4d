package io.quorate.jdbc.connection;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quorate.jdbc.errors.Errors;
import io.quorate.jdbc.protocol.Limits;
import io.quorate.jdbc.text.Intent;
import io.quorate.jdbc.values.Parameters;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** The text of a statement, checked to be well-formed Unicode and within the size limit, together with its kind. */
record Text(String sql, Intent intent) {
    private static final int LONGEST_CHARACTER_BYTES = 3;

    static Text of(@Nullable String sql) throws SQLException {
        if (sql == null) {
            throw Errors.of(Errors.BAD_ARGUMENT, "The statement is null.");
        }
        if (sql.length() > Limits.SQL_BYTES / LONGEST_CHARACTER_BYTES
                && sql.getBytes(UTF_8).length > Limits.SQL_BYTES) {
            throw Errors.of(
                    Errors.LIMIT,
                    "A statement may have at most " + Limits.SQL_BYTES + " bytes. Pass large values as parameters.");
        }
        return new Text(Parameters.wellFormed(sql), Intent.of(sql));
    }
}
