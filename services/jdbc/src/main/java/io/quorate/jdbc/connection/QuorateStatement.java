package io.quorate.jdbc.connection;

import static java.util.Objects.requireNonNull;

import io.quorate.jdbc.protocol.StatementCall;
import io.quorate.jdbc.session.ConnectionSession;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;

/** The driver's plain statement, which is given its SQL text at each call. */
class QuorateStatement extends ExecutingStatement {
    QuorateStatement(QuorateConnection connection, ConnectionSession session) {
        super(connection, session);
    }

    /** Checks a text that was given to one of the methods here. */
    StatementText accept(String sql) throws SQLException {
        requireOpen();
        StatementText text = StatementText.of(sql);
        checkEscapes(sql);
        return text;
    }

    @Override
    StatementCall.Keys batchKeys() {
        return StatementCall.Keys.NONE;
    }

    @Override
    public final void addBatch(String sql) throws SQLException {
        batch.add(accept(sql), List.of());
    }

    @Override
    public final ResultSet executeQuery(String sql) throws SQLException {
        run(accept(sql), List.of(), StatementCall.Expected.ROWS, StatementCall.Keys.NONE);
        return requireNonNull(getResultSet());
    }

    @Override
    public final boolean execute(String sql) throws SQLException {
        return execute(sql, NO_GENERATED_KEYS);
    }

    @Override
    public final boolean execute(String sql, int keys) throws SQLException {
        return run(accept(sql), List.of(), StatementCall.Expected.EITHER, GeneratedKeyRequests.of(keys));
    }

    @Override
    public final boolean execute(String sql, int[] keyColumns) throws SQLException {
        return run(accept(sql), List.of(), StatementCall.Expected.EITHER, GeneratedKeyRequests.of(keyColumns));
    }

    @Override
    public final boolean execute(String sql, String[] keyColumns) throws SQLException {
        return run(accept(sql), List.of(), StatementCall.Expected.EITHER, GeneratedKeyRequests.of(keyColumns));
    }

    @Override
    public final int executeUpdate(String sql) throws SQLException {
        return narrow(executeLargeUpdate(sql));
    }

    @Override
    public final int executeUpdate(String sql, int keys) throws SQLException {
        return narrow(executeLargeUpdate(sql, keys));
    }

    @Override
    public final int executeUpdate(String sql, int[] keyColumns) throws SQLException {
        return narrow(executeLargeUpdate(sql, keyColumns));
    }

    @Override
    public final int executeUpdate(String sql, String[] keyColumns) throws SQLException {
        return narrow(executeLargeUpdate(sql, keyColumns));
    }

    @Override
    public final long executeLargeUpdate(String sql) throws SQLException {
        return update(sql, StatementCall.Keys.NONE);
    }

    @Override
    public final long executeLargeUpdate(String sql, int keys) throws SQLException {
        return update(sql, GeneratedKeyRequests.of(keys));
    }

    @Override
    public final long executeLargeUpdate(String sql, int[] keyColumns) throws SQLException {
        return update(sql, GeneratedKeyRequests.of(keyColumns));
    }

    @Override
    public final long executeLargeUpdate(String sql, String[] keyColumns) throws SQLException {
        return update(sql, GeneratedKeyRequests.of(keyColumns));
    }

    private long update(String sql, StatementCall.Keys keys) throws SQLException {
        run(accept(sql), List.of(), StatementCall.Expected.COUNT, keys);
        return getLargeUpdateCount();
    }
}
