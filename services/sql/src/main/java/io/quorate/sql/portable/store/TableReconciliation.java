package io.quorate.sql.portable.store;

import io.quorate.sql.portable.store.database.DatabaseConnection;
import io.quorate.sql.portable.store.database.ResultSizeBound;
import io.quorate.sql.portable.store.database.RowWriteBatch;
import io.quorate.sql.portable.store.database.RowWriteStatement;
import io.quorate.sql.portable.store.database.StoredTable;
import io.quorate.sql.portable.translate.dialect.DatabaseNames;
import io.quorate.sql.portable.translate.dialect.PortableConversions;
import io.quorate.sql.portable.translate.dialect.PortableType;
import io.quorate.sql.portable.translate.dialect.TableIndexes;
import io.quorate.sql.portable.translate.plan.SqlWithValues;
import io.quorate.sql.schema.ConstraintOrIndex;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Makes a table that an earlier run left in the database equal to a checkpoint's dump, which is faster than loading it
 * again. The database's content is not trusted: each of its rows is compared with the dump's, and those that differ are
 * written. Both are read in the same order, so one pass is enough.
 */
final class TableReconciliation {
    private static final int PART_ROWS = 4096;
    private static final int SHORT_ROW = 2048;
    private static final long PART_BYTES = 4 << 20;

    private final PortableEngine engine;
    private final StoredTable table;
    private final Supplier<List<@Nullable Object[]>> blocks;
    private final KeyBloomFilter.Uncommitted seen;
    private final int[] order;
    private final int[] columns;

    /** The columns, and the hidden key if there is one. */
    private final int[] allPlaces;

    /** The places of each unique key, by the name that {@link KeyBloomFilter} knows it by. */
    private final Map<String, int[]> keys = new HashMap<>();

    private Iterator<@Nullable Object[]> block = Collections.emptyIterator();

    /** The next row of the dump, or null at its end. */
    private @Nullable Object @Nullable [] wanted;

    private RowWriteBatch batch = new RowWriteBatch();
    private int waitingRows;
    private long waitingBytes;
    private long written;

    TableReconciliation(PortableEngine engine, StoredTable table, Supplier<List<@Nullable Object[]>> blocks) {
        this.engine = engine;
        this.table = table;
        this.blocks = blocks;
        this.seen = engine.seen.new Uncommitted();
        this.order = table.isKeyed() ? table.key : table.rest();
        this.allPlaces = table.all();
        this.columns = table.places(table.table.columns());
        for (ConstraintOrIndex.Index index : TableIndexes.unique(table.table)) {
            keys.put(table.isKeyed() && keys.isEmpty() ? "" : index.name(), table.places(index.columns()));
        }
    }

    /** Reconciles the table and sets its sizes. Returns how many rows had to be written. */
    long run() throws SQLException {
        DatabaseConnection reading = engine.pool.spare();
        if (!table.isKeyed()) {
            reading.query(
                    SqlWithValues.of("SELECT MAX(" + DatabaseNames.ROW + ") FROM " + table.name),
                    List.of(PortableType.BIGINT),
                    ResultSizeBound.SMALL,
                    row -> engine.skipRows(row[0] instanceof Long last ? last : 0));
        }
        advance();
        SqlWithValues all =
                SqlWithValues.of("SELECT " + table.list(allPlaces, "", ", ") + " FROM " + table.name + table.orderBy());
        reading.query(
                all, table.types, new ResultSizeBound(Double.POSITIVE_INFINITY, rowLength(reading)), this::onFound);
        while (wanted != null) {
            insert(wanted);
        }
        send();
        return written;
    }

    /** An estimate of the characters and bytes in the longest row that the database now holds. */
    private double rowLength(DatabaseConnection reading) throws SQLException {
        int[] strings = IntStream.of(columns)
                .filter(place -> table.types.get(place).family() == PortableType.Family.TEXT
                        || table.types.get(place).family() == PortableType.Family.BINARY)
                .toArray();
        double[] length = {
            IntStream.of(strings)
                    .mapToDouble(place -> table.types.get(place).size())
                    .sum()
        };
        if (length[0] > SHORT_ROW) {
            String longest = "SELECT MAX(COALESCE(OCTET_LENGTH("
                    + table.list(strings, "", "), 0) + COALESCE(OCTET_LENGTH(") + "), 0)) FROM " + table.name;
            reading.query(
                    SqlWithValues.of(longest),
                    List.of(PortableType.BIGINT),
                    ResultSizeBound.SMALL,
                    row -> length[0] = row[0] instanceof Long most ? (double) most : 0);
        }
        return length[0];
    }

    private void onFound(@Nullable Object[] held) {
        while (wanted != null && compare(wanted, held) < 0) {
            insert(wanted);
        }
        @Nullable Object[] row = wanted;
        if (row == null || compare(row, held) > 0) {
            write(table.delete, held);
            return;
        }
        if (!table.isKeyed()) {
            row[columns.length] = held[columns.length];
        }
        RowWriteStatement update = table.update(held, table.held(row, allPlaces).toArray());
        if (update != null) {
            write(update, row);
        }
        keep(row);
    }

    private void insert(@Nullable Object[] row) {
        if (!table.isKeyed()) {
            row[columns.length] = engine.nextRow();
        }
        write(table.insert, row);
        keep(row);
    }

    private void keep(@Nullable Object[] row) {
        table.rows++;
        table.bytes += StoredTable.bytes(row);
        table.heapBytes += table.heapBytes(row);
        table.lengths.add(row, 1);
        keys.forEach(
                (name, places) -> seen.add(name, new StoredTable.Key(table.table.name(), table.held(row, places))));
        advance();
    }

    private void advance() {
        if (!block.hasNext()) {
            seen.end(true);
            block = blocks.get().iterator();
        }
        wanted = block.hasNext() ? Arrays.copyOf(block.next(), table.types.size()) : null;
    }

    private void write(RowWriteStatement write, @Nullable Object[] row) {
        batch.add(write, row);
        written++;
        waitingBytes += StoredTable.bytes(row);
        if (++waitingRows >= PART_ROWS || waitingBytes >= PART_BYTES) {
            send();
        }
    }

    private void send() {
        engine.call(() -> batch.send(engine.pool.free(), engine.pool.merged, false));
        batch = new RowWriteBatch();
        waitingRows = 0;
        waitingBytes = 0;
    }

    private int compare(@Nullable Object[] row, @Nullable Object[] held) {
        int sign = 0;
        for (int i = 0; sign == 0 && i < order.length; i++) {
            sign = compare(PortableConversions.held(table.types.get(order[i]), row[order[i]]), held[order[i]]);
        }
        return sign;
    }

    /** Compares two values of one column, in the order that every engine sorts them. */
    @SuppressWarnings("unchecked")
    private static int compare(@Nullable Object one, @Nullable Object other) {
        if (one == null || other == null) {
            return Boolean.compare(one != null, other != null);
        }
        if (one instanceof byte[] bytes) {
            return Arrays.compareUnsigned(bytes, (byte[]) other);
        }
        return one instanceof UUID
                ? one.toString().compareTo(other.toString())
                : ((Comparable<Object>) one).compareTo(other);
    }
}
