package io.quorate.benchmarks.tpcc.data;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A JDBC connection with helpers for the TPC-C statements. It prepares each statement once, and its methods for single
 * rows throw unless exactly one row matches.
 */
public final class TpccConnection implements AutoCloseable {
    private final Connection connection;
    private final Map<String, PreparedStatement> prepared = new HashMap<>();

    /** A parameter that is NULL, of a type in {@link Types}. */
    record Null(int type) {}

    public TpccConnection(TpccDatabase database) throws SQLException {
        this.connection = database.connect();
    }

    /** Returns the current time in whole milliseconds, which every engine can store exactly. */
    public static LocalDateTime now() {
        return LocalDateTime.now(ZoneOffset.UTC).truncatedTo(ChronoUnit.MILLIS);
    }

    public Connection connection() {
        return connection;
    }

    public List<TpccRow> query(String sql, Object... parameters) throws SQLException {
        try (ResultSet result = bind(sql, parameters).executeQuery()) {
            int width = result.getMetaData().getColumnCount();
            List<TpccRow> rows = new ArrayList<>();
            while (result.next()) {
                rows.add(TpccRow.read(result, width));
            }
            return rows;
        }
    }

    public TpccRow one(String sql, Object... parameters) throws SQLException {
        List<TpccRow> rows = query(sql, parameters);
        requireOne(rows.size(), sql, parameters);
        return rows.get(0);
    }

    public int update(String sql, Object... parameters) throws SQLException {
        return bind(sql, parameters).executeUpdate();
    }

    public void updateOne(String sql, Object... parameters) throws SQLException {
        requireOne(update(sql, parameters), sql, parameters);
    }

    /** Runs a statement as a batch. Each set of parameters must change exactly one row. */
    public void batch(String sql, List<Object[]> sets) throws SQLException {
        PreparedStatement statement = prepare(sql);
        statement.clearBatch();
        for (Object[] set : sets) {
            bind(sql, set).addBatch();
        }
        int[] counts = statement.executeBatch();
        for (int i = 0; i < sets.size(); i++) {
            requireOne(counts[i], sql, sets.get(i));
        }
    }

    @Override
    public void close() throws SQLException {
        connection.close();
    }

    private PreparedStatement prepare(String sql) throws SQLException {
        PreparedStatement statement = prepared.get(sql);
        if (statement == null) {
            statement = connection.prepareStatement(sql);
            prepared.put(sql, statement);
        }
        return statement;
    }

    private PreparedStatement bind(String sql, Object[] parameters) throws SQLException {
        PreparedStatement statement = prepare(sql);
        for (int i = 0; i < parameters.length; i++) {
            if (parameters[i] instanceof Null absent) {
                statement.setNull(i + 1, absent.type());
            } else {
                statement.setObject(i + 1, parameters[i]);
            }
        }
        return statement;
    }

    private static void requireOne(int rows, String sql, Object[] parameters) throws SQLException {
        if (rows != 1) {
            throw new SQLException(rows + " rows, not one, matched " + sql + " with " + Arrays.toString(parameters));
        }
    }
}
