package io.quorate.sql.portable.store.database;

import io.quorate.ConfigurationException;
import io.quorate.sql.portable.store.h2.H2ColumnChanges;
import io.quorate.sql.portable.store.vendor.DatabaseLocation;
import io.quorate.sql.portable.store.vendor.DatabaseVendor;
import io.quorate.sql.portable.translate.dialect.DatabaseNames;
import io.quorate.sql.syntax.SqlError;
import io.quorate.sql.syntax.SqlToken;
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
 *
 * <p>A kept table is made anew if its key has changed, if one of the checkpoint's columns is gone or is stored as
 * another type, or if PostgreSQL would be left with over 250 dropped columns in it.
 */
public final class TableRegistry {
    /** The name of the list. It includes the version of the tables' layout. */
    private static final String NAME = "$tables 2";

    /** The name of the list in release 1.0.0, whose tables are dropped and created again. */
    private static final String FIRST_NAME = "$tables 1";

    private static final String TABLE = SqlToken.quoted(DatabaseVendor.SCHEMA) + "." + SqlToken.quoted(NAME);

    /** A query that reads a table and gives nothing. */
    static final String EMPTY_QUERY = "SELECT N FROM " + TABLE + " WHERE N = ''";

    private final DatabaseConnectionPool pool;

    /** The tables that an earlier run left, by their names in the database. */
    private final Set<String> leftovers = new TreeSet<>();

    private final Set<String> registers = new TreeSet<>();

    /**
     * Reads which tables exist, and refuses a schema that holds one which the service did not create. It changes
     * nothing.
     */
    TableRegistry(DatabaseConnectionPool pool, Connection first, DatabaseLocation location) throws SQLException {
        this.pool = pool;
        List<String> present = DatabaseVendor.texts(
                first,
                "SELECT TABLE_NAME FROM INFORMATION_SCHEMA.TABLES WHERE TABLE_SCHEMA = '" + DatabaseVendor.SCHEMA
                        + "' ORDER BY 1");
        for (String register : List.of(FIRST_NAME, NAME)) {
            if (present.remove(register)) {
                registers.add(register);
                leftovers.addAll(DatabaseVendor.texts(
                        first,
                        "SELECT N FROM " + SqlToken.quoted(DatabaseVendor.SCHEMA) + "." + SqlToken.quoted(register)));
            }
        }
        if (!registers.isEmpty() && present.contains(H2ColumnChanges.COPY)) {
            leftovers.add(H2ColumnChanges.COPY);
        }
        present.removeAll(leftovers);
        if (!present.isEmpty()) {
            throw new ConfigurationException(
                    "The schema " + DatabaseVendor.SCHEMA + " at " + location + " holds the table "
                            + SqlToken.quoted(SqlError.excerpt(present.get(0)))
                            + ", which this service did not make. Give the replica a database of its own.");
        }
    }

    void open() throws SQLException {
        if (!registers.contains(NAME)) {
            pool.define("CREATE TABLE " + TABLE + " (N VARCHAR(64), LAYOUT VARCHAR(16384))");
        }
        if (registers.contains(FIRST_NAME) || !pool.vendor.keepsTables()) {
            dropLeftovers();
        }
        pool.define("DROP TABLE IF EXISTS " + SqlToken.quoted(FIRST_NAME));
    }

    public void create(StoredTable table) throws SQLException {
        String name = DatabaseNames.of(table.table.name());
        if (leftovers.remove(name)) {
            dropNamed(name);
        }
        pool.define("INSERT INTO " + TABLE + " VALUES (" + SqlToken.literal(name) + ", '')");
        for (String definition : table.definitions(pool.vendor)) {
            pool.define(definition);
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
    public boolean adopt(StoredTable table) throws SQLException {
        String name = DatabaseNames.of(table.table.name());
        if (!leftovers.contains(name)) {
            return false;
        }
        Connection connection = pool.free().connection();
        List<String> noted = DatabaseVendor.texts(connection, "SELECT LAYOUT FROM " + TABLE + where(name));
        if (!List.of(String.join(" ", noted).split(" ", -1)).containsAll(layout(table))) {
            return false;
        }
        forgetLayout(table);
        return pool.vendor.reduce(connection, table.name, table.contents()) && leftovers.remove(name);
    }

    /** Makes the indexes that were dropped since the checkpoint. The table must hold the checkpoint's rows by now, since later ones may be too long for them. */
    public void finishAdopting(StoredTable table) throws SQLException {
        for (String index : table.indexDefinitions().values()) {
            pool.defineIndex(table.name, index);
        }
        noteLayout(table);
    }

    public void noteLayout(StoredTable table) throws SQLException {
        if (pool.vendor.keepsTables()) {
            write(table, String.join(" ", layout(table)));
        }
    }

    public void forgetLayout(StoredTable table) throws SQLException {
        write(table, "");
    }

    /**
     * A digest of each column, of the key, and of the database's own description of the table. The last changes if
     * somebody else alters or drops the table, which is then created anew.
     */
    private List<String> layout(StoredTable table) throws SQLException {
        List<String> description = pool.vendor.describe(pool.free().connection(), table.name);
        return Stream.concat(table.parts().stream(), Stream.of(description.toString()))
                .map(DatabaseNames::of)
                .toList();
    }

    private void write(StoredTable table, String layout) throws SQLException {
        pool.define("UPDATE " + TABLE + " SET LAYOUT = " + SqlToken.literal(layout)
                + where(DatabaseNames.of(table.table.name())));
    }

    public void drop(String table) throws SQLException {
        dropNamed(DatabaseNames.of(table));
    }

    public void dropLeftovers() throws SQLException {
        for (String name : leftovers) {
            dropNamed(name);
        }
        leftovers.clear();
    }

    private void dropNamed(String name) throws SQLException {
        pool.define("DROP TABLE IF EXISTS " + SqlToken.quoted(name));
        pool.define("DELETE FROM " + TABLE + where(name));
    }

    private static String where(String name) {
        return " WHERE N = " + SqlToken.literal(name);
    }
}
