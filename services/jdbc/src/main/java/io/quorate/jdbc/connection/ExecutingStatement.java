package io.quorate.jdbc.connection;

import io.quorate.jdbc.errors.JdbcErrors;
import io.quorate.jdbc.protocol.ConnectionTimeZone;
import io.quorate.jdbc.protocol.StatementCall;
import io.quorate.jdbc.results.QuorateResultSet;
import io.quorate.jdbc.session.CallDeadline;
import io.quorate.jdbc.session.ConnectionSession;
import io.quorate.jdbc.session.RowCursor;
import io.quorate.jdbc.session.StatementResult;
import java.sql.BatchUpdateException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.sql.Statement;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * The part that plain and prepared statements share: it executes SQL and batches through the session, lets another
 * thread cancel them, and holds the last result.
 */
abstract class ExecutingStatement extends StatementOptions implements QuorateResultSet.Owner {
    private static final long NO_COUNT = -1;

    final ConnectionSession session;
    final StatementBatch batch = new StatementBatch();
    private final QuorateConnection connection;
    private volatile @Nullable CallDeadline running;
    private volatile boolean closed;
    private @Nullable ResultSet results;
    private long count = NO_COUNT;
    private RowCursor keys = RowCursor.empty();

    ExecutingStatement(QuorateConnection connection, ConnectionSession session) {
        this.connection = connection;
        this.session = session;
    }

    /** Returns which generated keys a batch asks for. */
    abstract StatementCall.Keys batchKeys();

    /** Executes a statement, keeps its result, and returns whether that is a result set. */
    final boolean run(
            StatementText text,
            List<@Nullable Object> parameters,
            StatementCall.Expected expected,
            StatementCall.Keys wanted)
            throws SQLException {
        CallDeadline deadline = start();
        try {
            StatementResult result = send(text, List.of(parameters), expected, wanted, deadline);
            RowCursor rows = result.rows();
            if (rows != null) {
                results = new QuorateResultSet(rows, this);
                results.setFetchSize(getFetchSize());
                return true;
            }
            count = result.counts().get(0);
            keys = result.keys();
            return false;
        } finally {
            running = null;
        }
    }

    @Override
    public final long[] executeLargeBatch() throws SQLException {
        CallDeadline deadline = start();
        LongStream.Builder counts = LongStream.builder();
        List<RowCursor> allKeys = new ArrayList<>();
        try {
            for (StatementBatch.Part part : batch.take()) {
                StatementResult result =
                        send(part.text(), part.parameterSets(), StatementCall.Expected.COUNT, batchKeys(), deadline);
                result.counts().forEach(counts::add);
                allKeys.add(result.keys());
                if (result.failure() != null) {
                    throw result.failure();
                }
            }
            return counts.build().toArray();
        } catch (SQLException e) {
            long[] done = counts.build().toArray();
            if (done.length == 0 && e instanceof SQLTimeoutException) {
                throw e;
            }
            String earlier = done.length == 0
                    ? ""
                    : "The batch stopped after " + done.length + " statements, whose changes stay. Of the rest: ";
            var stopped = new BatchUpdateException(earlier + e.getMessage(), e.getSQLState(), 0, done, e);
            stopped.setNextException(e);
            throw stopped;
        } finally {
            keys = RowCursor.concat(allKeys);
            running = null;
        }
    }

    @Override
    public final int[] executeBatch() throws SQLException {
        return LongStream.of(executeLargeBatch())
                .mapToInt(ExecutingStatement::narrow)
                .toArray();
    }

    @Override
    public final void clearBatch() throws SQLException {
        requireOpen();
        batch.take();
    }

    @Override
    public final void cancel() throws SQLException {
        requireOpen();
        stopRunning();
    }

    @Override
    public final @Nullable ResultSet getResultSet() throws SQLException {
        requireOpen();
        return results;
    }

    @Override
    public final int getUpdateCount() throws SQLException {
        return narrow(getLargeUpdateCount());
    }

    @Override
    public final long getLargeUpdateCount() throws SQLException {
        requireOpen();
        return count;
    }

    @Override
    public final ResultSet getGeneratedKeys() throws SQLException {
        requireOpen();
        return new QuorateResultSet(keys, this);
    }

    @Override
    public final boolean getMoreResults() throws SQLException {
        return getMoreResults(CLOSE_CURRENT_RESULT);
    }

    @Override
    public final boolean getMoreResults(int current) throws SQLException {
        requireOpen();
        if (current != CLOSE_CURRENT_RESULT && current != CLOSE_ALL_RESULTS) {
            throw JdbcErrors.unsupported("several open results of one statement");
        }
        dropResults();
        return false;
    }

    @Override
    public final Connection getConnection() throws SQLException {
        requireOpen();
        return connection;
    }

    @Override
    public final Statement statement() {
        return this;
    }

    @Override
    public final void onClosed(ResultSet closedResults) throws SQLException {
        if (closedResults.equals(results) && !isClosed() && isCloseOnCompletion()) {
            close();
        }
    }

    @Override
    public final boolean isClosed() {
        return closed || session.isClosed();
    }

    @Override
    public final void close() throws SQLException {
        closed = true;
        stopRunning();
        dropResults();
        keys = RowCursor.empty();
    }

    @Override
    final void requireOpen() throws SQLException {
        session.requireOpen();
        if (closed) {
            throw JdbcErrors.of(JdbcErrors.WRONG_CALL, "The statement is closed.");
        }
    }

    static int narrow(long count) {
        return (int) Math.min(count, Integer.MAX_VALUE);
    }

    private CallDeadline start() throws SQLException {
        CallDeadline deadline = session.newWait(getQueryTimeout());
        dropResults();
        keys = RowCursor.empty();
        running = deadline;
        return deadline;
    }

    private StatementResult send(
            StatementText text,
            List<List<@Nullable Object>> sets,
            StatementCall.Expected expected,
            StatementCall.Keys wanted,
            CallDeadline deadline)
            throws SQLException {
        StatementCall sql = new StatementCall(
                text.sql(),
                sets,
                expected,
                wanted,
                getLargeMaxRows(),
                connection.isReadOnly(),
                ConnectionTimeZone.of(ZoneId.systemDefault()));
        return session.execute(sql, text.intent(), deadline);
    }

    private void stopRunning() {
        CallDeadline deadline = running;
        if (deadline != null) {
            deadline.cancel();
        }
    }

    private void dropResults() throws SQLException {
        ResultSet dropped = results;
        results = null;
        count = NO_COUNT;
        if (dropped != null) {
            dropped.close();
        }
    }
}
