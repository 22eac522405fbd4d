package io.quorate.sql.snapshot;

import io.quorate.Command;
import io.quorate.jdbc.protocol.SqlReply;
import io.quorate.sql.engine.EngineSnapshot;
import io.quorate.sql.engine.QueryStoppedException;
import io.quorate.sql.engine.SnapshotRetainedMemory;
import io.quorate.sql.engine.StatementContext;
import io.quorate.sql.execution.SpeculativeTransactions;
import io.quorate.sql.schema.DatabaseSchema;
import io.quorate.sql.state.DatabaseState;
import java.time.Duration;
import java.time.Instant;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One snapshot that this replica keeps, and the query that runs on it. Thread-safe.
 *
 * <p>At most one query runs at a time, on a thread of {@link SnapshotQueryThreads}. A query that is stopped or fails locally is
 * answered with {@code LOST}, never with an error, because the driver must only see outcomes that every correct replica
 * would give. The engine's snapshot is closed only when no query is running on it.
 */
public final class OpenSnapshot {
    private static final Logger LOG = LoggerFactory.getLogger(OpenSnapshot.class);

    /** What H2 keeps in the heap for each tree that a snapshot can read. */
    private static final int TREE_BYTES = 400;

    final UUID token;
    final Instant agreedTime;
    final long openedNanos;
    final long ownBytes;

    /** The heap that speculative transactions held when the snapshot was opened. */
    final SpeculativeTransactions.HeapUsage speculated;

    private final EngineSnapshot rows;

    private final long budget;
    private final SnapshotRetainedMemory retainedBySnapshots;
    private final long number;
    private final SnapshotQueryThreads threads;
    private final LongSupplier nanos;
    private @Nullable SnapshotQuery running;
    private @Nullable StatementContext context;
    private @Nullable SnapshotQuery next;
    private long usedNanos;

    /** The connection of its last query, or null before the first. */
    private @Nullable Long connection;

    private boolean ended;
    private boolean suspended;
    private SnapshotSchema schema;

    OpenSnapshot(
            EngineSnapshot rows,
            DatabaseState database,
            SpeculativeTransactions.HeapUsage speculated,
            Command command,
            UUID token,
            SnapshotQueryThreads threads,
            LongSupplier nanos) {
        this.rows = rows;
        this.schema = new SnapshotSchema(database.schema, Set.of());
        this.ownBytes = bytesFor(database.schema);
        this.speculated = speculated;
        this.budget = command.memoryBudget();
        this.retainedBySnapshots = database.engine.memory().retainedBySnapshots();
        this.number = retainedBySnapshots.open();
        this.token = token;
        this.agreedTime = command.time();
        this.threads = threads;
        this.nanos = nanos;
        this.openedNanos = nanos.getAsLong();
        this.usedNanos = openedNanos;
    }

    /**
     * Estimates the heap that a snapshot takes even if no row changes. A table has two trees, and at most one more for
     * each constraint or index.
     */
    static long bytesFor(DatabaseSchema schema) {
        return TREE_BYTES
                * schema.tables().values().stream()
                        .mapToLong(table -> 2 + table.rules().size())
                        .sum();
    }

    /**
     * Starts a query, and stops any earlier one. A driver sends its next query as soon as enough other replicas have
     * answered the last, so it no longer wants that one.
     */
    synchronized void read(SnapshotQuery query) {
        stopQuery();
        connection = query.call.connection();
        next = query;
        startNext();
    }

    synchronized void stopQuery() {
        if (next != null) {
            answer(next, SqlReply.Signal.LOST);
            next = null;
        }
        stopRunning();
    }

    /** Stops its query without answering it, so that {@link #resume} can run it again. */
    synchronized void suspend() {
        suspended = true;
        if (next == null && !isStopping()) {
            next = running;
        }
        stopRunning();
    }

    /** Hides a table that has been redefined from later queries. */
    synchronized void lose(String table) {
        schema = schema.without(table);
    }

    synchronized void resume() {
        suspended = false;
        startNext();
    }

    /** Gives the snapshot up. The engine's snapshot is closed as soon as the running query, if any, has stopped. */
    synchronized void end() {
        stopQuery();
        ended = true;
        retainedBySnapshots.close(number);
        if (running == null) {
            rows.close();
        }
    }

    /**
     * Interrupts the engine if it is still running a query that has been stopped. Interrupting a database server takes
     * a connection of its own, so the engine first gets some time to notice by itself.
     */
    public void interruptIfStopped() {
        if (isStopping()) {
            rows.interrupt();
        }
    }

    synchronized boolean isRunning() {
        return running != null;
    }

    /** Waits until no query is running, or until the time has passed. */
    synchronized void awaitQuery(Duration atMost) throws InterruptedException {
        long endNanos = System.nanoTime() + atMost.toNanos();
        while (running != null && endNanos - System.nanoTime() > 0) {
            TimeUnit.NANOSECONDS.timedWait(this, endNanos - System.nanoTime());
        }
    }

    /** Whether no query has arrived for it yet. */
    synchronized boolean isUnclaimed() {
        return connection == null;
    }

    synchronized boolean isOn(long closed) {
        return connection != null && connection == closed;
    }

    synchronized Duration idle() {
        return Duration.ofNanos(running == null ? nanos.getAsLong() - usedNanos : 0);
    }

    private synchronized boolean isStopping() {
        return context != null && context.isStopped();
    }

    private void stopRunning() {
        if (running != null && context != null) {
            context.stop();
            if (threads.withdraw(context)) {
                onFinished(running, SqlReply.Signal.LOST);
            }
        }
    }

    private void startNext() {
        SnapshotQuery query = next;
        if (query == null || running != null || suspended) {
            return;
        }
        StatementContext started = query.newContext(budget);
        SnapshotSchema readable = schema;
        next = null;
        running = query;
        context = started;
        threads.submit(query.call.caller(), started, () -> run(query, readable, started));
    }

    /**
     * Runs a query. An unexpected failure concerns only this replica, so it is logged and answered with {@code LOST}.
     * If the database itself has failed, the next ordered command finds that too, and stops the replica.
     */
    private void run(SnapshotQuery query, SnapshotSchema readable, StatementContext started) {
        SqlReply reply = SqlReply.Signal.LOST;
        try {
            reply = query.run(rows, readable, started);
        } catch (QueryStoppedException e) {
            LOG.debug("A query was stopped, or its snapshot did not outlast an earlier one that was");
        } catch (RuntimeException e) {
            if (!started.isStopped()) {
                LOG.warn("A query on a snapshot failed with {}", e.getClass().getName());
                LOG.debug("Its error, which may quote the statement", e);
            }
        } finally {
            // An engine may report its own interruption as the statement's error.
            onFinished(query, started.isStopped() ? SqlReply.Signal.LOST : reply);
        }
    }

    private synchronized void onFinished(SnapshotQuery query, SqlReply reply) {
        running = null;
        context = null;
        usedNanos = nanos.getAsLong();
        try {
            if (!query.equals(next)) {
                answer(query, reply);
            }
            if (ended) {
                rows.close();
            } else {
                startNext();
            }
        } finally {
            notifyAll();
        }
    }

    private static void answer(SnapshotQuery query, SqlReply reply) {
        query.call.reply(reply.encode());
    }
}
