package io.quorate.sql;

import io.quorate.Command;
import io.quorate.DirectCall;
import io.quorate.Query;
import io.quorate.Service;
import io.quorate.ServiceException;
import io.quorate.Step;
import io.quorate.jdbc.protocol.Reply;
import io.quorate.jdbc.protocol.Request;
import io.quorate.jdbc.protocol.SqlProtocolException;
import io.quorate.sql.engine.Engine;
import io.quorate.sql.engine.Semantics;
import io.quorate.sql.engine.Session;
import io.quorate.sql.h2.H2Engine;
import io.quorate.sql.store.Location;
import io.quorate.sql.store.PortableEngine;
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
    private record Parts(
            Database database, Speculations speculations, Snapshots snapshots, OrderedPath ordered, ReadPath reads) {}

    private final Supplier<Engine> engines;
    private final LongSupplier nanos;
    private final Statements statements = new Statements();
    private final Shelf shelf = new Shelf();
    private final QueryThreads queryThreads = new QueryThreads();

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

    private Parts parts;
    private boolean ticking;

    /** Makes an empty database in the dialect {@code h2}, on an embedded H2 whose rows are in the heap. */
    public SqlService() {
        this(H2Engine::new, System::nanoTime);
    }

    SqlService(Supplier<Engine> engines, LongSupplier nanos) {
        this.engines = engines;
        this.nanos = nanos;
        this.parts = empty();
    }

    /** Makes an empty database in the dialect {@code portable}, on an embedded H2 whose rows are in the heap. */
    public static SqlService portable() {
        return portable(Location.embedded());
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
        return portable(new Location(url, user, password));
    }

    /**
     * Checks a URL for {@link #portable(String, String, String)} without connecting.
     *
     * @throws io.quorate.ConfigurationException if it is not of a supported engine
     */
    public static void requireSupported(String url) {
        var unused = new Location(url, "", "");
    }

    private static SqlService portable(Location location) {
        return new SqlService(() -> new PortableEngine(location), System::nanoTime);
    }

    @Override
    public synchronized byte[] execute(Command command) {
        memoryBudget = command.memoryBudget();
        parts.database().engine.memory().setBudget(memoryBudget);
        parts.database().corrected |= memoryBudget != Long.MAX_VALUE;
        try {
            if (command.byAdministrator()) {
                return parts.database().administer(command.payload());
            }
            Semantics semantics = semanticsAt(memoryBudget);
            return parts.ordered()
                    .execute(decode(command.payload(), semantics), command, semantics)
                    .encode();
        } catch (SqlProtocolException e) {
            throw malformed(e);
        } finally {
            parts.database().recount();
            parts.speculations().onExecuted(command.position());
            parts.snapshots().onExecuted(command.position());
            keepTicking();
        }
    }

    @Override
    public synchronized byte[] query(Query query) {
        byte[] payload = query.payload();
        // After an upgrade, a new driver may send a query before any command has been ordered under the new rules.
        Semantics semantics = payload.length > 0 && payload[0] == Request.VERSION
                ? Semantics.CURRENT
                : semanticsAt(query.memoryBudget());
        return parts.reads()
                .answer(decode(payload, semantics), query.caller(), semantics, query.memoryBudget())
                .encode();
    }

    @Override
    public synchronized void onNewCluster(String firstClient, Step step) {
        parts.database().corrected = true;
        parts.database().rights.reserveFor(firstClient);
        parts.database().recount();
    }

    @Override
    public synchronized void onDirectCall(DirectCall call) {
        Request request = decode(call.payload(), Semantics.CURRENT);
        if (request instanceof Request.Speculate speculate) {
            parts.speculations().onSpeculate(call, speculate);
        } else if (request instanceof Request.ReadSnapshot read) {
            try {
                parts.snapshots().onRead(call, read);
            } catch (SqlProtocolException e) {
                throw malformed(e);
            }
        } else if (request instanceof Request.StopReading stop) {
            parts.snapshots().stopQuery(call.caller(), stop.snapshot());
            call.reply(Reply.Signal.LOST.encode());
        } else if (request instanceof Request.Abandon abandon) {
            parts.speculations().end(call.caller(), abandon.id());
            parts.snapshots().end(call.caller(), abandon.id());
            call.reply(Reply.Signal.LOST.encode());
            parts.speculations().resume();
        } else if (request instanceof Request.Fetch fetch) {
            Optional<Reply> page = shelf.find(call.caller(), fetch.page()).map(Reply.Fetched::new);
            call.reply(page.orElse(Reply.Signal.LOST).encode());
        } else if (request instanceof Request.Hello) {
            call.reply(parts.reads()
                    .answer(request, call.caller(), Semantics.CURRENT, memoryBudget)
                    .encode());
        } else {
            throw new ServiceException("This request cannot be a direct call.");
        }
        parts.snapshots().fitMemory();
        keepTicking();
    }

    @Override
    public synchronized void onDisconnect(long connection) {
        parts.speculations().onDisconnect(connection);
        parts.snapshots().onDisconnect(connection);
    }

    @Override
    public synchronized long memoryUsed() {
        return parts.database().engine.memory().used();
    }

    @Override
    public synchronized void snapshot(OutputStream out) throws IOException {
        Dump.write(parts.database(), out);
    }

    @Override
    public synchronized void restore(InputStream in) throws IOException {
        // The old database is discarded first, so that the heap need not hold two at once.
        discard();
        parts = empty();
        if (memoryBudget > 0) {
            // This replica has been running, so it may be restoring because a fault in its database made it diverge.
            // The rows need not show that fault, so none of its old tables is reused.
            parts.database().engine.dropLeftovers();
        }
        Dump.read(in, parts.database());
        giveBudget(parts.database());
    }

    @Override
    public synchronized boolean executesEarly() {
        return parts.database().engine.isPrivate();
    }

    @Override
    public synchronized boolean mayBackUp(String caller) {
        return parts.database().rights.of(caller).mayRead();
    }

    @Override
    public synchronized void close() {
        ticker.shutdownNow();
        parts.snapshots().close();
        queryThreads.close();
        shelf.close();
        parts.database().engine.close();
    }

    /**
     * Returns the heap that this replica's speculations hold. It differs between replicas, so it is not part of
     * {@link #memoryUsed}.
     */
    synchronized long speculatedBytes() {
        return parts.speculations().heldBytes();
    }

    /** How many snapshots this replica keeps, or has queries waiting for. */
    synchronized int openSnapshots() {
        return parts.snapshots().size();
    }

    private Parts empty() {
        Database database = new Database(engines.get());
        giveBudget(database);
        Session session = database.engine.open();
        Speculations speculations = new Speculations(database, statements, shelf, nanos);
        Snapshots snapshots = new Snapshots(database, speculations, statements, shelf, queryThreads, nanos);
        return new Parts(
                database,
                speculations,
                snapshots,
                new OrderedPath(database, session, statements, speculations, snapshots, shelf),
                new ReadPath(database, session, statements, shelf));
    }

    private void giveBudget(Database database) {
        if (memoryBudget > 0) {
            database.engine.memory().setBudget(memoryBudget);
        } else {
            database.engine.memory().guessBudget(Runtime.getRuntime().maxMemory());
        }
    }

    private void discard() {
        parts.snapshots().close();
        parts.speculations().evictAll();
        parts.database().engine.close();
    }

    private void keepTicking() {
        if (!ticking
                && !ticker.isShutdown()
                && (!parts.speculations().isEmpty() || parts.snapshots().size() > 0)) {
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
            parts.speculations().onTick();
        } catch (RuntimeException e) {
            // If the database has failed, the next command finds that too, and stops the replica.
            LOG.warn(
                    "A speculation that had waited failed with {}", e.getClass().getName());
            LOG.debug("Its error, which may quote the statement", e);
        }
        ticking = false;
        List<OpenSnapshot> open = parts.snapshots().onTick();
        keepTicking();
        return open;
    }

    /**
     * Chooses the rules for a command. Only the commands that release 1.0.0 ordered have no memory budget, so all
     * replicas switch to the corrected rules at the same position in the log.
     */
    private static Semantics semanticsAt(long budget) {
        return budget == Long.MAX_VALUE ? Semantics.FIRST_RELEASE : Semantics.CURRENT;
    }

    private static Request decode(byte[] payload, Semantics semantics) {
        try {
            return Request.decode(payload, semantics.corrected() ? Request.VERSION : Request.FIRST_VERSION);
        } catch (SqlProtocolException e) {
            throw malformed(e);
        }
    }

    private static ServiceException malformed(SqlProtocolException e) {
        return new ServiceException(String.valueOf(e.getMessage()));
    }
}
