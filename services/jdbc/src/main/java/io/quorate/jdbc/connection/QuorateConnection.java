package io.quorate.jdbc.connection;

import io.quorate.jdbc.errors.JdbcErrors;
import io.quorate.jdbc.metadata.QuorateMetaData;
import io.quorate.jdbc.protocol.StatementCall;
import io.quorate.jdbc.session.ConnectionSession;
import java.sql.DatabaseMetaData;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Savepoint;
import java.sql.Statement;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * The driver's {@link java.sql.Connection}. It checks arguments and keeps warnings, and leaves transactions to its
 * {@link ConnectionSession}.
 */
public final class QuorateConnection extends FixedSettingsConnection {
    /**
     * Limits the chain of warnings, because a pool may set client info each time it lends the connection, and never
     * clear them.
     */
    private static final int MOST_WARNINGS = 16;

    private final ConnectionSession session;
    private final DatabaseMetaData metaData;
    private volatile boolean readOnly;
    private volatile @Nullable SQLWarning warning;

    public QuorateConnection(ConnectionSession session, String url, String user, @Nullable SQLWarning warning) {
        this.session = session;
        this.metaData = new QuorateMetaData(this, session, url, user);
        this.warning = warning;
    }

    @Override
    public Statement createStatement() throws SQLException {
        requireOpen();
        return new QuorateStatement(this, session);
    }

    @Override
    public PreparedStatement prepareStatement(String sql) throws SQLException {
        return prepare(sql, StatementCall.Keys.NONE);
    }

    @Override
    public PreparedStatement prepareStatement(String sql, int keys) throws SQLException {
        return prepare(sql, GeneratedKeyRequests.of(keys));
    }

    @Override
    public PreparedStatement prepareStatement(String sql, int[] keyColumns) throws SQLException {
        return prepare(sql, GeneratedKeyRequests.of(keyColumns));
    }

    @Override
    public PreparedStatement prepareStatement(String sql, String[] keyColumns) throws SQLException {
        return prepare(sql, GeneratedKeyRequests.of(keyColumns));
    }

    @Override
    public boolean getAutoCommit() throws SQLException {
        return open().isAutoCommit();
    }

    @Override
    public void setAutoCommit(boolean autoCommit) throws SQLException {
        open().setAutoCommit(autoCommit);
    }

    @Override
    public void commit() throws SQLException {
        open().commit();
    }

    @Override
    public void rollback() throws SQLException {
        open().rollback();
    }

    @Override
    public Savepoint setSavepoint() throws SQLException {
        return open().setSavepoint(null);
    }

    @Override
    public Savepoint setSavepoint(String name) throws SQLException {
        return open().setSavepoint(name);
    }

    @Override
    public void rollback(Savepoint savepoint) throws SQLException {
        open().rollback(savepoint);
    }

    @Override
    public void releaseSavepoint(Savepoint savepoint) throws SQLException {
        open().release(savepoint);
    }

    @Override
    public boolean isReadOnly() throws SQLException {
        requireOpen();
        return readOnly;
    }

    @Override
    public void setReadOnly(boolean wanted) throws SQLException {
        requireOpen();
        readOnly = wanted;
    }

    @Override
    public DatabaseMetaData getMetaData() throws SQLException {
        requireOpen();
        return metaData;
    }

    @Override
    public @Nullable SQLWarning getWarnings() throws SQLException {
        requireOpen();
        return warning;
    }

    @Override
    public void clearWarnings() throws SQLException {
        requireOpen();
        warning = null;
    }

    @Override
    public boolean isValid(int seconds) throws SQLException {
        JdbcErrors.requireNotNegative(seconds, "timeout");
        return session.isValid(seconds);
    }

    @Override
    public int getNetworkTimeout() throws SQLException {
        return open().networkTimeoutMillis();
    }

    /** The waiting thread keeps the time itself, so the executor is not needed. */
    @Override
    public void setNetworkTimeout(@Nullable Executor executor, int milliseconds) throws SQLException {
        JdbcErrors.requireNotNegative(milliseconds, "network timeout");
        open().setNetworkTimeoutMillis(milliseconds);
    }

    @Override
    public boolean isClosed() {
        return session.isClosed();
    }

    /** Rolls back an open transaction. */
    @Override
    public void close() {
        session.close(Runnable::run);
    }

    @Override
    public void abort(@Nullable Executor executor) throws SQLException {
        if (executor == null) {
            throw JdbcErrors.of(JdbcErrors.BAD_ARGUMENT, "The executor is null.");
        }
        session.close(executor);
    }

    @Override
    void requireOpen() throws SQLException {
        session.requireOpen();
    }

    @Override
    synchronized void warn(SQLWarning added) {
        int count = 0;
        for (SQLWarning each = warning; each != null; each = each.getNextWarning()) {
            count++;
        }
        SQLWarning first = warning;
        if (first == null) {
            warning = added;
        } else if (count < MOST_WARNINGS) {
            first.setNextWarning(added);
        }
    }

    private ConnectionSession open() throws SQLException {
        requireOpen();
        return session;
    }

    private PreparedStatement prepare(String sql, StatementCall.Keys keys) throws SQLException {
        return new QuoratePreparedStatement(this, open(), sql, keys);
    }
}
