package io.quorate.jdbc.session;

import static java.util.Objects.requireNonNull;

import io.quorate.jdbc.errors.JdbcErrors;
import io.quorate.jdbc.protocol.MetadataTopic;
import io.quorate.jdbc.protocol.SqlReply;
import io.quorate.jdbc.protocol.SqlRequest;
import io.quorate.jdbc.protocol.StatementCall;
import io.quorate.jdbc.protocol.StatementOutcome;
import io.quorate.jdbc.text.StatementIntent;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * The state of one connection, which decides how each statement reaches the cluster.
 *
 * <p>In auto-commit mode, a query goes to a quorum, or to a snapshot if it is long, and anything else is ordered. With
 * auto-commit off, statements go to the open {@link DriverTransaction}. A definition first commits that transaction, and is
 * then ordered. Statements such as COMMIT and SHOW are carried out by the driver.
 *
 * <p>Calls from several threads take turns, but {@link #close} and {@link #isValid} do not wait for the call that is
 * running.
 */
public final class ConnectionSession {
    private final RemoteDatabase database;
    private final Duration timeout;
    private final long maxTransactionBytes;
    private final Runnable onClose;
    private final TransactionSavepoints savepoints = new TransactionSavepoints();
    private final AtomicBoolean closed = new AtomicBoolean();
    private volatile @Nullable CallDeadline running;
    private volatile int networkTimeoutMillis;
    private @Nullable DriverTransaction transaction;
    private boolean autoCommit = true;

    /** Whether BEGIN has suspended auto-commit until the transaction ends. */
    private boolean begun;

    private boolean begunReadOnly;

    interface Work<T> {
        T run() throws SQLException;
    }

    public ConnectionSession(RemoteDatabase database, Duration timeout, long maxTransactionBytes, Runnable onClose) {
        this.database = database;
        this.timeout = timeout;
        this.maxTransactionBytes = maxTransactionBytes;
        this.onClose = onClose;
    }

    /**
     * Returns the deadline for one call. It is the shorter of the query and network timeouts, or the driver's timeout
     * if the application has set neither.
     */
    public CallDeadline newWait(int queryTimeoutSeconds) {
        int network = networkTimeoutMillis;
        if (queryTimeoutSeconds > 0 && (network == 0 || queryTimeoutSeconds * 1000L <= network)) {
            return new CallDeadline(Duration.ofSeconds(queryTimeoutSeconds), CallDeadline.Limit.QUERY);
        }
        return network > 0
                ? new CallDeadline(Duration.ofMillis(network), CallDeadline.Limit.NETWORK)
                : new CallDeadline(timeout, CallDeadline.Limit.DRIVER);
    }

    /** Asks a quorum who the caller is. */
    public SqlReply.Welcome greet(int timeoutSeconds) throws SQLException {
        return RemoteDatabase.expect(
                SqlReply.Welcome.class, database.query(new SqlRequest.Hello(), newWait(timeoutSeconds)));
    }

    public boolean isValid(int timeoutSeconds) {
        try {
            requireOpen();
            greet(timeoutSeconds);
            return true;
        } catch (SQLException e) {
            return false;
        }
    }

    public StatementResult execute(StatementCall sql, StatementIntent intent, CallDeadline deadline)
            throws SQLException {
        return during(
                deadline, () -> intent.isLocal() ? executeLocally(sql, intent, deadline) : send(sql, intent, deadline));
    }

    public SqlReply.Description describe(String text) throws SQLException {
        CallDeadline deadline = newWait(0);
        return during(deadline, () -> describe(text, deadline));
    }

    public RowCursor lookUp(MetadataTopic topic, @Nullable String... arguments) throws SQLException {
        SqlRequest request = new SqlRequest.Lookup(topic, Arrays.<@Nullable Object>asList((Object[]) arguments));
        CallDeadline deadline = newWait(0);
        StatementOutcome outcome = during(deadline, () -> outcomeOf(database.query(request, deadline)));
        return requireNonNull(
                resultOf(outcome, again -> database.query(request, again)).rows());
    }

    public synchronized boolean isAutoCommit() {
        return autoCommit && !begun;
    }

    public synchronized void setAutoCommit(boolean wanted) throws SQLException {
        if (wanted && !isAutoCommit()) {
            commit();
        }
        autoCommit = wanted;
        begun = false;
    }

    public void commit() throws SQLException {
        CallDeadline deadline = newWait(0);
        during(deadline, () -> {
            requireManualCommit("commit");
            commit(deadline);
            return true;
        });
    }

    public synchronized void rollback() throws SQLException {
        requireManualCommit("roll back");
        discard();
    }

    public synchronized Savepoint setSavepoint(@Nullable String name) throws SQLException {
        requireManualCommit("set a savepoint");
        return savepoints.set(name, transaction());
    }

    public synchronized void rollback(Savepoint savepoint) throws SQLException {
        requireManualCommit("roll back");
        savepoints.rollBackTo(savepoint, transaction());
    }

    public synchronized void release(Savepoint savepoint) throws SQLException {
        savepoints.release(savepoint);
    }

    public int networkTimeoutMillis() {
        return networkTimeoutMillis;
    }

    public void setNetworkTimeoutMillis(int millis) {
        networkTimeoutMillis = millis;
    }

    public boolean isClosed() {
        return closed.get();
    }

    public void requireOpen() throws SQLException {
        if (isClosed()) {
            throw JdbcErrors.of(JdbcErrors.CONNECTION_CLOSED, "The connection is closed.");
        }
    }

    /** Cancels the running call at once. The executor then rolls back the open transaction and releases the client. */
    public void close(Executor executor) {
        if (closed.getAndSet(true)) {
            return;
        }
        CallDeadline deadline = running;
        if (deadline != null) {
            deadline.cancel();
        }
        executor.execute(() -> {
            synchronized (this) {
                discard();
            }
            onClose.run();
        });
    }

    /**
     * Runs one JDBC call, so that {@link #close} can cancel it. If it fails after the network timeout has passed, the
     * connection is closed, as JDBC requires.
     */
    synchronized <T> T during(CallDeadline deadline, Work<T> work) throws SQLException {
        CallDeadline outer = running;
        running = deadline;
        try {
            requireOpen();
            return work.run();
        } catch (SQLException e) {
            if (deadline.limit() == CallDeadline.Limit.NETWORK && deadline.hasExpired()) {
                close(Runnable::run);
            }
            throw e;
        } finally {
            running = outer;
        }
    }

    private StatementResult send(StatementCall given, StatementIntent intent, CallDeadline deadline)
            throws SQLException {
        StatementCall sql = begunReadOnly ? given.asReadOnly() : given;
        boolean definition = intent.kind() == StatementIntent.Kind.DEFINITION;
        boolean query = intent.kind() == StatementIntent.Kind.QUERY;
        PagedCursor.Source reread = again -> {
            if (query) {
                read(sql, again);
            }
        };
        if (!definition && !isAutoCommit()) {
            DriverTransaction current = transaction();
            return resultOf(current.run(sql, deadline), again -> {
                if (current.equals(transaction)) {
                    current.replay(again);
                } else {
                    reread.remake(again);
                }
            });
        }
        if (definition && !sql.readOnly() && sql.expected() != StatementCall.Expected.ROWS) {
            commitBefore(sql, deadline);
        }
        SqlReply reply = query ? read(sql, deadline) : SqlReply.Signal.NEEDS_ORDER;
        if (reply == SqlReply.Signal.NEEDS_ORDER) {
            reply = database.order(new SqlRequest.Execute(sql), deadline, true);
        }
        return resultOf(outcomeOf(reply), reread);
    }

    /** A brief query is answered by a quorum in one round trip, and any other on a snapshot. */
    private SqlReply read(StatementCall sql, CallDeadline deadline) throws SQLException {
        SqlReply reply = database.query(new SqlRequest.Read(sql), deadline);
        return reply == SqlReply.Signal.NEEDS_SNAPSHOT ? RemoteSnapshot.readOnce(database, sql, deadline) : reply;
    }

    /**
     * Commits the open transaction before a definition. The definition's syntax and the caller's rights are checked
     * first, so that a typing error commits nothing.
     */
    private void commitBefore(StatementCall definition, CallDeadline deadline) throws SQLException {
        if (transaction != null && transaction.hasRunAnything()) {
            describe(definition.text(), deadline);
        }
        boolean suspended = begun;
        try {
            commit(deadline);
        } finally {
            begun = suspended;
        }
    }

    private StatementResult executeLocally(StatementCall sql, StatementIntent intent, CallDeadline deadline)
            throws SQLException {
        if (sql.expected() == (intent.isShow() ? StatementCall.Expected.COUNT : StatementCall.Expected.ROWS)) {
            throw intent.isShow()
                    ? JdbcErrors.of(JdbcErrors.UNEXPECTED_ROWS, "This statement returns rows. Use executeQuery.")
                    : JdbcErrors.of(JdbcErrors.NO_ROWS, "This statement returns no rows. Use executeUpdate.");
        }
        switch (intent.kind()) {
            case BEGIN, BEGIN_READ_ONLY -> begin(intent.kind() == StatementIntent.Kind.BEGIN_READ_ONLY);
            case COMMIT -> commit(deadline);
            case ROLLBACK -> discard();
            case SAVEPOINT -> setSavepoint(intent.name());
            case ROLLBACK_TO -> rollback(savepoints.named(intent.name()));
            case RELEASE -> release(savepoints.named(intent.name()));
            default -> {
                return StatementResult.of(ShowStatements.show(intent, this));
            }
        }
        return StatementResult.nothing();
    }

    private void begin(boolean readOnly) throws SQLException {
        if (begun || transaction != null) {
            throw JdbcErrors.of(
                    JdbcErrors.ACTIVE_TRANSACTION, "A transaction is already open. Commit it or roll it back first.");
        }
        begun = true;
        begunReadOnly = readOnly;
    }

    private void commit(CallDeadline deadline) throws SQLException {
        DriverTransaction ended = end();
        if (ended != null) {
            ended.commit(deadline);
        }
    }

    private void discard() {
        DriverTransaction ended = end();
        if (ended != null) {
            ended.rollback();
        }
    }

    private @Nullable DriverTransaction end() {
        DriverTransaction ended = transaction;
        transaction = null;
        begun = false;
        begunReadOnly = false;
        savepoints.clear();
        return ended;
    }

    private DriverTransaction transaction() {
        if (transaction == null) {
            transaction = new DriverTransaction(database, maxTransactionBytes);
        }
        return transaction;
    }

    private SqlReply.Description describe(String text, CallDeadline deadline) throws SQLException {
        return RemoteDatabase.expect(
                SqlReply.Description.class, database.query(new SqlRequest.Describe(text), deadline));
    }

    private static StatementOutcome outcomeOf(SqlReply reply) throws SQLException {
        return RemoteDatabase.expect(SqlReply.Answer.class, reply).outcome();
    }

    private StatementResult resultOf(StatementOutcome outcome, PagedCursor.Source source) throws SQLException {
        if (outcome instanceof StatementOutcome.Rows rows) {
            return StatementResult.of(new PagedCursor(this, database, rows, source));
        }
        if (outcome instanceof StatementOutcome.Counts counts) {
            StatementOutcome.Failure failure = counts.failure();
            RowCursor keys = new PagedCursor(this, database, counts.keys(), source);
            return new StatementResult(null, counts.counts(), keys, failure == null ? null : exceptionFor(failure));
        }
        throw exceptionFor((StatementOutcome.Failure) outcome);
    }

    private static SQLException exceptionFor(StatementOutcome.Failure failure) {
        return JdbcErrors.of(failure.state(), failure.message());
    }

    private void requireManualCommit(String action) throws SQLException {
        if (isAutoCommit()) {
            throw JdbcErrors.of(JdbcErrors.NO_TRANSACTION, "Cannot " + action + " in auto-commit mode.");
        }
    }
}
