package io.quorate.sql.backends;

import io.quorate.jdbc.QuorateDataSource;
import io.quorate.sql.SqlService;
import io.quorate.testkit.SoloCluster;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.HexFormat;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.Supplier;

/** One copy of the service on one engine, whose outcomes are texts. */
public final class ServiceCopy implements AutoCloseable {
    public final String engine;
    public final SoloCluster<SqlService> cluster;
    public final Connection connection;

    public ServiceCopy(String engine, Supplier<SqlService> service) throws SQLException {
        this.engine = engine;
        this.cluster = SoloCluster.of(service);
        this.connection = new QuorateDataSource(cluster.client("ada")).getConnection();
    }

    /** Rows as {@code 1,a|2,b}, a count as {@code #2}, or an error as {@code !state message}. */
    public String attempt(String sql, List<Object> parameters, boolean described) {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            for (int i = 0; i < parameters.size(); i++) {
                statement.setObject(i + 1, parameters.get(i));
            }
            if (!statement.execute()) {
                return "#" + statement.getUpdateCount();
            }
            ResultSet rows = statement.getResultSet();
            return (described ? heading(rows.getMetaData()) : "") + text(rows);
        } catch (SQLException e) {
            return "!" + e.getSQLState() + " " + e.getMessage();
        }
    }

    private static String heading(ResultSetMetaData columns) throws SQLException {
        StringJoiner heading = new StringJoiner(",", "[", "]");
        for (int i = 1; i <= columns.getColumnCount(); i++) {
            heading.add(columns.getColumnTypeName(i) + " " + columns.getPrecision(i) + " " + columns.getScale(i) + " "
                    + columns.isNullable(i));
        }
        return heading.toString();
    }

    private static String text(ResultSet rows) throws SQLException {
        StringJoiner lines = new StringJoiner("|");
        while (rows.next()) {
            StringJoiner line = new StringJoiner(",");
            for (int i = 1; i <= rows.getMetaData().getColumnCount(); i++) {
                line.add(
                        rows.getObject(i) instanceof byte[] bytes
                                ? HexFormat.of().formatHex(bytes)
                                : rows.getString(i));
            }
            lines.add(line.toString());
        }
        return lines.toString();
    }

    @Override
    public void close() throws SQLException {
        connection.close();
        cluster.close();
    }
}
