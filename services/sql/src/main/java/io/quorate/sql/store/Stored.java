package io.quorate.sql.store;

import io.quorate.sql.engine.RowCost;
import io.quorate.sql.portable.Conversions;
import io.quorate.sql.portable.Indexes;
import io.quorate.sql.portable.Names;
import io.quorate.sql.portable.Type;
import io.quorate.sql.schema.Field;
import io.quorate.sql.schema.Rule;
import io.quorate.sql.schema.Schema;
import io.quorate.sql.schema.Series;
import io.quorate.sql.schema.Table;
import io.quorate.sql.syntax.DataType;
import io.quorate.sql.syntax.Formula;
import io.quorate.sql.syntax.SqlError;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A table as the database holds it, with the SQL to define and write it, and the sizes of its committed rows.
 *
 * <p>The database stores every column, including computed ones, and knows no constraint except the primary key. A row
 * is an array of the columns' values, followed by the hidden key if the table declares no primary key. A place is an
 * index into that array.
 */
final class Stored {
    /**
     * These limits make the widest row fit in a page of PostgreSQL's, and the widest key in a third of one. They apply
     * on every engine, so that all refuse the same rows.
     */
    private static final int MAX_COLUMNS = 250;

    private static final int MAX_INDEX_COLUMNS = 32;
    private static final int MAX_INDEX_BYTES = 2000;
    private static final int MAX_ROW_BYTES = 1 << 26;
    private static final int KEPT_UPDATES = 64;

    /** What any value counts for in the quota and in the limits, beside its content. */
    private static final long VALUE_BYTES = 24;

    /** A row's identity. Its values are as the database holds them, and compare by content. */
    record Key(String table, List<@Nullable Object> values) {
        Key {
            for (int i = 0; i < values.size(); i++) {
                if (values.get(i) instanceof byte[] bytes) {
                    values = new ArrayList<>(values);
                    values.set(i, ByteBuffer.wrap(bytes));
                }
            }
        }
    }

    final Table table;

    /**
     * A schema with only the sequences that the table's formulas name. The whole schema would stay in the heap long
     * after it was replaced.
     */
    final Schema schema;

    /** Its name in the database without quotes. {@link #name} has them. */
    final String bareName;

    final String name;
    final List<Type> types = new ArrayList<>();
    final int[] key;
    final List<Rule.Index> indexes;
    final List<Rule.Check> checks;
    final List<Rule.Reference> references;
    final RowWrite insert;
    final RowWrite delete;

    /** The number of committed rows. The fields that follow describe the committed rows too. */
    long rows;

    long bytes;
    long heapBytes;
    long analyzedRows;
    Lengths lengths;

    /** The unique indexes that were added in place, whose older keys {@code KeyBloomFilter} lacks. */
    final Set<String> unfiltered = new HashSet<>();

    private final boolean keyed;
    private final long rowHeapBytes;
    private final Map<BitSet, RowWrite> updates = new HashMap<>();
    private final List<String> columns = new ArrayList<>();
    private final Map<String, Integer> places = new HashMap<>();
    private final List<int[]> indexed = new ArrayList<>();

    Stored(Table table, Schema schema) {
        this.table = table;
        this.schema = sequencesOf(table, schema);
        this.rowHeapBytes = RowCost.ofRow(table);
        this.bareName = Names.of(table.name());
        this.name = Names.quoted(table.name());
        this.keyed = table.primaryKey().isPresent();
        this.checks = table.rules(Rule.Check.class);
        this.references = table.rules(Rule.Reference.class);
        if (table.fields().size() > MAX_COLUMNS) {
            throw SqlError.limit("the columns of a table", MAX_COLUMNS);
        }
        for (Field field : table.fields()) {
            places.put(field.name(), columns.size());
            columns.add(Names.quoted(field.name()));
            types.add(Type.of(field.type()));
        }
        if (!isKeyed()) {
            columns.add(Names.ROW);
            types.add(Type.BIGINT);
        }
        key = table.primaryKey().map(primary -> places(primary.columns())).orElse(new int[] {columns.size() - 1});
        lengths = new Lengths(columns.size());

        indexes = Indexes.of(table);
        for (Rule.Index index : indexes) {
            if (index.columns().size() > MAX_INDEX_COLUMNS) {
                throw SqlError.limit("the columns of an index", MAX_INDEX_COLUMNS);
            }
            indexed.add(places(index.columns()));
        }
        insert = RowWrite.insert(this);
        delete = RowWrite.delete(this);
    }

    private static Schema sequencesOf(Table table, Schema schema) {
        SortedMap<String, Series> sequences = new TreeMap<>();
        for (Field field : table.fields()) {
            Formula formula = field.formula();
            for (String name : formula == null ? Set.<String>of() : formula.sequences()) {
                sequences.put(name, Objects.requireNonNull(schema.sequences().get(name)));
            }
        }
        return new Schema(new TreeMap<>(), new TreeMap<>(), sequences);
    }

    /** The update that sets just the columns which differ, or null if none does. */
    @Nullable
    RowWrite update(@Nullable Object[] from, @Nullable Object[] to) {
        BitSet changed = new BitSet();
        for (int i = 0; i < to.length; i++) {
            changed.set(i, !Objects.deepEquals(from[i], to[i]));
        }
        if (updates.size() > KEPT_UPDATES) {
            updates.clear();
        }
        return changed.isEmpty()
                ? null
                : updates.computeIfAbsent(
                        changed, set -> RowWrite.update(this, set.stream().toArray()));
    }

    boolean isKeyed() {
        return keyed;
    }

    int place(String column) {
        Integer place = places.get(column);
        return place != null ? place : table.fields().indexOf(table.field(column));
    }

    int[] places(List<String> names) {
        int[] found = new int[names.size()];
        Arrays.setAll(found, i -> place(names.get(i)));
        return found;
    }

    int[] all() {
        return IntStream.range(0, columns.size()).toArray();
    }

    /** The columns outside the key. */
    int[] rest() {
        return IntStream.range(0, columns.size())
                .filter(i -> IntStream.of(key).noneMatch(place -> place == i))
                .toArray();
    }

    Key keyOf(@Nullable Object[] row) {
        return new Key(table.name(), held(row, key));
    }

    /** The values of a row at these places, in the form that the database holds. */
    List<@Nullable Object> held(@Nullable Object[] row, int[] at) {
        List<@Nullable Object> values = new ArrayList<>(at.length);
        for (int place : at) {
            values.add(Conversions.held(types.get(place), row[place]));
        }
        return values;
    }

    List<Type> types(int[] at) {
        List<Type> some = new ArrayList<>(at.length);
        for (int place : at) {
            some.add(types.get(place));
        }
        return some;
    }

    String list(int[] at, String suffix, String separator) {
        return IntStream.of(at).mapToObj(i -> columns.get(i) + suffix).collect(Collectors.joining(separator));
    }

    /** The names of some columns in the database, without their quotes. */
    List<String> bareColumns(int[] at) {
        return IntStream.of(at)
                .mapToObj(columns::get)
                .map(quoted -> quoted.substring(1, quoted.length() - 1))
                .toList();
    }

    String where(int[] at) {
        return " WHERE " + list(at, " = ?", " AND ");
    }

    /**
     * A WITH clause that makes the query after it see, under this table's name, a single row that is given as
     * parameters.
     */
    String standIn() {
        return IntStream.of(all())
                .mapToObj(i -> "CAST(? AS " + types.get(i).sql() + ") AS " + columns.get(i))
                .collect(Collectors.joining(", ", "WITH " + name + " AS (SELECT ", ") "));
    }

    /** The order of a dump: by primary key, or by all columns if there is none. */
    String orderBy() {
        return " ORDER BY " + (isKeyed() ? list(key, "", ", ") : list(rest(), " NULLS FIRST", ", "));
    }

    /** The statements that create the empty table and its indexes. */
    List<String> definitions(Vendor vendor) {
        List<String> definitions = new ArrayList<>();
        definitions.add(vendor.creation(name, String.join(", ", parts())));
        definitions.addAll(vendor.tuning(name, columns));
        definitions.addAll(indexDefinitions().values());
        return definitions;
    }

    /**
     * The statements that create the indexes other than the primary key, by index name. A name follows from the table
     * and the columns alone. None of these indexes is unique in the database.
     */
    Map<String, String> indexDefinitions() {
        Map<String, String> definitions = new LinkedHashMap<>();
        for (int[] at : indexed.subList(isKeyed() ? 1 : 0, indexed.size())) {
            String on = name + " (" + list(at, "", ", ") + ")";
            String index = "\"$" + Names.of(on) + "\"";
            definitions.put(index, "CREATE INDEX IF NOT EXISTS " + index + " ON " + on);
        }
        return definitions;
    }

    /** The definitions of its columns and of its key, as the database is given them. */
    List<String> parts() {
        List<String> parts = new ArrayList<>();
        IntStream.of(all()).mapToObj(this::columnDefinition).forEach(parts::add);
        parts.add("CONSTRAINT \"$" + bareName + " key\" PRIMARY KEY (" + list(key, "", ", ") + ")");
        return parts;
    }

    /** The names of its columns and of the indexes beside its key, for use in a statement. */
    Vendor.Contents contents() {
        return new Vendor.Contents(Set.copyOf(columns), indexDefinitions().keySet());
    }

    private String columnDefinition(int place) {
        return columns.get(place) + " " + types.get(place).sql();
    }

    /** An upper bound on the characters and bytes of a committed row. */
    double rowLength() {
        return IntStream.of(all()).mapToDouble(lengths::longest).sum();
    }

    /**
     * Takes over the sizes of the table that this one replaces after an ALTER TABLE. Its rows are NULL in each new
     * column.
     */
    void takeRowsOf(Stored before) {
        rows = before.rows;
        bytes = before.bytes + rows * VALUE_BYTES * (types.size() - before.types.size());
        heapBytes = before.heapBytes + rows * (rowHeapBytes - before.rowHeapBytes);
        analyzedRows = before.analyzedRows;
        lengths = before.lengths.widened(before.table.fields().size(), types.size());
        indexes.stream()
                .filter(index -> !before.indexes.contains(index) || before.unfiltered.contains(index.name()))
                .forEach(index -> unfiltered.add(index.name()));
    }

    /** Whether the lengths of its values alone show that every row {@linkplain #requireFits fits}. */
    boolean surelyFits() {
        return rowLength() + types.size() * (VALUE_BYTES + DataType.MAX_DIGITS) <= MAX_ROW_BYTES
                && indexed.stream()
                        .allMatch(at -> IntStream.of(at)
                                        .mapToLong(place -> VALUE_BYTES
                                                + 4L * lengths.longest(place)
                                                + (types.get(place).family() == Type.Family.EXACT
                                                        ? types.get(place).size()
                                                        : 0))
                                        .sum()
                                <= MAX_INDEX_BYTES);
    }

    /** Refuses a row that some engine could not hold or index. */
    void requireFits(@Nullable Object[] row) {
        long all = bytes(row);
        if (all > MAX_ROW_BYTES) {
            throw SqlError.limit("the bytes of a row", MAX_ROW_BYTES);
        }
        for (int[] at : indexed) {
            long bytes = 0;
            for (int place : at) {
                bytes += row[place] instanceof String text ? VALUE_BYTES + encodedBytes(text) : bytes(row[place]);
            }
            if (bytes > MAX_INDEX_BYTES) {
                throw SqlError.limit("the bytes of a key or an index entry", MAX_INDEX_BYTES);
            }
        }
    }

    /** What a row counts for in the memory budget. A binary string counts twice, since deleting its row reads a copy. */
    long heapBytes(@Nullable Object @Nullable [] row) {
        if (row == null) {
            return 0;
        }
        long heap = rowHeapBytes;
        for (Object value : row) {
            heap += value instanceof String text
                    ? RowCost.ofText(text.length())
                    : value instanceof byte[] raw
                            ? 2 * RowCost.ofBinary(raw.length)
                            : value instanceof BigDecimal number ? RowCost.ofDecimal(number) : 0;
        }
        return heap;
    }

    static long bytes(@Nullable Object @Nullable [] row) {
        long bytes = 0;
        for (int i = 0; row != null && i < row.length; i++) {
            bytes += bytes(row[i]);
        }
        return bytes;
    }

    private static long bytes(@Nullable Object value) {
        return VALUE_BYTES
                + (value instanceof String text
                        ? text.length()
                        : value instanceof byte[] raw
                                ? raw.length
                                : value instanceof BigDecimal number ? number.precision() / 2 : 0);
    }

    private static long encodedBytes(String text) {
        long bytes = 0;
        for (int i = 0; i < text.length(); i++) {
            char unit = text.charAt(i);
            bytes += unit < 0x80 ? 1 : unit < 0x800 ? 2 : unit < Character.MIN_SURROGATE ? 3 : 4;
        }
        return bytes;
    }
}
