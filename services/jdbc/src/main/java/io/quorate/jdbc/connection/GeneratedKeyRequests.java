package io.quorate.jdbc.connection;

import io.quorate.jdbc.errors.JdbcErrors;
import io.quorate.jdbc.protocol.StatementCall;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Converts JDBC's three ways of asking for generated keys into the protocol's one. */
final class GeneratedKeyRequests {
    private GeneratedKeyRequests() {}

    static StatementCall.Keys of(int flag) throws SQLException {
        return switch (flag) {
            case Statement.RETURN_GENERATED_KEYS -> StatementCall.Keys.DEFAULT;
            case Statement.NO_GENERATED_KEYS -> StatementCall.Keys.NONE;
            default ->
                throw JdbcErrors.of(
                        JdbcErrors.BAD_ARGUMENT, flag + " is neither RETURN_GENERATED_KEYS nor NO_GENERATED_KEYS.");
        };
    }

    static StatementCall.Keys of(int @Nullable [] positions) {
        return positions == null || positions.length == 0
                ? StatementCall.Keys.NONE
                : new StatementCall.Keys(
                        true, List.of(), IntStream.of(positions).boxed().toList());
    }

    static StatementCall.Keys of(String @Nullable [] names) {
        return names == null || names.length == 0
                ? StatementCall.Keys.NONE
                : new StatementCall.Keys(true, List.of(names), List.of());
    }
}
