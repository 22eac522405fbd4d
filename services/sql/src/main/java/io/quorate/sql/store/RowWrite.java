package io.quorate.sql.store;

import io.quorate.sql.h2.internals.RowWriter;
import io.quorate.sql.portable.Bind;
import io.quorate.sql.portable.Type;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The statement that inserts, updates or deletes one row of a table by its key, in each of the forms that the vendors
 * need.
 */
final class RowWrite {
    /** The SQL for PostgreSQL that writes many rows, given as an array for each column. */
    final String merged;

    /** The description of the write for H2, which needs no SQL. */
    final RowWriter.Write direct;

    private final Stored table;
    private final String sql;
    private final int[] places;
    private final List<Type> types;

    private RowWrite(RowWriter.Kind kind, Stored table, int[] places, String sql, String merged) {
        this.direct = new RowWriter.Write(kind, table.bareName, table.bareColumns(places));
        this.table = table;
        this.places = places;
        this.types = table.types(places);
        this.sql = sql;
        this.merged = merged;
    }

    static RowWrite insert(Stored table) {
        int[] all = table.all();
        // A column that was added in place comes after the hidden key in the database.
        String start = "INSERT INTO " + table.name + " (" + table.list(all, "", ", ") + ")";
        String values = IntStream.of(all).mapToObj(i -> value(table, all, i)).collect(Collectors.joining(", "));
        return new RowWrite(
                RowWriter.Kind.INSERT,
                table,
                all,
                start + " VALUES (" + String.join(", ", Collections.nCopies(all.length, "?")) + ")",
                start + " SELECT " + values + " FROM " + Merged.table(table.types(all)));
    }

    static RowWrite update(Stored table, int[] changed) {
        int[] places =
                IntStream.concat(IntStream.of(changed), IntStream.of(table.key)).toArray();
        String start = "UPDATE " + table.name + " SET ";
        return new RowWrite(
                RowWriter.Kind.UPDATE,
                table,
                places,
                start + table.list(changed, " = ?", ", ") + table.where(table.key),
                start + equal(table, places, 0, changed.length, ", ") + " FROM " + Merged.table(table.types(places))
                        + " WHERE " + equal(table, places, changed.length, places.length, " AND "));
    }

    static RowWrite delete(Stored table) {
        String start = "DELETE FROM " + table.name;
        return new RowWrite(
                RowWriter.Kind.DELETE,
                table,
                table.key,
                start + table.where(table.key),
                start + " USING " + Merged.table(table.types(table.key)) + " WHERE "
                        + equal(table, table.key, 0, table.key.length, " AND "));
    }

    Bind bind(@Nullable Object[] row) {
        return new Bind(sql, types, table.held(row, places));
    }

    private static String equal(Stored table, int[] places, int from, int to, String separator) {
        return IntStream.range(from, to)
                .mapToObj(i -> table.list(new int[] {places[i]}, " = " + value(table, places, i), ""))
                .collect(Collectors.joining(separator));
    }

    private static String value(Stored table, int[] places, int index) {
        return "CAST(k.p" + index + " AS " + table.types.get(places[index]).sql() + ")";
    }
}
