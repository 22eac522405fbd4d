package io.quorate.examples.bank;

import io.quorate.sql.SqlService;
import io.quorate.testkit.LocalCluster;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;

/** Four replicas of the SQL service in this JVM, which the frameworks reach by a URL alone. */
final class BankTestCluster implements AutoCloseable {
    final LocalCluster replicas =
            LocalCluster.builder(SqlService::new).set("log.mode", "unsynced").start();
    final String url = "jdbc:quorate:" + replicas.directory().resolve("client");

    /** Keeps the driver's client connected between the frameworks' own connections. */
    private final Connection connection;

    BankTestCluster() throws SQLException {
        connection = DriverManager.getConnection(url);
    }

    /** The first column, as text. */
    List<String> read(String sql) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery(sql)) {
            List<String> values = new ArrayList<>();
            while (rows.next()) {
                values.add(rows.getString(1));
            }
            return values;
        }
    }

    void run(String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    @Override
    public void close() throws SQLException {
        connection.close();
        replicas.close();
    }
}
