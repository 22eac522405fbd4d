package io.quorate.sql;

import io.quorate.Command;
import io.quorate.DirectCall;
import io.quorate.Query;
import io.quorate.Service;
import io.quorate.ServiceException;
import io.quorate.Step;
import io.quorate.jdbc.protocol.SqlProtocolException;
import io.quorate.jdbc.protocol.SqlReply;
import io.quorate.jdbc.protocol.SqlRequest;
import io.quorate.sql.engine.EngineSession;
import io.quorate.sql.engine.SqlEngine;
import io.quorate.sql.engine.StatementSemantics;
import io.quorate.sql.execution.ParsedStatementCache;
import io.quorate.sql.execution.ResultPageCache;
import io.quorate.sql.execution.SpeculativeTransactions;
import io.quorate.sql.h2.H2Engine;
import io.quorate.sql.portable.store.PortableEngine;
import io.quorate.sql.portable.store.vendor.DatabaseLocation;
import io.quorate.sql.snapshot.OpenSnapshot;
import io.quorate.sql.snapshot.SnapshotQueryThreads;
import io.quorate.sql.snapshot.SnapshotRegistry;
import io.quorate.sql.state.DatabaseDump;
import io.quorate.sql.state.DatabaseState;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The replicas' side of a SQL database. The replica's log and checkpoints are the durable state, and the database is
 * made to match them at each start. All replicas of a cluster must use the same dialect, for the cluster's whole life.
 *
 * <p>Give each replica its own instance. It holds a database, and at times some threads, until it is closed.
 * Thread-safe.
 */
public final class SqlService implements Service {
    private static final long TICK_MILLIS = 100;
    private static final Logger LOG = LoggerFactory.getLogger(SqlService.class);

    /** The database and the objects that depend on it. A restore replaces them all together. */
    private record Components(
            DatabaseState database,
            SpeculativeTransactions speculations,
            SnapshotRegistry snapshots,
            OrderedRequestHandler ordered,
            UnorderedQueryHandler reads) {}

    private final Supplier<SqlEngine> engines;
    private final LongSupplier nanos;
    private final ParsedStatementCache statements = new ParsedStatementCache();
    private final ResultPageCache pageCache = new ResultPageCache();
    private final SnapshotQueryThreads queryThreads = new SnapshotQueryThreads();

    /**
     * Ends lock waits and snapshots that have lasted too long. Its thread starts when it is first needed, and is the
     * reason why the methods are synchronized.
     */
    private final ScheduledExecutorService ticker = Executors.newSingleThreadScheduledExecutor(task -> {
        Thread thread = new Thread(task, "quorate-sql-ticker");
        thread.setDaemon(true);
        return thread;
    });

    /** The memory budget that came with the last command, or 0 before the first. */
    private long memoryBudget;

    private Components components;
    private boolean ticking;

    /** Makes an empty database in the dialect {@code h2}, on an embedded H2 whose rows are in the heap. */
    public SqlService() {
        this(H2Engine::new, System::nanoTime);
    }

    SqlService(Supplier<SqlEngine> engines, LongSupplier nanos) {
        this.engines = engines;
        this.nanos = nanos;
        this.components = empty();
    }

    /** Makes an empty database in the dialect {@code portable}, on an embedded H2 whose rows are in the heap. */
    public static SqlService portable() {
        return portable(DatabaseLocation.embedded());
    }

    /**
     * Makes an empty database in the dialect {@code portable}, in the schema {@code QUORATE} of a PostgreSQL, H2 or
     * HSQLDB that is this replica's alone. Start the replica with {@link io.quorate.Replica.Builder#keepRunning}, so
     * that it outlives a restart of that server.
     *
     * @throws io.quorate.ConfigurationException if the URL or account will not do, or the schema holds another's tables
     * @throws io.quorate.LocalFailureException if the database cannot be reached now, or another replica is using it
     */
    public static SqlService portable(String url, String user, String password) {
        return portable(new DatabaseLocation(url, user, password));
    }

    /**
     * Checks a URL for {@link #portable(String, String, String)} without connecting.
     *
     * @throws io.quorate.ConfigurationException if it is not of a supported engine
     */
    public static void requireSupported(String url) {
        var unused = new DatabaseLocation(url, "", "");
    }

    private static SqlService portable(DatabaseLocation location) {
        return new SqlService(() -> new PortableEngine(location), System::nanoTime);
    }

    @Override
    public synchronized byte[] execute(Command command) {
        memoryBudget = command.memoryBudget();
        components.database().engine.memory().setBudget(memoryBudget);
        components.database().currentRules |= memoryBudget != Long.MAX_VALUE;
        try {
            if (command.byAdministrator()) {
                return components.database().administer(command.payload());
            }
            StatementSemantics semantics = semanticsAt(memoryBudget);
            return components
                    .ordered()
                    .execute(decode(command.payload(), semantics), command, semantics)
                    .encode();
        } catch (SqlProtocolException e) {
            throw malformed(e);
        } finally {
            components.database().recount();
            components.speculations().onExecuted(command.position());
            components.snapshots().onExecuted(command.position());
            keepTicking();
        }
    }

    @Override
    public synchronized byte[] query(Query query) {
        byte[] payload = query.payload();
        // After an upgrade, a new driver may send a query before any command has been ordered under the new rules.
        StatementSemantics semantics = payload.length > 0 && payload[0] == SqlRequest.VERSION
                ? StatementSemantics.CURRENT
                : semanticsAt(query.memoryBudget());
        return components
                .reads()
                .answer(decode(payload, semantics), query.caller(), semantics, query.memoryBudget())
                .encode();
    }

    @Override
    public synchronized void onNewCluster(String firstClient, Step step) {
        components.database().currentRules = true;
        components.database().rights.reserveFor(firstClient);
        components.database().recount();
    }

    @Override
    public synchronized void onDirectCall(DirectCall call) {
        SqlRequest request = decode(call.payload(), StatementSemantics.CURRENT);
        if (request instanceof SqlRequest.Speculate speculate) {
            components.speculations().onSpeculate(call, speculate);
        } else if (request instanceof SqlRequest.ReadSnapshot read) {
            try {
                components.snapshots().onRead(call, read);
            } catch (SqlProtocolException e) {
                throw malformed(e);
            }
        } else if (request instanceof SqlRequest.StopReading stop) {
            components.snapshots().stopQuery(call.caller(), stop.snapshot());
            call.reply(SqlReply.Signal.LOST.encode());
        } else if (request instanceof SqlRequest.Abandon abandon) {
            components.speculations().end(call.caller(), abandon.id());
            components.snapshots().end(call.caller(), abandon.id());
            call.reply(SqlReply.Signal.LOST.encode());
            components.speculations().resume();
        } else if (request instanceof SqlRequest.Fetch fetch) {
            Optional<SqlReply> page =
                    pageCache.find(call.caller(), fetch.page()).map(SqlReply.Fetched::new);
            call.reply(page.orElse(SqlReply.Signal.LOST).encode());
        } else if (request instanceof SqlRequest.Hello) {
            call.reply(components
                    .reads()
                    .answer(request, call.caller(), StatementSemantics.CURRENT, memoryBudget)
                    .encode());
        } else {
            throw new ServiceException("This request cannot be a direct call.");
        }
        components.snapshots().fitMemory();
        keepTicking();
    }

    @Override
    public synchronized void onDisconnect(long connection) {
        components.speculations().onDisconnect(connection);
        components.snapshots().onDisconnect(connection);
    }

    @Override
    public synchronized long memoryUsed() {
        return components.database().engine.memory().used();
    }

    @Override
    public synchronized void snapshot(OutputStream out) throws IOException {
        DatabaseDump.write(components.database(), out);
    }

    @Override
    public synchronized void restore(InputStream in) throws IOException {
        // The old database is discarded first, so that the heap need not hold two at once.
        discard();
        components = empty();
        if (memoryBudget > 0) {
            // This replica has been running, so it may be restoring because a fault in its database made it diverge.
            // The rows need not show that fault, so none of its old tables is reused.
            components.database().engine.dropLeftovers();
        }
        DatabaseDump.read(in, components.database());
        giveBudget(components.database());
    }

    @Override
    public synchronized boolean executesEarly() {
        return components.database().engine.isPrivate();
    }

    @Override
    public synchronized boolean mayBackUp(String caller) {
        return components.database().rights.of(caller).mayRead();
    }

    @Override
    public synchronized void close() {
        ticker.shutdownNow();
        components.snapshots().close();
        queryThreads.close();
        pageCache.close();
        components.database().engine.close();
    }

    /**
     * Returns the heap that this replica's speculations hold. It differs between replicas, so it is not part of
     * {@link #memoryUsed}.
     */
    synchronized long speculatedBytes() {
        return components.speculations().heldBytes();
    }

    /** How many snapshots this replica keeps, or has queries waiting for. */
    synchronized int openSnapshots() {
        return components.snapshots().size();
    }

    private Components empty() {
        DatabaseState database = new DatabaseState(engines.get());
        giveBudget(database);
        EngineSession session = database.engine.open();
        SpeculativeTransactions speculations = new SpeculativeTransactions(database, statements, pageCache, nanos);
        SnapshotRegistry snapshots =
                new SnapshotRegistry(database, speculations, statements, pageCache, queryThreads, nanos);
        return new Components(
                database,
                speculations,
                snapshots,
                new OrderedRequestHandler(database, session, statements, speculations, snapshots, pageCache),
                new UnorderedQueryHandler(database, session, statements, pageCache));
    }

    private void giveBudget(DatabaseState database) {
        if (memoryBudget > 0) {
            database.engine.memory().setBudget(memoryBudget);
        } else {
            database.engine.memory().guessBudget(Runtime.getRuntime().maxMemory());
        }
    }

    private void discard() {
        components.snapshots().close();
        components.speculations().evictAll();
        components.database().engine.close();
    }

    private void keepTicking() {
        if (!ticking
                && !ticker.isShutdown()
                && (!components.speculations().isEmpty()
                        || components.snapshots().size() > 0)) {
            ticking = true;
            var unused = ticker.schedule(this::tick, TICK_MILLIS, TimeUnit.MILLISECONDS);
        }
    }

    /**
     * Interrupts stopped queries outside the lock, because interrupting a database server takes a round trip that
     * ordered execution must not wait for.
     */
    private void tick() {
        endWaits().forEach(OpenSnapshot::interruptIfStopped);
    }

    private synchronized List<OpenSnapshot> endWaits() {
        if (ticker.isShutdown()) {
            return List.of();
        }
        try {
            components.speculations().onTick();
        } catch (RuntimeException e) {
            // If the database has failed, the next command finds that too, and stops the replica.
            LOG.warn(
                    "A speculation that had waited failed with {}", e.getClass().getName());
            LOG.debug("Its error, which may quote the statement", e);
        }
        ticking = false;
        List<OpenSnapshot> open = components.snapshots().onTick();
        keepTicking();
        return open;
    }

    /**
     * Chooses the rules for a command. Only the commands that release 1.0.0 ordered have no memory budget, so all
     * replicas switch to the current rules at the same position in the log.
     */
    private static StatementSemantics semanticsAt(long budget) {
        return budget == Long.MAX_VALUE ? StatementSemantics.FIRST_RELEASE : StatementSemantics.CURRENT;
    }

    private static SqlRequest decode(byte[] payload, StatementSemantics semantics) {
        try {
            return SqlRequest.decode(payload, semantics.currentRules() ? SqlRequest.VERSION : SqlRequest.FIRST_VERSION);
        } catch (SqlProtocolException e) {
            throw malformed(e);
        }
    }

    private static ServiceException malformed(SqlProtocolException e) {
        return new ServiceException(String.valueOf(e.getMessage()));
    }
}
