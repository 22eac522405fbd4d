package io.quorate.sql.store;

import io.quorate.ConfigurationException;
import io.quorate.sql.h2.internals.ColumnChanges;
import io.quorate.sql.portable.Names;
import io.quorate.sql.syntax.SqlError;
import io.quorate.sql.syntax.Token;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * Creates and drops the service's tables in the database, and lists them in a table of its own, each with digests of
 * its layout.
 *
 * <p>The list tells the service's tables from anybody else's, so that it never drops a table that it did not create.
 * The digests tell whether a table that an earlier run left can be reused.
 */
final class Register {
    /** The name of the list. It includes the version of the tables' layout. */
    private static final String NAME = "$tables 2";

    /** The name of the list in release 1.0.0, whose tables are dropped and created again. */
    private static final String FIRST_NAME = "$tables 1";

    private static final String TABLE = Token.quoted(Vendor.SCHEMA) + "." + Token.quoted(NAME);

    /** A query that reads a table and gives nothing. */
    static final String EMPTY_QUERY = "SELECT N FROM " + TABLE + " WHERE N = ''";

    private final Links links;

    /** The tables that an earlier run left, by their names in the database. */
    private final Set<String> leftovers = new TreeSet<>();

    private final Set<String> registers = new TreeSet<>();

    /**
     * Reads which tables exist, and refuses a schema that holds one which the service did not create. It changes
     * nothing.
     */
    Register(Links links, Connection first, Location location) throws SQLException {
        this.links = links;
        List<String> present = Vendor.texts(
                first,
                "SELECT TABLE_NAME FROM INFORMATION_SCHEMA.TABLES WHERE TABLE_SCHEMA = '" + Vendor.SCHEMA
                        + "' ORDER BY 1");
        for (String register : List.of(FIRST_NAME, NAME)) {
            if (present.remove(register)) {
                registers.add(register);
                leftovers.addAll(Vendor.texts(
                        first, "SELECT N FROM " + Token.quoted(Vendor.SCHEMA) + "." + Token.quoted(register)));
            }
        }
        if (!registers.isEmpty() && present.contains(ColumnChanges.COPY)) {
            leftovers.add(ColumnChanges.COPY);
        }
        present.removeAll(leftovers);
        if (!present.isEmpty()) {
            throw new ConfigurationException("The schema " + Vendor.SCHEMA + " at " + location + " holds the table "
                    + Token.quoted(SqlError.excerpt(present.get(0)))
                    + ", which this service did not make. Give the replica a database of its own.");
        }
    }

    void open() throws SQLException {
        if (!registers.contains(NAME)) {
            links.define("CREATE TABLE " + TABLE + " (N VARCHAR(64), LAYOUT VARCHAR(16384))");
        }
        if (registers.contains(FIRST_NAME) || !links.vendor.keepsTables()) {
            dropLeftovers();
        }
        links.define("DROP TABLE IF EXISTS " + Token.quoted(FIRST_NAME));
    }

    void create(Stored table) throws SQLException {
        String name = Names.of(table.table.name());
        if (leftovers.remove(name)) {
            dropNamed(name);
        }
        links.define("INSERT INTO " + TABLE + " VALUES (" + Token.literal(name) + ", '')");
        for (String definition : table.definitions(links.vendor)) {
            links.define(definition);
        }
        noteLayout(table);
    }

    /**
     * Takes over what an earlier run left of a table, if that has the same key and at least these columns. Columns and indexes
     * that were added since the checkpoint are dropped, and the log adds them again.
     *
     * <p>The layout is forgotten until {@link #finishAdopting}, so that a table which cannot be read is made anew at the next
     * start.
     */
    boolean adopt(Stored table) throws SQLException {
        String name = Names.of(table.table.name());
        if (!leftovers.contains(name)) {
            return false;
        }
        Connection connection = links.free().connection();
        List<String> noted = Vendor.texts(connection, "SELECT LAYOUT FROM " + TABLE + where(name));
        if (!List.of(String.join(" ", noted).split(" ", -1)).containsAll(layout(table))) {
            return false;
        }
        forgetLayout(table);
        return links.vendor.reduce(connection, table.name, table.contents()) && leftovers.remove(name);
    }

    /** Makes the indexes that were dropped since the checkpoint. The table must hold the checkpoint's rows by now, since later ones may be too long for them. */
    void finishAdopting(Stored table) throws SQLException {
        for (String index : table.indexDefinitions().values()) {
            links.defineIndex(table.name, index);
        }
        noteLayout(table);
    }

    void noteLayout(Stored table) throws SQLException {
        if (links.vendor.keepsTables()) {
            write(table, String.join(" ", layout(table)));
        }
    }

    void forgetLayout(Stored table) throws SQLException {
        write(table, "");
    }

    /**
     * A digest of each column, of the key, and of the database's own description of the table. The last changes if
     * somebody else alters or drops the table, which is then created anew.
     */
    private List<String> layout(Stored table) throws SQLException {
        List<String> description = links.vendor.describe(links.free().connection(), table.name);
        return Stream.concat(table.parts().stream(), Stream.of(description.toString()))
                .map(Names::of)
                .toList();
    }

    private void write(Stored table, String layout) throws SQLException {
        links.define(
                "UPDATE " + TABLE + " SET LAYOUT = " + Token.literal(layout) + where(Names.of(table.table.name())));
    }

    void drop(String table) throws SQLException {
        dropNamed(Names.of(table));
    }

    void dropLeftovers() throws SQLException {
        for (String name : leftovers) {
            dropNamed(name);
        }
        leftovers.clear();
    }

    private void dropNamed(String name) throws SQLException {
        links.define("DROP TABLE IF EXISTS " + Token.quoted(name));
        links.define("DELETE FROM " + TABLE + where(name));
    }

    private static String where(String name) {
        return " WHERE N = " + Token.literal(name);
    }
}
