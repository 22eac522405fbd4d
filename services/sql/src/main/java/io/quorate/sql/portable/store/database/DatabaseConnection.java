package io.quorate.sql.portable.store.database;

import io.quorate.sql.engine.HeapBoundedLruCache;
import io.quorate.sql.portable.store.h2.DirectRowWriter;
import io.quorate.sql.portable.store.vendor.DatabaseVendor;
import io.quorate.sql.portable.translate.dialect.PortableType;
import io.quorate.sql.portable.translate.plan.SqlWithValues;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One JDBC connection to the database, with a cache of its prepared statements. It binds and reads values in the form
 * that an engine holds. One thread uses it at a time, except for {@link #cancel}.
 */
public final class DatabaseConnection {

    private static final int KEPT = 256;

    /** The transaction that has uncommitted changes on this connection, or null. */
    @Nullable
    Holder holder;

    private final DatabaseVendor vendor;
    private final Connection connection;
    private final @Nullable DirectRowWriter rowWriter;
    private final HeapBoundedLruCache<List<String>, PreparedStatement> prepared;

    /** Whether it holds a snapshot, whose transaction outlasts each query. */
    private final boolean forSnapshots;

    private volatile @Nullable PreparedStatement running;

    /** Whether a statement may hold a cancel that came too late for its run. H2 would apply that to the next run. */
    private volatile boolean cancelled;

    /** A transaction of the service that has sent changes on a connection, and has not yet committed them. */
    public interface Holder {
        /** Rolls back what was sent and frees the connection. The transaction will send its changes again when it needs them. */
        void withdraw() throws SQLException;
    }

    /** Work with a prepared statement. */
    public interface StatementUser {
        void use(PreparedStatement statement) throws SQLException;
    }

    /** One use of a prepared statement. Closing it puts the statement back into the cache. */
    private final class Use implements AutoCloseable {
        final PreparedStatement statement;
        private final List<String> texts;
        private long chars;

        /** A driver may keep a statement's last parameters and result, so they count toward its size. */
        private long valueBytes;

        Use(List<String> texts) throws SQLException {
            this.texts = texts;
            texts.forEach(text -> chars += vendor.adapt(text).length());
            PreparedStatement kept = prepared.get(texts);
            statement = kept != null ? kept : connection.prepareStatement(vendor.adapt(String.join("; ", texts)));
        }

        void count(@Nullable Object value) {
            valueBytes += HeapBoundedLruCache.bytesOf(value);
        }

        @Override
        public void close() throws SQLException {
            // The cache returns the statements that it evicts, including this one if it is too large, and they are
            // closed.
            long bytes = vendor.forgetRun(statement, texts.get(0))
                    ? HeapBoundedLruCache.BYTES_PER_CHAR * chars + valueBytes
                    : Long.MAX_VALUE;
            closeAll(prepared.put(texts, statement, bytes));
        }
    }

    public DatabaseConnection(DatabaseVendor vendor, Connection connection, boolean forSnapshots) {
        this.forSnapshots = forSnapshots;
        // Snapshots may be many, so each gets less of the heap.
        this.prepared = new HeapBoundedLruCache<>(KEPT, forSnapshots ? 4096 : 256);
        this.vendor = vendor;
        this.connection = connection;
        this.rowWriter = vendor.rowWriter(connection);
    }

    /** Gives each row's values as the database holds them. A result that may be long is read in parts. */
    public void query(
            SqlWithValues query,
            List<PortableType> columns,
            ResultSizeBound resultSize,
            Consumer<@Nullable Object[]> rows)
            throws SQLException {
        if (cancelled) {
            cancelled = false;
            forgetStatements();
        }
        int fetchSize = resultSize.fetchSize();
        // PostgreSQL gives a result in parts only within a transaction.
        boolean begins = fetchSize > 0 && holder == null && !forSnapshots;
        if (begins) {
            connection.setAutoCommit(false);
        }
        try (Use use = new Use(List.of(query.sql()))) {

            use.statement.setFetchSize(fetchSize);
            running = use.statement;
            bind(use, 0, query);
            try (ResultSet result = use.statement.executeQuery()) {
                read(use, result, columns, rows);
            }
        } finally {
            running = null;
            if (begins && !connection.isClosed()) {
                end(false);
            }
        }
    }

    /** Hands over a prepared statement with its parameters set. */
    public void withBound(SqlWithValues query, StatementUser user) throws SQLException {
        try (Use use = new Use(List.of(query.sql()))) {
            bind(use, 0, query);
            user.use(use.statement);
        }
    }

    /** Makes the running query fail, if there is one. Any thread may call it. */
    public void cancel() throws SQLException {
        cancelled = true;
        PreparedStatement statement = running;
        if (statement != null) {
            statement.cancel();
        }
    }

    /** Runs queries in one round trip to a server, and gives each one's rows. */
    public List<List<@Nullable Object[]>> together(List<SqlWithValues> queries, List<List<PortableType>> columns)
            throws SQLException {
        List<List<@Nullable Object[]>> results = new ArrayList<>();
        try (Use use = new Use(texts(queries, false))) {
            execute(use, queries);
            for (List<PortableType> types : columns) {
                List<@Nullable Object[]> rows = new ArrayList<>();
                read(use, use.statement.getResultSet(), types, rows::add);
                results.add(rows);
                use.statement.getMoreResults();
            }
        }
        return results;
    }

    /** Runs writes in one round trip to a server, each of which must change so many rows. */
    void writeTogether(List<SqlWithValues> writes, List<Integer> counts, boolean commits) throws SQLException {
        try (Use use = new Use(texts(writes, commits))) {
            execute(use, writes);
            for (int count : counts) {
                requireCount(use.statement.getUpdateCount(), count);
                use.statement.getMoreResults();
            }
        }
    }

    /** Runs one write for each of some rows. */
    void batch(RowWriteStatement same, List<SqlWithValues> writes) throws SQLException {
        if (rowWriter != null) {
            requireCount(
                    rowWriter.write(
                            same.direct,
                            writes.stream().map(SqlWithValues::values).toList()),
                    writes.size());
            return;
        }
        try (Use use = new Use(List.of(writes.get(0).sql()))) {
            for (SqlWithValues write : writes) {
                bind(use, 0, write);
                use.statement.addBatch();
            }
            for (int count : use.statement.executeBatch()) {
                requireCount(count, 1);
            }
        }
    }

    private static List<String> texts(List<SqlWithValues> statements, boolean commits) {
        List<String> texts = new ArrayList<>();
        statements.forEach(each -> texts.add(each.sql()));
        if (commits) {
            texts.add("COMMIT");
        }
        return texts;
    }

    private void execute(Use use, List<SqlWithValues> statements) throws SQLException {
        int bound = 0;
        for (SqlWithValues each : statements) {
            bound = bind(use, bound, each);
        }
        use.statement.setFetchSize(0);
        use.statement.execute();
    }

    static void requireCount(int count, int expected) throws SQLException {
        if (count != expected) {
            throw new SQLException("A row is not as the replica left it", "23000");
        }
    }

    public void begin(Holder writes) throws SQLException {
        connection.setAutoCommit(false);
        holder = writes;
    }

    public void end(boolean commit) throws SQLException {
        holder = null;
        if (commit) {
            connection.commit();
        } else {
            connection.rollback();
        }
        connection.setAutoCommit(true);
        vendor.afterTransaction(connection);
    }

    public void run(String sql) throws SQLException {
        DatabaseVendor.run(connection, sql);
    }

    public Connection connection() {
        return connection;
    }

    void forgetStatements() throws SQLException {
        closeAll(prepared.clear());
    }

    private static void closeAll(List<PreparedStatement> statements) throws SQLException {
        for (PreparedStatement statement : statements) {
            statement.close();
        }
    }

    /** Binds a statement's values after the parameters already bound, and returns the new total. */
    private int bind(Use use, int before, SqlWithValues bind) throws SQLException {
        PreparedStatement statement = use.statement;
        int index = before;
        for (Object value : bind.values()) {
            index++;
            use.count(value);
            if (value == null) {
                statement.setNull(index, jdbcType(bind.types().get(index - before - 1)));
            } else if (value instanceof Long number) {
                statement.setLong(index, number);
            } else if (value instanceof String text) {
                statement.setString(index, vendor.encode(text));
            } else {
                statement.setObject(index, value);
            }
        }
        return index;
    }

    private static int jdbcType(PortableType type) {
        return switch (type.family()) {
            case EXACT -> type.isLong() ? Types.BIGINT : Types.NUMERIC;
            case TEXT, NULL -> Types.VARCHAR;
            case BINARY -> Types.VARBINARY;
            case FLOAT -> Types.DOUBLE;
            case TIMESTAMP -> Types.TIMESTAMP;
            default -> type.name().jdbcType();
        };
    }

    private void read(Use use, ResultSet result, List<PortableType> columns, Consumer<@Nullable Object[]> rows)
            throws SQLException {
        while (result.next()) {
            @Nullable Object[] row = new Object[columns.size()];
            for (int i = 0; i < row.length; i++) {
                row[i] = read(result, i + 1, columns.get(i));
                use.count(row[i]);
            }
            rows.accept(row);
        }
    }

    private @Nullable Object read(ResultSet result, int column, PortableType type) throws SQLException {
        Object value = switch (type.family()) {
            case EXACT -> type.isLong() ? (Object) result.getLong(column) : result.getBigDecimal(column);
            case TEXT, NULL -> result.getString(column);
            case BINARY -> result.getBytes(column);
            case BOOLEAN -> result.getBoolean(column);
            case FLOAT -> result.getDouble(column);
            case TIMESTAMP -> result.getObject(column, LocalDateTime.class);
            case DATE, TIME, UUID -> result.getObject(column, type.name().valueClass());
        };
        return result.wasNull() ? null : value instanceof String text ? vendor.decode(text) : value;
    }
}
