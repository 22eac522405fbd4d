package io.quorate.sql.portable.store.database;

import io.quorate.ConfigurationException;
import io.quorate.LocalFailureException;
import io.quorate.sql.portable.store.h2.CommittedRowReader;
import io.quorate.sql.portable.store.h2.DirectCommit;
import io.quorate.sql.portable.store.vendor.DatabaseLocation;
import io.quorate.sql.portable.store.vendor.DatabaseVendor;
import io.quorate.sql.portable.store.vendor.PostgresVendor;
import io.quorate.sql.portable.translate.dialect.PortableType;
import io.quorate.sql.syntax.SqlError;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ConcurrentLinkedDeque;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A replica's connections to its database, and its exclusive claim on that database. It also decides whether a failure
 * is the statement's or this replica's.
 *
 * <p>A new connection could reach a server that has restarted and emptied its tables, and its answers would be taken
 * for the truth. The connections for transactions are therefore opened at the start and never reopened. A new
 * connection for a snapshot is used only if the first connection is still alive after it was opened.
 */
public final class DatabaseConnectionPool implements AutoCloseable {
    private static final int COUNT = 8;

    private static final int IDLE_FOR_SNAPSHOTS = 16;
    private static final int CHECK_SECONDS = 5;

    private static final Logger LOG = LoggerFactory.getLogger(DatabaseConnectionPool.class);

    public final DatabaseVendor vendor;

    /** Null for a database in this process, where a statement costs too little to be worth merging. */
    public final @Nullable MergedStatements merged;

    public final @Nullable CommittedRowReader committedRows;
    public final TableRegistry registry;
    private final DatabaseLocation location;
    private final Connection first;
    private final List<DatabaseConnection> connections = new ArrayList<>();
    private final Deque<DatabaseConnection> idleForSnapshots = new ConcurrentLinkedDeque<>();
    private boolean claimed;
    private int nextTaken;

    /** Connects to the database, and claims it for this replica. */
    public DatabaseConnectionPool(DatabaseLocation location) {
        this.location = location;
        this.vendor = DatabaseVendor.of(location.url());
        this.merged = vendor instanceof PostgresVendor ? new MergedStatements(vendor) : null;
        try {
            first = vendor.connect(location);
        } catch (SQLException e) {
            throw unusable(e);
        }
        committedRows = vendor.committedRows(first);
        try {
            registry = claim();
            registry.open();
        } catch (SQLException | RuntimeException e) {
            close();
            throw e instanceof SQLException failure ? unusable(failure) : (RuntimeException) e;
        }
    }

    /**
     * Returns a connection with no open transaction. If all have one, one of those is rolled back in the database, and
     * sends its changes again when it needs them.
     */
    public DatabaseConnection free() throws SQLException {
        for (DatabaseConnection databaseConnection : connections) {
            if (databaseConnection.holder == null) {
                return databaseConnection;
            }
        }
        DatabaseConnection taken = connections.get(nextTaken++ % COUNT);
        nextTaken %= COUNT;
        Objects.requireNonNull(taken.holder).withdraw();
        return taken;
    }

    /** Returns a connection other than the one that {@link #free} returns. No transaction may be open. */
    public DatabaseConnection spare() {
        return connections.get(COUNT - 1);
    }

    /** Runs a statement that changes the schema, after closing the prepared statements that it might invalidate. */
    public void define(String sql) throws SQLException {
        forgetStatements();
        DatabaseVendor.run(definer(), sql);
    }

    public void addColumn(String table, String column, PortableType type) throws SQLException {
        forgetStatements();
        vendor.addColumn(definer(), table, column, type);
    }

    public void dropAddedColumn(String table, String column) throws SQLException {
        forgetStatements();
        vendor.dropAddedColumn(definer(), table, column);
    }

    /** Adds an index to a table that may have rows, all of which are known to fit in it. */
    public void defineIndex(String table, String definition) throws SQLException {
        forgetStatements();
        vendor.createIndex(definer(), table, definition);
    }

    private void forgetStatements() throws SQLException {
        for (DatabaseConnection databaseConnection : connections) {
            databaseConnection.forgetStatements();
        }
        for (DatabaseConnection databaseConnection : idleForSnapshots) {
            databaseConnection.forgetStatements();
        }
    }

    /** Runs a statement, such as ANALYZE, that needs the rights of the tables' owner but does not change the schema. */
    public void maintain(String sql) throws SQLException {
        DatabaseVendor.run(definer(), sql);
    }

    public @Nullable DirectCommit directCommit() {
        return vendor.committedWrites(first);
    }

    /**
     * Returns a connection whose transaction sees the rows that are committed now, or null if the database cannot
     * provide one.
     */
    public @Nullable DatabaseConnection openSnapshot() {
        DatabaseConnection databaseConnection = idleForSnapshots.poll();
        try {
            if (databaseConnection == null) {
                databaseConnection = new DatabaseConnection(vendor, vendor.confined(location), true);
                databaseConnection.connection().setTransactionIsolation(vendor.snapshotIsolation());
                databaseConnection.connection().setAutoCommit(false);
                if (!first.isValid(CHECK_SECONDS)) {
                    throw new SQLException("The replica's first connection is gone", "08006");
                }
            }
            vendor.beginSnapshot(databaseConnection.connection(), TableRegistry.EMPTY_QUERY);
            return databaseConnection;
        } catch (SQLException e) {
            LOG.warn(
                    "The database at {} gave no snapshot, with SQLState {}{}", location, e.getSQLState(), firstLine(e));
            if (databaseConnection != null) {
                discard(databaseConnection);
            }
            return null;
        }
    }

    /** Ends a snapshot, and keeps its connection for another if possible. Any thread may call it. */
    public void closeSnapshot(DatabaseConnection databaseConnection, boolean reusable) {
        try {
            if (reusable && idleForSnapshots.size() < IDLE_FOR_SNAPSHOTS) {
                // H2 forgets its snapshot only at a commit.
                databaseConnection.connection().commit();

                idleForSnapshots.push(databaseConnection);
                return;
            }
        } catch (SQLException e) {
            LOG.debug("A snapshot of the database did not end", e);
        }
        discard(databaseConnection);
    }

    /**
     * Throws {@link LocalFailureException} if the failure is this replica's own. It returns only if the statement
     * provoked a fault in the engine.
     */
    public void requireProvoked(SQLException failure) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof Error || cause instanceof InterruptedException) {
                throw new LocalFailureException("The database failed with " + cause, failure);
            }
        }
        // The service has checked every key, so a broken constraint shows rows that are not as the replica left them.
        if (String.valueOf(failure.getSQLState()).startsWith("23") || vendor.isLocal(failure)) {
            throw lost(failure);
        }
    }

    /**
     * The client's error for a statement that provoked a fault in the engine. Every replica with this engine meets the
     * same fault, so stopping would stop them all.
     */
    public static SqlError provoked(SQLException failure) {
        LOG.warn("The database could not run a statement (SQLState {})", failure.getSQLState());
        LOG.debug("Its error, which may quote the statement", failure);
        return SqlError.engineFault();
    }

    /**
     * The exception for a database that has failed. It stops the replica, which comes back by rebuilding the database.
     */
    public LocalFailureException lost(SQLException cause) {
        return LocalFailureException.temporary(
                "The database at " + location + " failed with SQLState " + cause.getSQLState() + firstLine(cause),
                cause);
    }

    @Override
    public void close() {
        idleForSnapshots.forEach(DatabaseConnectionPool::discard);
        try (first) {
            for (DatabaseConnection databaseConnection : connections) {
                databaseConnection.connection().close();
            }
            if (claimed) {
                claimed = false;
                vendor.release(first);
            }
        } catch (SQLException e) {
            LOG.debug("A connection to the database did not close", e);
        }
    }

    private TableRegistry claim() throws SQLException {
        if (!vendor.claim(first)) {
            // The other user may be this replica's previous process, whose end the server has not noticed yet. So the
            // failure is temporary.
            throw LocalFailureException.temporary(
                    "Another replica is using the database at " + location + "; each needs its own",
                    new IllegalStateException("in use"));
        }
        TableRegistry found = new TableRegistry(this, first, location);
        vendor.prepare(first);
        claimed = true;
        while (connections.size() < COUNT) {
            connections.add(new DatabaseConnection(vendor, vendor.confined(location), false));
        }
        vendor.defineDialect(definer());
        return found;
    }

    private Connection definer() throws SQLException {
        return vendor.definesAsOperator() ? first : free().connection();
    }

    private static void discard(DatabaseConnection databaseConnection) {
        try {
            databaseConnection.connection().close();
        } catch (SQLException e) {
            LOG.debug("A connection to the database did not close", e);
        }
    }

    /**
     * Reports a wrong password, database name or privilege as an error of configuration, since retrying cannot help.
     * Anything else is temporary.
     */
    private RuntimeException unusable(SQLException e) {
        String state = String.valueOf(e.getSQLState());
        return state.startsWith("28") || state.startsWith("3D") || state.startsWith("42") || state.equals("08004")
                ? new ConfigurationException("The database at " + location + " cannot be used" + firstLine(e), e)
                : lost(e);
    }

    /**
     * The first line of an error for the log, or nothing if it may quote a row's values. SQLState classes that begin
     * with 2 may, except 28 (logins) and 2B (dependent objects).
     */
    private static String firstLine(SQLException e) {
        String state = String.valueOf(e.getSQLState());
        return state.matches("2[^8B].*")
                ? ""
                : ": " + String.valueOf(e.getMessage()).lines().findFirst().orElse("");
    }
}
