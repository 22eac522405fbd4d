package io.quorate.sql.store;

import io.quorate.ConfigurationException;
import io.quorate.sql.h2.internals.ColumnChanges;
import io.quorate.sql.h2.internals.CommittedRows;
import io.quorate.sql.h2.internals.CommittedWrites;
import io.quorate.sql.h2.internals.FileWrites;
import io.quorate.sql.h2.internals.PortableTables;
import io.quorate.sql.h2.internals.PreparedQueries;
import io.quorate.sql.h2.internals.RowWriter;
import io.quorate.sql.h2.internals.TextCache;
import io.quorate.sql.h2.internals.UndoBuffers;
import io.quorate.sql.portable.Bind;
import io.quorate.sql.portable.Cases;
import io.quorate.sql.portable.Type;
import io.quorate.sql.syntax.Token;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.Properties;
import java.util.Set;
import java.util.UUID;
import org.h2.mvstore.DataUtils;
import org.h2.mvstore.MVStoreException;

/** A database in this process, in memory or in files. The service makes itself a user that owns only its schema. */
abstract sealed class Embedded implements Vendor {
    private static final String USER = "QUORATE_CLIENT";

    private static final String TEXT = "VARCHAR(" + Type.MAX_COMPUTED_LENGTH + ")";
    private final String password = UUID.randomUUID().toString();

    @Override
    public Connection connect(Location location) throws SQLException {
        return location.connect(location.user().isEmpty() ? "SA" : location.user(), location.password(), options());
    }

    @Override
    public boolean claim(Connection first) throws SQLException {
        // Another process cannot open its files at all.
        return !Vendor.texts(first, "SELECT USER_NAME FROM INFORMATION_SCHEMA." + prefix() + "SESSIONS")
                .contains(USER);
    }

    @Override
    public void prepare(Connection first) throws SQLException {
        boolean known = Vendor.texts(first, "SELECT USER_NAME FROM INFORMATION_SCHEMA." + prefix() + "USERS")
                .contains(USER);
        Vendor.run(
                first,
                (known ? "ALTER USER " + USER + " SET" : "CREATE USER " + USER) + " PASSWORD "
                        + Token.literal(password));
        if (!Vendor.texts(first, "SELECT SCHEMA_NAME FROM INFORMATION_SCHEMA.SCHEMATA")
                .contains(SCHEMA)) {
            Vendor.run(first, "CREATE SCHEMA " + SCHEMA + " AUTHORIZATION " + USER);
        }
    }

    @Override
    public Connection confined(Location location) throws SQLException {
        Connection connection = location.connect(USER, password, new Properties());
        Vendor.run(connection, "SET SCHEMA " + SCHEMA, "SET TIME ZONE INTERVAL '+00:00' HOUR TO MINUTE");
        connection.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
        return connection;
    }

    @Override
    public void defineDialect(Connection connection) throws SQLException {
        if (Vendor.texts(
                        connection,
                        "SELECT DOMAIN_NAME FROM INFORMATION_SCHEMA.DOMAINS WHERE DOMAIN_SCHEMA = '" + SCHEMA + "'")
                .isEmpty()) {
            Vendor.run(
                    connection,
                    "CREATE DOMAIN " + Type.TEXT_NAME + " AS " + TEXT,
                    "CREATE DOMAIN " + Type.BYTES_NAME + " AS VARBINARY(" + Type.MAX_VALUE_LENGTH + ")",
                    caseFunction(true),
                    caseFunction(false));
        }
    }

    abstract String caseFunction(boolean up);

    abstract Properties options();

    /** What the names of the engine's own views start with. */
    abstract String prefix();

    /** H2. */
    static final class H2 extends Embedded {
        /** Memory, files, a closed database, and locks. */
        private static final Set<Integer> LOCAL =
                Set.of(90108, 90028, 90031, 90030, 90007, 90098, 90121, 90067, 57014, 50200, 40001, 90131);

        /** These can reach a caller as the cause of a general error. */
        private static final Set<Integer> OF_FILES = Set.of(
                DataUtils.ERROR_READING_FAILED,
                DataUtils.ERROR_WRITING_FAILED,
                DataUtils.ERROR_CLOSED,
                DataUtils.ERROR_FILE_CORRUPT,
                DataUtils.ERROR_CHUNK_NOT_FOUND);

        @Override
        Properties options() {
            Properties options = new Properties();
            options.setProperty("DB_CLOSE_ON_EXIT", "FALSE");
            options.setProperty("TRACE_LEVEL_FILE", "0");
            // Each link keeps its own statements, within a size. H2's would also keep their last results.
            options.setProperty("QUERY_CACHE_SIZE", "0");
            return options;
        }

        @Override
        String prefix() {
            return "";
        }

        @Override
        public void prepare(Connection first) throws SQLException {
            super.prepare(first);
            // Its files need not survive a power cut, so old pages can be reused at once.
            Vendor.run(first, "SET RETENTION_TIME 0", "SET SCHEMA " + SCHEMA);
            TextCache.disable();
            FileWrites.writeBeforeDroppingPages(first);
        }

        @Override
        String caseFunction(boolean up) {
            return "CREATE ALIAS " + Cases.function(up) + " DETERMINISTIC FOR "
                    + Token.literal(H2Cases.class.getName() + (up ? ".upper" : ".lower"));
        }

        /** Its functions and its tables name classes. */
        @Override
        public boolean definesAsOperator() {
            return true;
        }

        @Override
        public String creation(String table, String body) {
            return PortableTables.creation(table, body);
        }

        @Override
        public void addColumn(Connection connection, String table, String column, Type type) throws SQLException {
            new ColumnChanges(connection, SCHEMA, table).add(column, type.sql());
        }

        @Override
        public void dropAddedColumn(Connection connection, String table, String column) throws SQLException {
            new ColumnChanges(connection, SCHEMA, table).dropLast();
        }

        @Override
        public int snapshotIsolation() {
            return PortableTables.SNAPSHOT_ISOLATION;
        }

        @Override
        public boolean resumeSnapshot(Connection connection) {
            return true;
        }

        /** A snapshot holds the roots of trees that are copied on writing. */
        @Override
        public long mostKeptBySnapshot(long tableBytes) {
            return tableBytes;
        }

        @Override
        public CommittedRows committedRows(Connection first) {
            return new CommittedRows(first, SCHEMA);
        }

        @Override
        public RowWriter rowWriter(Connection connection) {
            return new RowWriter(connection, SCHEMA);
        }

        @Override
        public CommittedWrites committedWrites(Connection first) {
            return new CommittedWrites(first, SCHEMA);
        }

        /** H2 gathers statistics by itself only after its own transactions, which most commits bypass. */
        @Override
        public String analysis(String table) {
            return "ANALYZE TABLE " + table + " SAMPLE_SIZE 1000";
        }

        /** Each subquery keeps its own last result. */
        @Override
        public boolean forgetRun(PreparedStatement query, String sql) {
            PreparedQueries.forgetRun(query);
            return !Bind.hasSubquery(sql);
        }

        @Override
        public void afterTransaction(Connection connection) {
            UndoBuffers.clear(connection);
        }

        @Override
        public boolean isLocal(SQLException failure) {
            for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
                if (cause instanceof MVStoreException ofStore && OF_FILES.contains(ofStore.getErrorCode())) {
                    return true;
                }
            }
            return LOCAL.contains(failure.getErrorCode());
        }
    }

    /** HSQLDB. */
    static final class Hsqldb extends Embedded {
        /** It cannot hold a row that is larger than its cache. */
        private static final int CACHE_KIBIBYTES = 512 << 10;

        @Override
        Properties options() {
            return new Properties();
        }

        @Override
        String prefix() {
            return "SYSTEM_";
        }

        @Override
        public void prepare(Connection first) throws SQLException {
            if (!Vendor.texts(
                            first,
                            "SELECT TABLE_NAME FROM INFORMATION_SCHEMA.TABLES WHERE TABLE_SCHEMA NOT IN ('" + SCHEMA
                                    + "', 'INFORMATION_SCHEMA', 'SYSTEM_LOBS')")
                    .isEmpty()) {
                throw new ConfigurationException(
                        "The HSQLDB database holds other tables, which the replica's settings would endanger. Give it one of its own.");
            }
            super.prepare(first);
            Vendor.run(
                    first,
                    "SET DATABASE TRANSACTION CONTROL MVCC",
                    "SET DATABASE COLLATION SQL_TEXT NO PAD",
                    "SET FILES LOG FALSE",
                    "SET FILES CACHE SIZE " + CACHE_KIBIBYTES);
        }

        @Override
        String caseFunction(boolean up) {
            return "CREATE FUNCTION " + Cases.function(up) + " (t " + TEXT + ") RETURNS " + TEXT
                    + " DETERMINISTIC RETURN " + Cases.translation("t", up);
        }

        /** A call of one of its functions costs more than the translation inside it. */
        @Override
        public String adapt(String sql) {
            return Cases.inlined(sql);
        }

        @Override
        public String creation(String table, String body) {
            return "CREATE CACHED TABLE " + table + " (" + body + ")";
        }

        /** It may have ended the whole transaction. */
        @Override
        public boolean resumeSnapshot(Connection connection) {
            return false;
        }

        /** A definition waits for every transaction. */
        @Override
        public boolean createsBesideSnapshots() {
            return false;
        }

        /** It keeps every version that is newer than its oldest transaction. */
        @Override
        public long mostKeptBySnapshot(long tableBytes) {
            return Long.MAX_VALUE;
        }

        @Override
        public boolean isLocal(SQLException failure) {
            String state = String.valueOf(failure.getSQLState());
            int code = Math.abs(failure.getErrorCode());
            // These codes are its errors of files and memory, but for one that stands for any fault.
            return state.startsWith("08") || state.startsWith("40") || (code >= 451 && code <= 471 && code != 458);
        }

        @Override
        public void release(Connection first) throws SQLException {
            Vendor.run(first, "SHUTDOWN IMMEDIATELY");
        }
    }
}
