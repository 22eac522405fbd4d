package io.quorate.sql.portable.store.database;

import io.quorate.sql.portable.store.vendor.DatabaseVendor;
import io.quorate.sql.portable.translate.dialect.PortableType;
import io.quorate.sql.portable.translate.plan.SqlWithValues;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Reduces the number of statements sent to PostgreSQL, where starting a statement costs far more than finding or
 * writing a row. Mainly it merges many runs of one statement into a single statement with an array for each parameter.
 */
public final class MergedStatements {

    /** Fewer runs than this are quicker one by one. */
    public static final int LEAST_RUNS = 3;

    private static final int KEPT = 256;

    private final DatabaseVendor vendor;
    private final Map<String, String> texts = new HashMap<>();

    private final Map<List<Object>, String> onRows = new HashMap<>();

    MergedStatements(DatabaseVendor vendor) {
        this.vendor = vendor;
    }

    /** Merges runs of one query. Each row of the result ends in the index of its run. */
    public SqlWithValues query(List<SqlWithValues> runs) {
        SqlWithValues first = runs.get(0);
        return new SqlWithValues(text(first.sql(), () -> lateral(first)), List.of(), arrays(runs));
    }

    SqlWithValues write(RowWriteStatement write, List<SqlWithValues> runs) {
        return new SqlWithValues(write.merged, List.of(), arrays(runs));
    }

    /**
     * Rewrites a lookup of one row to run on a copy of that row given as parameters, so that an unsent change need not
     * be written first.
     */
    public SqlWithValues onRow(SqlWithValues query, StoredTable table, @Nullable Object[] row) {
        List<PortableType> types = new ArrayList<>(table.types);
        types.addAll(query.types());
        List<@Nullable Object> values = table.held(row, table.all());
        values.addAll(query.values());
        if (onRows.size() > KEPT) {
            onRows.clear();
        }
        return new SqlWithValues(
                onRows.computeIfAbsent(List.of(table, query.sql()), key -> table.standIn() + query.sql()),
                types,
                values);
    }

    private String text(String key, Supplier<String> made) {
        if (texts.size() > KEPT) {
            texts.clear();
        }
        return texts.computeIfAbsent(key, sql -> made.get());
    }

    private static String lateral(SqlWithValues query) {
        String[] parts = query.sql().split("\\?", -1);
        StringBuilder sql =
                new StringBuilder("SELECT q.*, k.n FROM " + table(query.types()) + ", LATERAL (" + parts[0]);
        for (int i = 1; i < parts.length; i++) {
            sql.append("k.p").append(i - 1).append(parts[i]);
        }
        return sql.append(") q").toString();
    }

    /** The table of a statement's runs, whose columns are k.p0, k.p1 and so on. */
    static String table(List<PortableType> types) {
        StringBuilder sql = new StringBuilder("(SELECT ");
        for (int i = 0; i < types.size(); i++) {
            sql.append("UNNEST(CAST(? AS ")
                    .append(types.get(i).isLong() ? "BIGINT" : "VARCHAR")
                    .append("[])) AS p")
                    .append(i)
                    .append(", ");
        }
        return sql.append("UNNEST(CAST(? AS BIGINT[])) AS n) k").toString();
    }

    private List<@Nullable Object> arrays(List<SqlWithValues> runs) {
        List<@Nullable Object> arrays = new ArrayList<>();
        List<PortableType> types = runs.get(0).types();
        for (int i = 0; i < types.size(); i++) {
            boolean whole = types.get(i).isLong();
            @Nullable Object[] values = whole ? new Long[runs.size()] : new String[runs.size()];
            for (int run = 0; run < values.length; run++) {
                Object value = runs.get(run).values().get(i);
                values[run] = (whole || value == null) ? value : spelt(value);
            }
            arrays.add(values);
        }
        long[] numbers = new long[runs.size()];
        Arrays.setAll(numbers, run -> run);
        arrays.add(numbers);
        return arrays;
    }

    /** Writes a value as the text from which PostgreSQL parses its type. */
    private String spelt(Object value) {
        if (value instanceof String text) {
            return vendor.encode(text);
        }
        return value instanceof byte[] bytes ? "\\x" + HexFormat.of().formatHex(bytes) : value.toString();
    }
}
