package io.quorate.sql.store;

import io.quorate.ConfigurationException;
import io.quorate.LocalFailureException;
import io.quorate.sql.portable.Names;
import io.quorate.sql.syntax.SqlError;
import io.quorate.sql.syntax.Token;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A replica's hold on its database. Every connection is made at the start, and none is made again: a new one could
 * reach a server that has restarted and emptied its tables, and its answers would be taken for the truth.
 */
final class Links implements AutoCloseable {
    private static final int COUNT = 8;

    /** Lists the tables that the service made. Its name holds the version of their layout. */
    private static final String REGISTER = "$tables 1";

    private static final Logger LOG = LoggerFactory.getLogger(Links.class);

    final Vendor vendor;

    /** Null for a database in this process, where a statement costs too little to be worth merging. */
    final @Nullable Merged merged;

    private final Location location;
    private final Connection first;
    private final List<Link> links = new ArrayList<>();
    private boolean claimed;
    private int nextTaken;

    /** Takes the database, and empties it of the service's tables. */
    Links(Location location) {
        this.location = location;
        this.vendor = Vendor.of(location.url());
        this.merged = vendor instanceof Postgres ? new Merged(vendor) : null;
        try {
            first = vendor.connect(location);
        } catch (SQLException e) {
            throw unusable(e);
        }
        try {
            claim();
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

    void create(String table, List<String> definitions) throws SQLException {
        Link link = redefining();
        link.run("INSERT INTO " + Token.quoted(REGISTER) + " VALUES (" + Token.literal(Names.of(table)) + ")");
        for (String definition : definitions) {
            link.run(definition);
        }
    }

    void drop(String table) throws SQLException {
        dropNamed(Names.of(table));
    }

    /** The replica stops, and comes back by rebuilding the database. */
    LocalFailureException lost(SQLException cause) {
        return LocalFailureException.temporary(
                "The database at " + location + " failed with SQLState " + cause.getSQLState() + firstLine(cause),
                cause);
    }

    @Override
    public void close() {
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

    private void claim() throws SQLException {
        if (!vendor.claim(first)) {
            // It may be this replica's last life, whose end the server has yet to notice.
            throw LocalFailureException.temporary(
                    "Another replica is using the database at " + location + "; each needs its own",
                    new IllegalStateException("in use"));
        }
        List<String> present = Vendor.texts(
                first,
                "SELECT TABLE_NAME FROM INFORMATION_SCHEMA.TABLES WHERE TABLE_SCHEMA = '" + Vendor.SCHEMA
                        + "' ORDER BY 1");
        boolean registered = present.remove(REGISTER);
        String register = Token.quoted(Vendor.SCHEMA) + "." + Token.quoted(REGISTER);
        List<String> ours = registered ? Vendor.texts(first, "SELECT N FROM " + register) : List.of();
        present.removeAll(ours);
        if (!present.isEmpty()) {
            throw new ConfigurationException("The schema " + Vendor.SCHEMA + " at " + location + " holds the table "
                    + Token.quoted(SqlError.excerpt(present.get(0)))
                    + ", which this service did not make. Give the replica a database of its own.");
        }
        vendor.prepare(first);
        claimed = true;
        while (links.size() < COUNT) {
            links.add(new Link(vendor, vendor.confined(location)));
        }
        if (!registered) {
            free().run("CREATE TABLE " + register + " (N VARCHAR(64))");
        }
        for (String table : ours) {
            dropNamed(table);
        }
    }

    private void dropNamed(String name) throws SQLException {
        Link link = redefining();
        link.run("DROP TABLE IF EXISTS " + Token.quoted(name));
        link.run("DELETE FROM " + Token.quoted(REGISTER) + " WHERE N = " + Token.literal(name));
    }

    private Link redefining() throws SQLException {
        for (Link link : links) {
            link.forgetStatements();
        }
        return free();
    }

    /** A wrong password, name or right will not mend itself. */
    private RuntimeException unusable(SQLException e) {
        String state = String.valueOf(e.getSQLState());
        return state.startsWith("28") || state.startsWith("3D") || state.startsWith("42") || state.equals("08004")
                ? new ConfigurationException("The database at " + location + " cannot be used" + firstLine(e), e)
                : lost(e);
    }

    /** An error about a row may quote it. */
    private static String firstLine(SQLException e) {
        String state = String.valueOf(e.getSQLState());
        return state.startsWith("2") && !state.startsWith("28")
                ? ""
                : ": " + String.valueOf(e.getMessage()).lines().findFirst().orElse("");
    }
}
