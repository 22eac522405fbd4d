package io.quorate.jdbc.connection;

import io.quorate.jdbc.errors.JdbcErrors;
import io.quorate.jdbc.errors.SelfWrapper;
import io.quorate.jdbc.text.SqlScanner;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/** The getters and setters of a statement's options, such as its timeout and its maximum number of rows. */
abstract class StatementOptions implements Statement, SelfWrapper {
    private long maxRows;
    private int queryTimeoutSeconds;
    private int fetchSize;
    private boolean escapeProcessing = true;
    private boolean poolable = this instanceof PreparedStatement;
    private boolean closeOnCompletion;

    abstract void requireOpen() throws SQLException;

    /** The service always reads JDBC's escapes, so with their processing off a text that has one is refused here. */
    final void checkEscapes(String text) throws SQLException {
        if (!escapeProcessing && SqlScanner.countInCode(text, '{') > 0) {
            throw JdbcErrors.of(JdbcErrors.SYNTAX, "The statement has a JDBC escape, and escape processing is off.");
        }
    }

    @Override
    public final void setEscapeProcessing(boolean enable) throws SQLException {
        requireOpen();
        escapeProcessing = enable;
    }

    @Override
    public final int getMaxRows() throws SQLException {
        return (int) Math.min(getLargeMaxRows(), Integer.MAX_VALUE);
    }

    @Override
    public final void setMaxRows(int max) throws SQLException {
        setLargeMaxRows(max);
    }

    @Override
    public final long getLargeMaxRows() throws SQLException {
        requireOpen();
        return maxRows;
    }

    @Override
    public final void setLargeMaxRows(long max) throws SQLException {
        requireOpen();
        JdbcErrors.requireNotNegative(max, "maximum number of rows");
        maxRows = max;
    }

    @Override
    public final int getQueryTimeout() throws SQLException {
        requireOpen();
        return queryTimeoutSeconds;
    }

    @Override
    public final void setQueryTimeout(int seconds) throws SQLException {
        requireOpen();
        JdbcErrors.requireNotNegative(seconds, "query timeout");
        queryTimeoutSeconds = seconds;
    }

    @Override
    public final int getFetchSize() throws SQLException {
        requireOpen();
        return fetchSize;
    }

    @Override
    public final void setFetchSize(int rows) throws SQLException {
        requireOpen();
        JdbcErrors.requireNotNegative(rows, "fetch size");
        fetchSize = rows;
    }

    @Override
    public final boolean isPoolable() throws SQLException {
        requireOpen();
        return poolable;
    }

    @Override
    public final void setPoolable(boolean wanted) throws SQLException {
        requireOpen();
        poolable = wanted;
    }

    @Override
    public final void closeOnCompletion() throws SQLException {
        requireOpen();
        closeOnCompletion = true;
    }

    @Override
    public final boolean isCloseOnCompletion() throws SQLException {
        requireOpen();
        return closeOnCompletion;
    }

    @Override
    public final int getMaxFieldSize() {
        return 0;
    }

    @Override
    public final void setMaxFieldSize(int max) throws SQLException {
        if (max != 0) {
            throw JdbcErrors.unsupported("a maximum field size");
        }
    }

    @Override
    public final int getFetchDirection() {
        return ResultSet.FETCH_FORWARD;
    }

    @Override
    public final void setFetchDirection(int direction) throws SQLException {
        if (direction != ResultSet.FETCH_FORWARD) {
            throw JdbcErrors.unsupported("fetching in any direction but forward");
        }
    }

    @Override
    public final void setCursorName(String name) throws SQLException {
        throw JdbcErrors.unsupported("named cursors");
    }

    @Override
    public final int getResultSetType() {
        return ResultSet.TYPE_FORWARD_ONLY;
    }

    @Override
    public final int getResultSetConcurrency() {
        return ResultSet.CONCUR_READ_ONLY;
    }

    @Override
    public final int getResultSetHoldability() {
        return ResultSet.HOLD_CURSORS_OVER_COMMIT;
    }

    @Override
    public final @Nullable SQLWarning getWarnings() throws SQLException {
        requireOpen();
        return null;
    }

    @Override
    public final void clearWarnings() throws SQLException {
        requireOpen();
    }
}
