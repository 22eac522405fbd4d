package io.quorate.sql.store;

import io.quorate.sql.portable.Bind;
import io.quorate.sql.portable.Type;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Types;
import java.time.LocalDateTime;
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
    private final Map<String, PreparedStatement> prepared = new LinkedHashMap<>(16, 0.75f, true);

    Link(Vendor vendor, Connection connection) {
        this.vendor = vendor;
        this.connection = connection;
    }

    /** Gives each row's values as the database holds them. A result that may be long is read in parts. */
    void query(Bind query, List<Type> columns, double mostRows, Consumer<@Nullable Object[]> rows) throws SQLException {
        PreparedStatement statement = prepare(query.sql());
        boolean streams = mostRows > FETCH_ROWS;
        if (streams && holder == null) {
            connection.setAutoCommit(false);
        }
        try {
            statement.setFetchSize(streams ? FETCH_ROWS : 0);
            bind(statement, query.types(), query.values());
            try (ResultSet result = statement.executeQuery()) {
                while (result.next()) {
                    @Nullable Object[] row = new Object[columns.size()];
                    for (int i = 0; i < row.length; i++) {
                        row[i] = read(result, i + 1, columns.get(i));
                    }
                    rows.accept(row);
                }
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

    /** Runs a write for each set of values, in the open transaction. Each must find its one row. */
    void write(String sql, List<Type> types, List<List<@Nullable Object>> sets) throws SQLException {
        PreparedStatement statement = prepare(sql);
        for (List<@Nullable Object> set : sets) {
            bind(statement, types, set);
            statement.addBatch();
        }
        for (int count : statement.executeBatch()) {
            if (count != 1 && count != Statement.SUCCESS_NO_INFO) {
                throw new SQLException("A row is not as the replica left it", "23000");
            }
        }
        if (sql.length() > KEPT_CHARS) {
            statement.close();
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

    private PreparedStatement prepare(String sql) throws SQLException {
        PreparedStatement statement = prepared.get(sql);
        if (statement == null) {
            statement = connection.prepareStatement(vendor.spell(sql));
            if (sql.length() <= KEPT_CHARS) {
                prepared.put(sql, statement);
            }
            if (prepared.size() > KEPT) {
                Iterator<PreparedStatement> oldest = prepared.values().iterator();
                oldest.next().close();
                oldest.remove();
            }
        }
        return statement;
    }

    private void bind(PreparedStatement statement, List<Type> types, List<@Nullable Object> values)
            throws SQLException {
        for (int i = 0; i < values.size(); i++) {
            Object value = values.get(i);
            if (value == null) {
                statement.setNull(i + 1, jdbcType(types.get(i)));
            } else if (value instanceof Long number) {
                statement.setLong(i + 1, number);
            } else if (value instanceof String text) {
                statement.setString(i + 1, vendor.encode(text));
            } else {
                statement.setObject(i + 1, value);
            }
        }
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
