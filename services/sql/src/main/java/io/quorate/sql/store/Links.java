package io.quorate.sql.store;

import io.quorate.ConfigurationException;
import io.quorate.LocalFailureException;
import io.quorate.sql.h2.internals.CommittedRows;
import io.quorate.sql.h2.internals.CommittedWrites;
import io.quorate.sql.portable.Type;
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
 * A replica's hold on its database. A new connection could reach a server that has restarted and emptied its tables, and its
 * answers would be taken for the truth. So those for transactions are made at the start and never again, and one for a
 * snapshot is used only if the first connection has outlived its making.
 */
final class Links implements AutoCloseable {
    private static final int COUNT = 8;

    private static final int IDLE_FOR_SNAPSHOTS = 16;
    private static final int CHECK_SECONDS = 5;

    private static final Logger LOG = LoggerFactory.getLogger(Links.class);

    final Vendor vendor;

    /** Null for a database in this process, where a statement costs too little to be worth merging. */
    final @Nullable Merged merged;

    final @Nullable CommittedRows committedRows;
    final Register register;
    private final Location location;
    private final Connection first;
    private final List<Link> links = new ArrayList<>();
    private final Deque<Link> idleForSnapshots = new ConcurrentLinkedDeque<>();
    private boolean claimed;
    private int nextTaken;

    /** Takes the database. */
    Links(Location location) {
        this.location = location;
        this.vendor = Vendor.of(location.url());
        this.merged = vendor instanceof Postgres ? new Merged(vendor) : null;
        try {
            first = vendor.connect(location);
        } catch (SQLException e) {
            throw unusable(e);
        }
        committedRows = vendor.committedRows(first);
        try {
            register = claim();
            register.open();
        } catch (SQLException | RuntimeException e) {
            close();
            throw e instanceof SQLException failure ? unusable(failure) : (RuntimeException) e;
        }
    }

    /** A link with no open transaction. If each has one, one of those is undone, to be written again when needed. */
    Link free() throws SQLException {
        for (Link link : links) {
            if (link.holder == null) {
                return link;
            }
        }
        Link taken = links.get(nextTaken++ % COUNT);
        nextTaken %= COUNT;
        Objects.requireNonNull(taken.holder).withdraw();
        return taken;
    }

    /** While no transaction is open: a link other than the one that {@link #free} gives. */
    Link spare() {
        return links.get(COUNT - 1);
    }

    /** Runs a statement that may change what prepared ones refer to. */
    void define(String sql) throws SQLException {
        forgetStatements();
        Vendor.run(definer(), sql);
    }

    void addColumn(String table, String column, Type type) throws SQLException {
        forgetStatements();
        vendor.addColumn(definer(), table, column, type);
    }

    void dropAddedColumn(String table, String column) throws SQLException {
        forgetStatements();
        vendor.dropAddedColumn(definer(), table, column);
    }

    /** Adds an index to a table that may have rows, all of which are known to fit in it. */
    void defineIndex(String table, String definition) throws SQLException {
        forgetStatements();
        vendor.createIndex(definer(), table, definition);
    }

    private void forgetStatements() throws SQLException {
        for (Link link : links) {
            link.forgetStatements();
        }
        for (Link link : idleForSnapshots) {
            link.forgetStatements();
        }
    }

    /** Runs a statement that needs the rights of a definition, but changes none. */
    void maintain(String sql) throws SQLException {
        Vendor.run(definer(), sql);
    }

    @Nullable
    CommittedWrites committedWrites() {
        return vendor.committedWrites(first);
    }

    /** A link whose transaction sees the committed rows of this moment, or null if the database gives none. */
    @Nullable
    Link openSnapshot() {
        Link link = idleForSnapshots.poll();
        try {
            if (link == null) {
                link = new Link(vendor, vendor.confined(location), true);
                link.connection().setTransactionIsolation(vendor.snapshotIsolation());
                link.connection().setAutoCommit(false);
                if (!first.isValid(CHECK_SECONDS)) {
                    throw new SQLException("The replica's first connection is gone", "08006");
                }
            }
            vendor.beginSnapshot(link.connection(), Register.EMPTY_QUERY);
            return link;
        } catch (SQLException e) {
            LOG.warn(
                    "The database at {} gave no snapshot, with SQLState {}{}", location, e.getSQLState(), firstLine(e));
            if (link != null) {
                discard(link);
            }
            return null;
        }
    }

    /** Any thread may call it. */
    void closeSnapshot(Link link, boolean reusable) {
        try {
            if (reusable && idleForSnapshots.size() < IDLE_FOR_SNAPSHOTS) {
                // H2 forgets its snapshot only at a commit.
                link.connection().commit();

                idleForSnapshots.push(link);
                return;
            }
        } catch (SQLException e) {
            LOG.debug("A snapshot of the database did not end", e);
        }
        discard(link);
    }

    /** Returns only if the failure is a fault of the engine that a statement has provoked. */
    void requireProvoked(SQLException failure) {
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

    /** Every replica with this engine meets such a fault, so to stop would stop them all. */
    static SqlError provoked(SQLException failure) {
        LOG.warn("The database could not run a statement (SQLState {})", failure.getSQLState());
        LOG.debug("Its error, which may quote the statement", failure);
        return SqlError.engineFault();
    }

    /** The replica stops, and comes back by rebuilding the database. */
    LocalFailureException lost(SQLException cause) {
        return LocalFailureException.temporary(
                "The database at " + location + " failed with SQLState " + cause.getSQLState() + firstLine(cause),
                cause);
    }

    @Override
    public void close() {
        idleForSnapshots.forEach(Links::discard);
        try (first) {
            for (Link link : links) {
                link.connection().close();
            }
            if (claimed) {
                claimed = false;
                vendor.release(first);
            }
        } catch (SQLException e) {
            LOG.debug("A connection to the database did not close", e);
        }
    }

    private Register claim() throws SQLException {
        if (!vendor.claim(first)) {
            // It may be this replica's last life, whose end the server has yet to notice.
            throw LocalFailureException.temporary(
                    "Another replica is using the database at " + location + "; each needs its own",
                    new IllegalStateException("in use"));
        }
        Register found = new Register(this, first, location);
        vendor.prepare(first);
        claimed = true;
        while (links.size() < COUNT) {
            links.add(new Link(vendor, vendor.confined(location), false));
        }
        vendor.defineDialect(definer());
        return found;
    }

    private Connection definer() throws SQLException {
        return vendor.definesAsOperator() ? first : free().connection();
    }

    private static void discard(Link link) {
        try {
            link.connection().close();
        } catch (SQLException e) {
            LOG.debug("A connection to the database did not close", e);
        }
    }

    /** A wrong password, name or right will not mend itself. */
    private RuntimeException unusable(SQLException e) {
        String state = String.valueOf(e.getSQLState());
        return state.startsWith("28") || state.startsWith("3D") || state.startsWith("42") || state.equals("08004")
                ? new ConfigurationException("The database at " + location + " cannot be used" + firstLine(e), e)
                : lost(e);
    }

    /** An error about a row may quote it. Of the classes that begin with 2, those of logins and dependent objects are about none. */
    private static String firstLine(SQLException e) {
        String state = String.valueOf(e.getSQLState());
        return state.matches("2[^8B].*")
                ? ""
                : ": " + String.valueOf(e.getMessage()).lines().findFirst().orElse("");
    }
}
