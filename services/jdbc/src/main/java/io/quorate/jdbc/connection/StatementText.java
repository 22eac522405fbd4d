package io.quorate.jdbc.connection;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quorate.jdbc.errors.JdbcErrors;
import io.quorate.jdbc.protocol.SqlProtocolLimits;
import io.quorate.jdbc.text.StatementIntent;
import io.quorate.jdbc.values.ParameterConversions;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** The text of a statement, checked to be well-formed Unicode and within the size limit, together with its kind. */
record StatementText(String sql, StatementIntent intent) {
    private static final int LONGEST_CHARACTER_BYTES = 3;

    static StatementText of(@Nullable String sql) throws SQLException {
        if (sql == null) {
            throw JdbcErrors.of(JdbcErrors.BAD_ARGUMENT, "The statement is null.");
        }
        if (sql.length() > SqlProtocolLimits.SQL_BYTES / LONGEST_CHARACTER_BYTES
                && sql.getBytes(UTF_8).length > SqlProtocolLimits.SQL_BYTES) {
            throw JdbcErrors.of(
                    JdbcErrors.LIMIT,
                    "A statement may have at most " + SqlProtocolLimits.SQL_BYTES
                            + " bytes. Pass large values as parameters.");
        }
        return new StatementText(ParameterConversions.wellFormed(sql), StatementIntent.of(sql));
    }
}
