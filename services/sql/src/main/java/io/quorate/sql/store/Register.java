package io.quorate.sql.store;

import io.quorate.ConfigurationException;
import io.quorate.sql.portable.Names;
import io.quorate.sql.syntax.SqlError;
import io.quorate.sql.syntax.Token;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** Makes and drops the service's tables, and lists them in a table of its own, each with a digest of its layout. */
final class Register {
    /** Its name holds the version of the tables' layout. */
    private static final String NAME = "$tables 2";

    /** That of release 1.0.0, whose tables are dropped and made again. */
    private static final String FIRST_NAME = "$tables 1";

    private static final String TABLE = Token.quoted(Vendor.SCHEMA) + "." + Token.quoted(NAME);

    /** A query that reads a table and gives nothing. */
    static final String EMPTY_QUERY = "SELECT N FROM " + TABLE + " WHERE N = ''";

    private final Links links;

    /** The tables that an earlier run left, by their names in the database. */
    private final Set<String> leftovers = new TreeSet<>();

    private final Set<String> registers = new TreeSet<>();

    /** Reads what is there, and changes nothing. */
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
        present.removeAll(leftovers);
        if (!present.isEmpty()) {
            throw new ConfigurationException("The schema " + Vendor.SCHEMA + " at " + location + " holds the table "
                    + Token.quoted(SqlError.excerpt(present.get(0)))
                    + ", which this service did not make. Give the replica a database of its own.");
        }
    }

    void open() throws SQLException {
        if (!registers.contains(NAME)) {
            links.define("CREATE TABLE " + TABLE + " (N VARCHAR(64), LAYOUT VARCHAR(64))");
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
     * Takes over what an earlier run left of a table, if that has the same layout. The layout is forgotten until it is noted
     * again, so that a table which cannot be read is made anew at the next start.
     */
    boolean adopt(Stored table) throws SQLException {
        String name = Names.of(table.table.name());
        if (!leftovers.contains(name)
                || !Vendor.texts(links.free().connection(), "SELECT LAYOUT FROM " + TABLE + where(name))
                        .equals(List.of(layout(table)))) {
            return false;
        }
        leftovers.remove(name);
        forgetLayout(table);
        return true;
    }

    void noteLayout(Stored table) throws SQLException {
        write(table, layout(table));
    }

    void forgetLayout(Stored table) throws SQLException {
        write(table, "");
    }

    /** It covers the database's own description too, so that a table which somebody else has altered or dropped is made anew. */
    private String layout(Stored table) throws SQLException {
        return Names.of(table.layout() + links.vendor.describe(links.free().connection(), table.name));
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
