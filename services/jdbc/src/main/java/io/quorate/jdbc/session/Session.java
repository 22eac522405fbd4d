package io.quorate.jdbc.session;

import static java.util.Objects.requireNonNull;

import io.quorate.jdbc.errors.Errors;
import io.quorate.jdbc.protocol.Outcome;
import io.quorate.jdbc.protocol.Reply;
import io.quorate.jdbc.protocol.Request;
import io.quorate.jdbc.protocol.Sql;
import io.quorate.jdbc.protocol.Topic;
import io.quorate.jdbc.text.Intent;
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
 * auto-commit off, statements go to the open {@link Transaction}. A definition first commits that transaction, and is
 * then ordered. Statements such as COMMIT and SHOW are carried out by the driver.
 *
 * <p>Calls from several threads take turns, but {@link #close} and {@link #isValid} do not wait for the call that is
 * running.
 */
public final class Session {
    private final Database database;
    private final Duration timeout;
    private final long maxTransactionBytes;
    private final Runnable onClose;
    private final Savepoints savepoints = new Savepoints();
    private final AtomicBoolean closed = new AtomicBoolean();
    private volatile @Nullable Wait running;
    private volatile int networkTimeoutMillis;
    private @Nullable Transaction transaction;
    private boolean autoCommit = true;

    /** Whether BEGIN has suspended auto-commit until the transaction ends. */
    private boolean begun;

    private boolean begunReadOnly;

    interface Work<T> {
        T run() throws SQLException;
    }

    public Session(Database database, Duration timeout, long maxTransactionBytes, Runnable onClose) {
        this.database = database;
        this.timeout = timeout;
        this.maxTransactionBytes = maxTransactionBytes;
        this.onClose = onClose;
    }

    /**
     * Returns the deadline for one call. It is the shorter of the query and network timeouts, or the driver's timeout
     * if the application has set neither.
     */
    public Wait newWait(int queryTimeoutSeconds) {
        int network = networkTimeoutMillis;
        if (queryTimeoutSeconds > 0 && (network == 0 || queryTimeoutSeconds * 1000L <= network)) {
            return new Wait(Duration.ofSeconds(queryTimeoutSeconds), Wait.Limit.QUERY);
        }
        return network > 0
                ? new Wait(Duration.ofMillis(network), Wait.Limit.NETWORK)
                : new Wait(timeout, Wait.Limit.DRIVER);
    }

    /** Asks a quorum who the caller is. */
    public Reply.Welcome greet(int timeoutSeconds) throws SQLException {
        return Database.expect(Reply.Welcome.class, database.query(new Request.Hello(), newWait(timeoutSeconds)));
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

    public Result execute(Sql sql, Intent intent, Wait wait) throws SQLException {
        return during(wait, () -> intent.isLocal() ? executeLocally(sql, intent, wait) : send(sql, intent, wait));
    }

    public Reply.Description describe(String text) throws SQLException {
        Wait wait = newWait(0);
        return during(wait, () -> describe(text, wait));
    }

    public Cursor lookUp(Topic topic, @Nullable String... arguments) throws SQLException {
        Request request = new Request.Lookup(topic, Arrays.<@Nullable Object>asList((Object[]) arguments));
        Wait wait = newWait(0);
        Outcome outcome = during(wait, () -> outcomeOf(database.query(request, wait)));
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
        Wait wait = newWait(0);
        during(wait, () -> {
            requireManualCommit("commit");
            commit(wait);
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
            throw Errors.of(Errors.CONNECTION_CLOSED, "The connection is closed.");
        }
    }

    /** Cancels the running call at once. The executor then rolls back the open transaction and releases the client. */
    public void close(Executor executor) {
        if (closed.getAndSet(true)) {
            return;
        }
        Wait wait = running;
        if (wait != null) {
            wait.cancel();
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
    synchronized <T> T during(Wait wait, Work<T> work) throws SQLException {
        Wait outer = running;
        running = wait;
        try {
            requireOpen();
            return work.run();
        } catch (SQLException e) {
            if (wait.limit() == Wait.Limit.NETWORK && wait.hasExpired()) {
                close(Runnable::run);
            }
            throw e;
        } finally {
            running = outer;
        }
    }

    private Result send(Sql given, Intent intent, Wait wait) throws SQLException {
        Sql sql = begunReadOnly ? given.asReadOnly() : given;
        boolean definition = intent.kind() == Intent.Kind.DEFINITION;
        boolean query = intent.kind() == Intent.Kind.QUERY;
        Pages.Source reread = again -> {
            if (query) {
                read(sql, again);
            }
        };
        if (!definition && !isAutoCommit()) {
            Transaction current = transaction();
            return resultOf(current.run(sql, wait), again -> {
                if (current.equals(transaction)) {
                    current.replay(again);
                } else {
                    reread.remake(again);
                }
            });
        }
        if (definition && !sql.readOnly() && sql.expected() != Sql.Expected.ROWS) {
            commitBefore(sql, wait);
        }
        Reply reply = query ? read(sql, wait) : Reply.Signal.NEEDS_ORDER;
        if (reply == Reply.Signal.NEEDS_ORDER) {
            reply = database.order(new Request.Execute(sql), wait, true);
        }
        return resultOf(outcomeOf(reply), reread);
    }

    /** A brief query is answered by a quorum in one round trip, and any other on a snapshot. */
    private Reply read(Sql sql, Wait wait) throws SQLException {
        Reply reply = database.query(new Request.Read(sql), wait);
        return reply == Reply.Signal.NEEDS_SNAPSHOT ? Snapshot.readOnce(database, sql, wait) : reply;
    }

    /**
     * Commits the open transaction before a definition. The definition's syntax and the caller's rights are checked
     * first, so that a typing error commits nothing.
     */
    private void commitBefore(Sql definition, Wait wait) throws SQLException {
        if (transaction != null && transaction.hasRunAnything()) {
            describe(definition.text(), wait);
        }
        boolean suspended = begun;
        try {
            commit(wait);
        } finally {
            begun = suspended;
        }
    }

    private Result executeLocally(Sql sql, Intent intent, Wait wait) throws SQLException {
        if (sql.expected() == (intent.isShow() ? Sql.Expected.COUNT : Sql.Expected.ROWS)) {
            throw intent.isShow()
                    ? Errors.of(Errors.UNEXPECTED_ROWS, "This statement returns rows. Use executeQuery.")
                    : Errors.of(Errors.NO_ROWS, "This statement returns no rows. Use executeUpdate.");
        }
        switch (intent.kind()) {
            case BEGIN, BEGIN_READ_ONLY -> begin(intent.kind() == Intent.Kind.BEGIN_READ_ONLY);
            case COMMIT -> commit(wait);
            case ROLLBACK -> discard();
            case SAVEPOINT -> setSavepoint(intent.name());
            case ROLLBACK_TO -> rollback(savepoints.named(intent.name()));
            case RELEASE -> release(savepoints.named(intent.name()));
            default -> {
                return Result.of(Listings.show(intent, this));
            }
        }
        return Result.nothing();
    }

    private void begin(boolean readOnly) throws SQLException {
        if (begun || transaction != null) {
            throw Errors.of(
                    Errors.ACTIVE_TRANSACTION, "A transaction is already open. Commit it or roll it back first.");
        }
        begun = true;
        begunReadOnly = readOnly;
    }

    private void commit(Wait wait) throws SQLException {
        Transaction ended = end();
        if (ended != null) {
            ended.commit(wait);
        }
    }

    private void discard() {
        Transaction ended = end();
        if (ended != null) {
            ended.rollback();
        }
    }

    private @Nullable Transaction end() {
        Transaction ended = transaction;
        transaction = null;
        begun = false;
        begunReadOnly = false;
        savepoints.clear();
        return ended;
    }

    private Transaction transaction() {
        if (transaction == null) {
            transaction = new Transaction(database, maxTransactionBytes);
        }
        return transaction;
    }

    private Reply.Description describe(String text, Wait wait) throws SQLException {
        return Database.expect(Reply.Description.class, database.query(new Request.Describe(text), wait));
    }

    private static Outcome outcomeOf(Reply reply) throws SQLException {
        return Database.expect(Reply.Answer.class, reply).outcome();
    }

    private Result resultOf(Outcome outcome, Pages.Source source) throws SQLException {
        if (outcome instanceof Outcome.Rows rows) {
            return Result.of(new Pages(this, database, rows, source));
        }
        if (outcome instanceof Outcome.Counts counts) {
            Outcome.Failure failure = counts.failure();
            Cursor keys = new Pages(this, database, counts.keys(), source);
            return new Result(null, counts.counts(), keys, failure == null ? null : exceptionFor(failure));
        }
        throw exceptionFor((Outcome.Failure) outcome);
    }

    private static SQLException exceptionFor(Outcome.Failure failure) {
        return Errors.of(failure.state(), failure.message());
    }

    private void requireManualCommit(String action) throws SQLException {
        if (isAutoCommit()) {
            throw Errors.of(Errors.NO_TRANSACTION, "Cannot " + action + " in auto-commit mode.");
        }
    }
}
