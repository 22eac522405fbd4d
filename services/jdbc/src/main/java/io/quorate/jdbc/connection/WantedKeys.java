package io.quorate.jdbc.connection;

import io.quorate.jdbc.errors.Errors;
import io.quorate.jdbc.protocol.Sql;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Converts JDBC's three ways of asking for generated keys into the protocol's one. */
final class WantedKeys {
    private WantedKeys() {}

    static Sql.Keys of(int flag) throws SQLException {
        return switch (flag) {
            case Statement.RETURN_GENERATED_KEYS -> Sql.Keys.DEFAULT;
            case Statement.NO_GENERATED_KEYS -> Sql.Keys.NONE;
            default ->
                throw Errors.of(Errors.BAD_ARGUMENT, flag + " is neither RETURN_GENERATED_KEYS nor NO_GENERATED_KEYS.");
        };
    }

    static Sql.Keys of(int @Nullable [] positions) {
        return positions == null || positions.length == 0
                ? Sql.Keys.NONE
                : new Sql.Keys(true, List.of(), IntStream.of(positions).boxed().toList());
    }

    static Sql.Keys of(String @Nullable [] names) {
        return names == null || names.length == 0 ? Sql.Keys.NONE : new Sql.Keys(true, List.of(names), List.of());
    }
}
