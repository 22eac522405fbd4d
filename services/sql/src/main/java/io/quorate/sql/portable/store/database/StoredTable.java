package io.quorate.sql.portable.store.database;

import io.quorate.sql.engine.RowHeapCost;
import io.quorate.sql.portable.store.vendor.DatabaseVendor;
import io.quorate.sql.portable.translate.dialect.DatabaseNames;
import io.quorate.sql.portable.translate.dialect.PortableConversions;
import io.quorate.sql.portable.translate.dialect.PortableType;
import io.quorate.sql.portable.translate.dialect.TableIndexes;
import io.quorate.sql.schema.ColumnDefinition;
import io.quorate.sql.schema.ConstraintOrIndex;
import io.quorate.sql.schema.DatabaseSchema;
import io.quorate.sql.schema.SequenceDefinition;
import io.quorate.sql.schema.TableDefinition;
import io.quorate.sql.syntax.DeclaredType;
import io.quorate.sql.syntax.SchemaExpression;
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
public final class StoredTable {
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
    public record Key(String table, List<@Nullable Object> values) {
        public Key {
            for (int i = 0; i < values.size(); i++) {
                if (values.get(i) instanceof byte[] bytes) {
                    values = new ArrayList<>(values);
                    values.set(i, ByteBuffer.wrap(bytes));
                }
            }
        }
    }

    public final TableDefinition table;

    /**
     * A schema with only the sequences that the table's formulas name. The whole schema would stay in the heap long
     * after it was replaced.
     */
    public final DatabaseSchema schema;

    /** Its name in the database without quotes. {@link #name} has them. */
    public final String bareName;

    public final String name;
    public final List<PortableType> types = new ArrayList<>();
    public final int[] key;
    public final List<ConstraintOrIndex.Index> indexes;
    public final List<ConstraintOrIndex.Check> checks;
    public final List<ConstraintOrIndex.ForeignKey> references;
    public final RowWriteStatement insert;
    public final RowWriteStatement delete;

    /** The number of committed rows. The fields that follow describe the committed rows too. */
    public long rows;

    public long bytes;
    public long heapBytes;
    public long analyzedRows;
    public LengthHistogram lengths;

    /** The unique indexes that were added in place, whose older keys {@code KeyBloomFilter} lacks. */
    public final Set<String> unfiltered = new HashSet<>();

    private final boolean keyed;
    private final long rowHeapBytes;
    private final Map<BitSet, RowWriteStatement> updates = new HashMap<>();
    private final List<String> columns = new ArrayList<>();
    private final Map<String, Integer> places = new HashMap<>();
    private final List<int[]> indexed = new ArrayList<>();

    public StoredTable(TableDefinition table, DatabaseSchema schema) {
        this.table = table;
        this.schema = sequencesOf(table, schema);
        this.rowHeapBytes = RowHeapCost.ofRow(table);
        this.bareName = DatabaseNames.of(table.name());
        this.name = DatabaseNames.quoted(table.name());
        this.keyed = table.primaryKey().isPresent();
        this.checks = table.rules(ConstraintOrIndex.Check.class);
        this.references = table.rules(ConstraintOrIndex.ForeignKey.class);
        if (table.fields().size() > MAX_COLUMNS) {
            throw SqlError.limit("the columns of a table", MAX_COLUMNS);
        }
        for (ColumnDefinition field : table.fields()) {
            places.put(field.name(), columns.size());
            columns.add(DatabaseNames.quoted(field.name()));
            types.add(PortableType.of(field.type()));
        }
        if (!isKeyed()) {
            columns.add(DatabaseNames.ROW);
            types.add(PortableType.BIGINT);
        }
        key = table.primaryKey().map(primary -> places(primary.columns())).orElse(new int[] {columns.size() - 1});
        lengths = new LengthHistogram(columns.size());

        indexes = TableIndexes.of(table);
        for (ConstraintOrIndex.Index index : indexes) {
            if (index.columns().size() > MAX_INDEX_COLUMNS) {
                throw SqlError.limit("the columns of an index", MAX_INDEX_COLUMNS);
            }
            indexed.add(places(index.columns()));
        }
        insert = RowWriteStatement.insert(this);
        delete = RowWriteStatement.delete(this);
    }

    private static DatabaseSchema sequencesOf(TableDefinition table, DatabaseSchema schema) {
        SortedMap<String, SequenceDefinition> sequences = new TreeMap<>();
        for (ColumnDefinition field : table.fields()) {
            SchemaExpression formula = field.formula();
            for (String name : formula == null ? Set.<String>of() : formula.sequences()) {
                sequences.put(name, Objects.requireNonNull(schema.sequences().get(name)));
            }
        }
        return new DatabaseSchema(new TreeMap<>(), new TreeMap<>(), sequences);
    }

    /** The update that sets just the columns which differ, or null if none does. */
    public @Nullable RowWriteStatement update(@Nullable Object[] from, @Nullable Object[] to) {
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
                        changed,
                        set -> RowWriteStatement.update(this, set.stream().toArray()));
    }

    public boolean isKeyed() {
        return keyed;
    }

    public int place(String column) {
        Integer place = places.get(column);
        return place != null ? place : table.fields().indexOf(table.field(column));
    }

    public int[] places(List<String> names) {
        int[] found = new int[names.size()];
        Arrays.setAll(found, i -> place(names.get(i)));
        return found;
    }

    public int[] all() {
        return IntStream.range(0, columns.size()).toArray();
    }

    /** The columns outside the key. */
    public int[] rest() {
        return IntStream.range(0, columns.size())
                .filter(i -> IntStream.of(key).noneMatch(place -> place == i))
                .toArray();
    }

    public Key keyOf(@Nullable Object[] row) {
        return new Key(table.name(), held(row, key));
    }

    /** The values of a row at these places, in the form that the database holds. */
    public List<@Nullable Object> held(@Nullable Object[] row, int[] at) {
        List<@Nullable Object> values = new ArrayList<>(at.length);
        for (int place : at) {
            values.add(PortableConversions.held(types.get(place), row[place]));
        }
        return values;
    }

    public List<PortableType> types(int[] at) {
        List<PortableType> some = new ArrayList<>(at.length);
        for (int place : at) {
            some.add(types.get(place));
        }
        return some;
    }

    public String list(int[] at, String suffix, String separator) {
        return IntStream.of(at).mapToObj(i -> columns.get(i) + suffix).collect(Collectors.joining(separator));
    }

    /** The names of some columns in the database, without their quotes. */
    public List<String> bareColumns(int[] at) {
        return IntStream.of(at)
                .mapToObj(columns::get)
                .map(quoted -> quoted.substring(1, quoted.length() - 1))
                .toList();
    }

    public String where(int[] at) {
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
    public String orderBy() {
        return " ORDER BY " + (isKeyed() ? list(key, "", ", ") : list(rest(), " NULLS FIRST", ", "));
    }

    /** The statements that create the empty table and its indexes. */
    List<String> definitions(DatabaseVendor vendor) {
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
    public Map<String, String> indexDefinitions() {
        Map<String, String> definitions = new LinkedHashMap<>();
        for (int[] at : indexed.subList(isKeyed() ? 1 : 0, indexed.size())) {
            String on = name + " (" + list(at, "", ", ") + ")";
            String index = "\"$" + DatabaseNames.of(on) + "\"";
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
    DatabaseVendor.Contents contents() {
        return new DatabaseVendor.Contents(
                Set.copyOf(columns), indexDefinitions().keySet());
    }

    private String columnDefinition(int place) {
        return columns.get(place) + " " + types.get(place).sql();
    }

    /** An upper bound on the characters and bytes of a committed row. */
    public double rowLength() {
        return IntStream.of(all()).mapToDouble(lengths::longest).sum();
    }

    /**
     * Takes over the sizes of the table that this one replaces after an ALTER TABLE. Its rows are NULL in each new
     * column.
     */
    public void takeRowsOf(StoredTable before) {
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
    public boolean surelyFits() {
        return rowLength() + types.size() * (VALUE_BYTES + DeclaredType.MAX_DIGITS) <= MAX_ROW_BYTES
                && indexed.stream()
                        .allMatch(at -> IntStream.of(at)
                                        .mapToLong(place -> VALUE_BYTES
                                                + 4L * lengths.longest(place)
                                                + (types.get(place).family() == PortableType.Family.EXACT
                                                        ? types.get(place).size()
                                                        : 0))
                                        .sum()
                                <= MAX_INDEX_BYTES);
    }

    /** Refuses a row that some engine could not hold or index. */
    public void requireFits(@Nullable Object[] row) {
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
    public long heapBytes(@Nullable Object @Nullable [] row) {
        if (row == null) {
            return 0;
        }
        long heap = rowHeapBytes;
        for (Object value : row) {
            heap += value instanceof String text
                    ? RowHeapCost.ofText(text.length())
                    : value instanceof byte[] raw
                            ? 2 * RowHeapCost.ofBinary(raw.length)
                            : value instanceof BigDecimal number ? RowHeapCost.ofDecimal(number) : 0;
        }
        return heap;
    }

    public static long bytes(@Nullable Object @Nullable [] row) {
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
