package io.quorate.sql.portable.store.database;

import io.quorate.sql.portable.store.h2.DirectRowWriter;
import io.quorate.sql.portable.translate.dialect.PortableType;
import io.quorate.sql.portable.translate.plan.SqlWithValues;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The statement that inserts, updates or deletes one row of a table by its key, in each of the forms that the vendors
 * need.
 */
public final class RowWriteStatement {
    /** The SQL for PostgreSQL that writes many rows, given as an array for each column. */
    final String merged;

    /** The description of the write for H2, which needs no SQL. */
    final DirectRowWriter.Write direct;

    private final StoredTable table;
    private final String sql;
    private final int[] places;
    private final List<PortableType> types;

    private RowWriteStatement(DirectRowWriter.Kind kind, StoredTable table, int[] places, String sql, String merged) {
        this.direct = new DirectRowWriter.Write(kind, table.bareName, table.bareColumns(places));
        this.table = table;
        this.places = places;
        this.types = table.types(places);
        this.sql = sql;
        this.merged = merged;
    }

    static RowWriteStatement insert(StoredTable table) {
        int[] all = table.all();
        // A column that was added in place comes after the hidden key in the database.
        String start = "INSERT INTO " + table.name + " (" + table.list(all, "", ", ") + ")";
        String values = IntStream.of(all).mapToObj(i -> value(table, all, i)).collect(Collectors.joining(", "));
        return new RowWriteStatement(
                DirectRowWriter.Kind.INSERT,
                table,
                all,
                start + " VALUES (" + String.join(", ", Collections.nCopies(all.length, "?")) + ")",
                start + " SELECT " + values + " FROM " + MergedStatements.table(table.types(all)));
    }

    static RowWriteStatement update(StoredTable table, int[] changed) {
        int[] places =
                IntStream.concat(IntStream.of(changed), IntStream.of(table.key)).toArray();
        String start = "UPDATE " + table.name + " SET ";
        return new RowWriteStatement(
                DirectRowWriter.Kind.UPDATE,
                table,
                places,
                start + table.list(changed, " = ?", ", ") + table.where(table.key),
                start + equal(table, places, 0, changed.length, ", ") + " FROM "
                        + MergedStatements.table(table.types(places)) + " WHERE "
                        + equal(table, places, changed.length, places.length, " AND "));
    }

    static RowWriteStatement delete(StoredTable table) {
        String start = "DELETE FROM " + table.name;
        return new RowWriteStatement(
                DirectRowWriter.Kind.DELETE,
                table,
                table.key,
                start + table.where(table.key),
                start + " USING " + MergedStatements.table(table.types(table.key)) + " WHERE "
                        + equal(table, table.key, 0, table.key.length, " AND "));
    }

    SqlWithValues bind(@Nullable Object[] row) {
        return new SqlWithValues(sql, types, table.held(row, places));
    }

    private static String equal(StoredTable table, int[] places, int from, int to, String separator) {
        return IntStream.range(from, to)
                .mapToObj(i -> table.list(new int[] {places[i]}, " = " + value(table, places, i), ""))
                .collect(Collectors.joining(separator));
    }

    private static String value(StoredTable table, int[] places, int index) {
        return "CAST(k.p" + index + " AS " + table.types.get(places[index]).sql() + ")";
    }
}
