package io.quorate.sql.differential;

import io.quorate.sql.backends.ComparableResult;
import io.quorate.testkit.postgres.PostgresServer;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.ZoneId;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** H2 or PostgreSQL with nothing of Quorate's in between. A statement tried on it leaves nothing behind. */
final class PlainEngine implements AutoCloseable {
    private final Connection connection;
    private final UnaryOperator<String> spelling;

    private PlainEngine(Connection connection, UnaryOperator<String> spelling, String... setup) throws SQLException {
        this.connection = connection;
        this.spelling = spelling;
        connection.setAutoCommit(false);
        try (Statement statement = connection.createStatement()) {
            for (String sql : Stream.concat(Stream.of(setup), StatementGenerator.SCHEMA.stream())
                    .toList()) {
                statement.execute(spelling.apply(sql));
            }
        }
        connection.commit();
    }

    static PlainEngine h2() throws SQLException {
        return new PlainEngine(
                DriverManager.getConnection("jdbc:h2:mem:"),
                UnaryOperator.identity(),
                "SET TIME ZONE '" + ZoneId.systemDefault() + "'");
    }

    /** Its tables are temporary, so that several can share a server. Its driver passes on the JVM's zone. */
    static PlainEngine postgres(PostgresServer server) throws SQLException {
        return new PlainEngine(
                server.connect(),
                sql -> sql.replace("DOUBLE", "DOUBLE PRECISION")
                        .replace("VARBINARY(4)", "BYTEA")
                        .replaceAll("\\b(UPPER|LOWER)\\(", "pg_temp.$1(")
                        .replaceAll("X'(\\p{XDigit}*)'", "DECODE('$1', 'hex')"),
                "SET search_path = pg_temp",
                "SET jit = off",
                caseFunction("upper"),
                caseFunction("lower"));
    }

    /** The server's locale is C, which changes the case of ASCII alone. Those that people use know other letters too. */
    private static String caseFunction(String name) {
        return "CREATE FUNCTION pg_temp." + name + "(t TEXT) RETURNS TEXT LANGUAGE SQL IMMUTABLE RETURN pg_catalog."
                + name + "(t COLLATE \"C.utf8\") COLLATE \"C\"";
    }

    ComparableResult attempt(String sql) throws SQLException {
        try {
            return ComparableResult.of(connection, spelling.apply(sql));
        } finally {
            connection.rollback();
        }
    }

    /** Replaces the rows of all tables with those that another database has. */
    void copyFrom(Connection source) throws SQLException {
        try (Statement here = connection.createStatement();
                Statement there = source.createStatement()) {
            here.execute("DELETE FROM h; DELETE FROM q; DELETE FROM p");
            for (String table : StatementGenerator.TABLES) {
                ResultSet rows = there.executeQuery("SELECT * FROM " + table);
                int width = rows.getMetaData().getColumnCount();
                try (PreparedStatement insert = connection.prepareStatement(
                        "INSERT INTO " + table + " VALUES (?" + ", ?".repeat(width - 1) + ")")) {
                    while (rows.next()) {
                        for (int column = 1; column <= width; column++) {
                            insert.setObject(column, ComparableResult.value(rows, column));
                        }
                        insert.addBatch();
                    }
                    insert.executeBatch();
                }
            }
        }
        connection.commit();
    }

    @Override
    public void close() throws SQLException {
        connection.close();
    }
}
