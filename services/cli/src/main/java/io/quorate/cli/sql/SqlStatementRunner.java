package io.quorate.cli.sql;

import io.quorate.cli.io.ResultOutput;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/** Runs statements one at a time over one connection, and prints each result. */
final class SqlStatementRunner {
    private final Connection connection;
    private final ResultOutput out;
    private final SqlResultPrinter printer;
    private volatile @Nullable Statement running;
    private boolean hasRun;

    SqlStatementRunner(Connection connection, ResultOutput out, SqlResultPrinter.Form form) {
        this.connection = connection;
        this.out = out;
        this.printer = new SqlResultPrinter(out, form);
    }

    void run(SqlSplitter.Statement sql) throws IOException {
        hasRun = true;
        out.begin();
        try (Statement statement = connection.createStatement()) {
            running = statement;
            if (statement.execute(sql.text())) {
                printer.printRows(statement.getResultSet());
            } else {
                printer.printCount(statement.getLargeUpdateCount());
            }
        } catch (SQLException e) {
            throw SqlExceptionMapper.of(e, sql);
        } finally {
            running = null;
        }
        out.begin();
        out.flush();
    }

    /** Stops the statement that is running or printing, from any thread. */
    void interrupt() {
        Statement statement = running;
        try {
            if (statement != null) {
                statement.close();
            }
        } catch (SQLException e) {
            throw SqlExceptionMapper.of(e);
        }
    }

    boolean hasRun() {
        return hasRun;
    }

    boolean isInTransaction() {
        try {
            return !connection.getAutoCommit();
        } catch (SQLException e) {
            throw SqlExceptionMapper.of(e);
        }
    }
}
