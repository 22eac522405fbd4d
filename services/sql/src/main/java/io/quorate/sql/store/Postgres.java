package io.quorate.sql.store;

import io.quorate.ConfigurationException;
import io.quorate.sql.portable.Type;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Properties;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** PostgreSQL, from version 14. Its tables are unlogged, since the replica's own log is what lasts. */
final class Postgres implements Vendor {
    private static final int OLDEST_VERSION = 14;
    private static final long LOCK = 0x51756F72617465L; // Quorate

    /**
     * Java orders and counts text by UTF-16 units, and PostgreSQL by code points. They agree once each unit from the
     * first surrogate up is kept as a code point of its own, in a private plane.
     */
    private static final int SHIFT = 0xF0000 - Character.MIN_SURROGATE;

    /** Text that is ordered by its bytes, whatever the database's own collation is. */
    private static final String TEXT = "\"$text\"";

    private static final Set<String> STATEMENT_CLASSES = Set.of("0A", "21", "22", "42", "54", "XX000");

    @Override
    public Connection connect(Location location) throws SQLException {
        Properties properties = new Properties();
        properties.setProperty("ApplicationName", "quorate");
        properties.setProperty("tcpKeepAlive", "true");
        properties.setProperty("loginTimeout", "10");
        properties.setProperty("socketTimeout", "900");
        properties.setProperty("prepareThreshold", "1");

        // A statement that a link closes must really go: its table may be made again in another shape.
        properties.setProperty("preparedStatementCacheQueries", "0");
        Connection connection = location.connect(location.user(), location.password(), properties);
        try {
            Vendor.run(
                    connection,
                    "SET search_path = \"" + SCHEMA
                            + "\"; SET TimeZone = 'UTC'; SET DateStyle = ISO; SET extra_float_digits = 3;"
                            + " SET synchronous_commit = off; SET default_transaction_isolation = 'read committed'; SET statement_timeout = 0;"
                            + " SET lock_timeout = 0; SET idle_in_transaction_session_timeout = 0; SET jit = off; SET default_statistics_target = 10;"
                            + " SET max_parallel_workers_per_gather = 0; SET random_page_cost = 1.1; SET enable_seqscan = off");
            return connection;
        } catch (SQLException e) {
            connection.close();
            throw e;
        }
    }

    @Override
    public boolean claim(Connection first) throws SQLException {
        return Vendor.texts(first, "SELECT pg_try_advisory_lock(" + LOCK + ")").contains("t");
    }

    @Override
    public void prepare(Connection first) throws SQLException {
        if (first.getMetaData().getDatabaseMajorVersion() < OLDEST_VERSION) {
            throw new ConfigurationException("PostgreSQL must be of version " + OLDEST_VERSION + " or later.");
        }
        if (!Vendor.texts(first, "SHOW server_encoding").contains("UTF8")) {
            throw new ConfigurationException("The PostgreSQL database must have the encoding UTF8.");
        }
        Vendor.run(
                first,
                "SET idle_session_timeout = 0",
                "CREATE SCHEMA IF NOT EXISTS \"" + SCHEMA + "\""
                        + (isSuperuser(first) ? " AUTHORIZATION pg_database_owner" : ""));
        if (Vendor.texts(first, "SELECT 1 WHERE to_regtype('" + TEXT + "') IS NOT NULL")
                .isEmpty()) {
            Vendor.run(first, "CREATE DOMAIN " + TEXT + " AS TEXT COLLATE \"C\"");
        }
    }

    @Override
    public Connection confined(Location location) throws SQLException {
        Connection connection = connect(location);
        try {
            Vendor.run(
                    connection,
                    "SET idle_session_timeout = 0" + (isSuperuser(connection) ? "; SET ROLE pg_database_owner" : ""));
            return connection;
        } catch (SQLException e) {
            connection.close();
            throw e;
        }
    }

    @Override
    public String spell(String sql) {
        return sql.replace(Type.TEXT_NAME, TEXT).replace(Type.BYTES_NAME, "BYTEA");
    }

    @Override
    public String tableKind() {
        return "UNLOGGED";
    }

    /**
     * Room in each page lets an update leave the indexes alone. A table lasts only until the next start, so it is not
     * vacuumed for inserts alone. The server's own analyses take a sample as small as this connection's.
     */
    @Override
    public List<String> tuning(String table, List<String> columns) {
        return List.of("ALTER TABLE " + table + " SET (fillfactor = 90, autovacuum_vacuum_insert_threshold = -1)"
                + columns.stream()
                        .map(column -> ", ALTER " + column + " SET STATISTICS 10")
                        .collect(Collectors.joining()));
    }

    /** Or the lock would outlast the connection by a moment, and a restore would find the database taken. */
    @Override
    public void release(Connection first) throws SQLException {
        Vendor.run(first, "SELECT pg_advisory_unlock(" + LOCK + ")");
    }

    @Override
    public String encode(String text) {
        return isPlain(text)
                ? text
                : join(text.chars().map(unit -> unit < Character.MIN_SURROGATE ? unit : unit + SHIFT));
    }

    @Override
    public String decode(String text) {
        return isPlain(text)
                ? text
                : join(text.codePoints().map(point -> point < Character.MIN_SURROGATE + SHIFT ? point : point - SHIFT));
    }

    @Override
    public String analysis(String table) {
        return "ANALYZE (SKIP_LOCKED) " + table;
    }

    @Override
    public boolean isLocal(SQLException failure) {
        String state = String.valueOf(failure.getSQLState());
        return STATEMENT_CLASSES.stream().noneMatch(state::startsWith);
    }

    private static boolean isSuperuser(Connection connection) throws SQLException {
        return Vendor.texts(connection, "SHOW is_superuser").contains("on");
    }

    private static boolean isPlain(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (text.charAt(i) >= Character.MIN_SURROGATE) {
                return false;
            }
        }
        return true;
    }

    private static String join(IntStream points) {
        return points.collect(StringBuilder::new, StringBuilder::appendCodePoint, StringBuilder::append)
                .toString();
    }
}
