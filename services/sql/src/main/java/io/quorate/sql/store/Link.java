package io.quorate.sql.store;

import io.quorate.sql.portable.Bind;
import io.quorate.sql.portable.Type;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One connection to the database, with the statements that it has prepared. */
final class Link {

    private static final int KEPT = 256;
    private static final int KEPT_CHARS = 16_384;
    private static final int FETCH_ROWS = 1000;

    /** The writes that are open on it, if any are. */
    @Nullable
    Writes holder;

    private final Vendor vendor;
    private final Connection connection;
    private final Map<List<String>, PreparedStatement> prepared = new LinkedHashMap<>(16, 0.75f, true);

    Link(Vendor vendor, Connection connection) {
        this.vendor = vendor;
        this.connection = connection;
    }

    /** Gives each row's values as the database holds them. A result that may be long is read in parts. */
    void query(Bind query, List<Type> columns, double mostRows, Consumer<@Nullable Object[]> rows) throws SQLException {
        PreparedStatement statement = query.sql().length() > KEPT_CHARS
                ? connection.prepareStatement(vendor.spell(query.sql()))
                : prepare(List.of(query.sql()));
        boolean streams = mostRows > FETCH_ROWS;
        if (streams && holder == null) {
            connection.setAutoCommit(false);
        }
        try {
            statement.setFetchSize(streams ? FETCH_ROWS : 0);
            bind(statement, 0, query);
            try (ResultSet result = statement.executeQuery()) {
                read(result, columns, rows);
            }
        } finally {
            if (streams && holder == null && !connection.isClosed()) {
                end(false);
            }
            if (query.sql().length() > KEPT_CHARS) {
                statement.close();
            }
        }
    }

    /** Runs queries in one round trip to a server, and gives each one's rows. */
    List<List<@Nullable Object[]>> together(List<Bind> queries, List<List<Type>> columns) throws SQLException {
        PreparedStatement statement = execute(queries, false);
        List<List<@Nullable Object[]>> results = new ArrayList<>();
        for (List<Type> types : columns) {
            List<@Nullable Object[]> rows = new ArrayList<>();
            read(statement.getResultSet(), types, rows::add);
            results.add(rows);
            statement.getMoreResults();
        }
        return results;
    }

    /** Runs writes in one round trip to a server, each of which must change so many rows. */
    void writeTogether(List<Bind> writes, List<Integer> counts, boolean commits) throws SQLException {
        PreparedStatement statement = execute(writes, commits);
        for (int count : counts) {
            requireCount(statement.getUpdateCount(), count);
            statement.getMoreResults();
        }
    }

    /** Runs one write for each of some rows. */
    void batch(List<Bind> writes) throws SQLException {
        PreparedStatement statement = prepare(List.of(writes.get(0).sql()));
        for (Bind write : writes) {
            bind(statement, 0, write);
            statement.addBatch();
        }
        for (int count : statement.executeBatch()) {
            requireCount(count, 1);
        }
    }

    private PreparedStatement execute(List<Bind> statements, boolean commits) throws SQLException {
        List<String> texts = new ArrayList<>();
        statements.forEach(each -> texts.add(each.sql()));
        if (commits) {
            texts.add("COMMIT");
        }
        PreparedStatement statement = prepare(texts);
        int bound = 0;
        for (Bind each : statements) {
            bound = bind(statement, bound, each);
        }
        statement.setFetchSize(0);
        statement.execute();
        return statement;
    }

    private static void requireCount(int count, int expected) throws SQLException {
        if (count != expected) {
            throw new SQLException("A row is not as the replica left it", "23000");
        }
    }

    void begin(Writes writes) throws SQLException {
        connection.setAutoCommit(false);
        holder = writes;
    }

    void end(boolean commit) throws SQLException {
        holder = null;
        if (commit) {
            connection.commit();
        } else {
            connection.rollback();
        }
        connection.setAutoCommit(true);
    }

    void run(String sql) throws SQLException {
        Vendor.run(connection, vendor.spell(sql));
    }

    Connection connection() {
        return connection;
    }

    void forgetStatements() throws SQLException {
        for (PreparedStatement statement : prepared.values()) {
            statement.close();
        }
        prepared.clear();
    }

    private PreparedStatement prepare(List<String> texts) throws SQLException {
        PreparedStatement statement = prepared.get(texts);
        if (statement == null) {
            statement = connection.prepareStatement(vendor.spell(String.join("; ", texts)));
            prepared.put(texts, statement);
            if (prepared.size() > KEPT) {
                Iterator<PreparedStatement> oldest = prepared.values().iterator();
                oldest.next().close();
                oldest.remove();
            }
        }
        return statement;
    }

    /** Binds after so many parameters, and returns how many are then bound. */
    private int bind(PreparedStatement statement, int before, Bind bind) throws SQLException {
        int index = before;
        for (Object value : bind.values()) {
            index++;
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

    private static int jdbcType(Type type) {
        return switch (type.family()) {
            case EXACT -> type.isLong() ? Types.BIGINT : Types.NUMERIC;
            case TEXT, NULL -> Types.VARCHAR;
            case BINARY -> Types.VARBINARY;
            case FLOAT -> Types.DOUBLE;
            case TIMESTAMP -> Types.TIMESTAMP;
            default -> type.name().jdbcType();
        };
    }

    private void read(ResultSet result, List<Type> columns, Consumer<@Nullable Object[]> rows) throws SQLException {
        while (result.next()) {
            @Nullable Object[] row = new Object[columns.size()];
            for (int i = 0; i < row.length; i++) {
                row[i] = read(result, i + 1, columns.get(i));
            }
            rows.accept(row);
        }
    }

    private @Nullable Object read(ResultSet result, int column, Type type) throws SQLException {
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
