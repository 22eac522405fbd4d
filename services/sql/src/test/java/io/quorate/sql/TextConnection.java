package io.quorate.sql;

import io.quorate.Client;
import io.quorate.jdbc.QuorateDataSource;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;

/** A JDBC connection whose outcomes are short texts: rows as {@code 1,a|2,b}, a count as {@code #2}, or an error. */
public final class TextConnection implements AutoCloseable {
    public final Connection connection;

    public TextConnection(Client client) {
        try {
            connection = new QuorateDataSource(client).getConnection();
        } catch (SQLException e) {
            throw new AssertionError(e);
        }
    }

    TextConnection(Connection connection) {
        this.connection = connection;
    }

    /** The outcome, with an error as {@code !state message}. */
    public String attempt(String sql, Object... parameters) {
        try {
            return execute(sql, parameters);
        } catch (SQLException e) {
            return "!" + e.getSQLState() + " " + e.getMessage();
        }
    }

    /** The outcome of a statement that must not fail. */
    public String run(String sql, Object... parameters) {
        try {
            return execute(sql, parameters);
        } catch (SQLException e) {
            throw new AssertionError(sql + " failed with " + e.getSQLState(), e);
        }
    }

    String execute(String sql, Object... parameters) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            for (int i = 0; i < parameters.length; i++) {
                statement.setObject(i + 1, parameters[i]);
            }
            return statement.execute() ? text(statement.getResultSet()) : "#" + statement.getUpdateCount();
        }
    }

    public TextConnection begin() throws SQLException {
        connection.setAutoCommit(false);
        return this;
    }

    /** Commits, and gives {@code ok} or the error's state. */
    public String commit() {
        try {
            connection.commit();
            return "ok";
        } catch (SQLException e) {
            return e.getSQLState();
        }
    }

    static String text(ResultSet rows, String... columns) throws SQLException {
        List<String> lines = new ArrayList<>();
        int count = columns.length > 0 ? columns.length : rows.getMetaData().getColumnCount();
        while (rows.next()) {
            List<String> values = new ArrayList<>();
            for (int i = 0; i < count; i++) {
                int index = columns.length > 0 ? rows.findColumn(columns[i]) : i + 1;
                Object value = rows.getObject(index);
                values.add(
                        value instanceof Number number
                                ? new java.math.BigDecimal(number.toString())
                                        .stripTrailingZeros()
                                        .toPlainString()
                                : value instanceof byte[] || value instanceof java.sql.Blob
                                        ? HexFormat.of().formatHex(rows.getBytes(index))
                                        : rows.getString(index));
            }
            lines.add(String.join(",", values));
        }
        return String.join("|", lines);
    }

    @Override
    public void close() throws SQLException {
        connection.close();
    }
}
