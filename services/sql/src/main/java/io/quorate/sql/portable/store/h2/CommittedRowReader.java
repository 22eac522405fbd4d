package io.quorate.sql.portable.store.h2;

import io.quorate.sql.h2.internals.PreparedQueries;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import org.h2.command.query.Select;
import org.h2.engine.SessionLocal;
import org.h2.index.Index;
import org.h2.jdbc.JdbcConnection;
import org.h2.message.DbException;
import org.h2.mvstore.Cursor;
import org.h2.mvstore.MVMap;
import org.h2.mvstore.MVStore;
import org.h2.mvstore.MVStoreException;
import org.h2.mvstore.db.MVPrimaryIndex;
import org.h2.mvstore.db.MVSecondaryIndex;
import org.h2.result.Row;
import org.h2.result.SearchRow;
import org.h2.table.Table;
import org.h2.value.Value;
import org.h2.value.ValueNull;
import org.h2.value.ValueToObjectConverter;
import org.h2.value.VersionedValue;
import org.jspecify.annotations.Nullable;

/**
 * Reads committed rows straight from H2's B-trees. That is much faster than a query for one row, which spends most of
 * its time on starting and ending the statement.
 *
 * <p>Only the thread that commits may use it. A commit marks its rows one after another, so another thread could see
 * half of one.
 */
public final class CommittedRowReader {
    private final JdbcConnection connection;
    private final SessionLocal session;
    private final String schema;

    public CommittedRowReader(Connection connection, String schema) {
        this.connection = (JdbcConnection) connection;
        this.session = (SessionLocal) this.connection.getSession();
        this.schema = schema;
    }

    /** Returns the values at these column positions of the row with a key, or null if there is no such row. */
    public @Nullable Object @Nullable [] copy(String table, List<@Nullable Object> key, int[] places)
            throws SQLException {
        return read(table, key, row -> valuesOf(row, places));
    }

    /**
     * Gives some columns of all rows. Unlike a query, it never brings them all into the heap at once.
     *
     * @param order the columns to sort by, with NULL first, or none for the order of the key
     */
    public void scan(String name, List<String> columns, List<String> order, Consumer<@Nullable Object[]> rows)
            throws SQLException {
        MVStore store = session.getDatabase().getStore().getMvStore();
        MVStore.TxCounter version = store.registerVersionUsage();
        try {
            Table table = session.getDatabase().getSchema(schema).getTableOrView(session, name);
            int[] places = places(table, columns);
            MVMap<Long, VersionedValue<SearchRow>> byNumber = ((MVPrimaryIndex) table.getScanIndex(session)).getMVMap();
            if (!order.isEmpty()) {
                try (ExternalRowSorter sorter = new ExternalRowSorter(
                        session,
                        table,
                        places(table, order),
                        Runtime.getRuntime().maxMemory())) {
                    forEachCommitted(byNumber, (number, row) -> sorter.add(row));
                    sorter.forEachInOrder(row -> rows.accept(valuesOf(row, places)));
                }
            } else if (table.getPrimaryKey() instanceof MVSecondaryIndex index) {
                forEachCommitted(
                        index.getMVMap(),
                        (entry, none) -> rows.accept(valuesOf(
                                Objects.requireNonNull(byNumber.get(entry.getKey()))
                                        .getCommittedValue(),
                                places)));
            } else {
                forEachCommitted(byNumber, (number, row) -> rows.accept(valuesOf(row, places)));
            }
        } catch (DbException | MVStoreException e) {
            throw DbException.toSQLException(e);
        } finally {
            store.deregisterVersionUsage(version);
        }
    }

    private static int[] places(Table table, List<String> columns) {
        return columns.stream()
                .mapToInt(column -> table.getColumn(column).getColumnId())
                .toArray();
    }

    private static <K, V> void forEachCommitted(MVMap<K, VersionedValue<V>> tree, BiConsumer<K, V> entries) {
        for (Cursor<K, VersionedValue<V>> cursor = tree.cursor(null); cursor.hasNext(); ) {
            K key = cursor.next();
            V committed = cursor.getValue().getCommittedValue();
            if (committed != null) {
                entries.accept(key, committed);
            }
        }
    }

    private @Nullable Object[] valuesOf(SearchRow row, int[] places) {
        @Nullable Object[] values = new Object[places.length];
        for (int i = 0; i < places.length; i++) {
            values[i] = ValueToObjectConverter.valueToDefaultObject(row.getValue(places[i]), connection, false);
        }
        return values;
    }

    /**
     * Whether {@link #compute} can use this query. It cannot use one that H2 prepares anew for each run, with the
     * parameters' values built in.
     */
    public static boolean canCompute(PreparedStatement query) {
        Select select = PreparedQueries.of(query);
        return select != null && !select.needRecompile();
    }

    /**
     * Evaluates a query's select list on the row with a key, or returns null if there is no such row.
     *
     * @param query one that reads only this row, has no subquery, and has its parameters set
     * @param classes the class of each value
     */
    public @Nullable Object @Nullable [] compute(
            String table, List<@Nullable Object> key, PreparedStatement query, List<Class<?>> classes)
            throws SQLException {
        Select select = Objects.requireNonNull(PreparedQueries.of(query));
        return read(table, key, row -> {
            select.getTopTableFilter().set(row);
            @Nullable Object[] values = new Object[classes.size()];
            for (int i = 0; i < values.length; i++) {
                Value value = select.getExpressions().get(i).getValue(select.getSession());
                values[i] = ValueToObjectConverter.valueToObject(classes.get(i), value, connection);
            }
            return values;
        });
    }

    private @Nullable Object @Nullable [] read(
            String table, List<@Nullable Object> key, Function<Row, @Nullable Object[]> values) throws SQLException {
        MVStore store = session.getDatabase().getStore().getMvStore();
        // This keeps H2 from reusing the parts of its file that the search is about to read.
        MVStore.TxCounter version = store.registerVersionUsage();
        try {
            Row row = find(session.getDatabase().getSchema(schema).getTableOrView(session, table), key);
            return row == null ? null : values.apply(row);
        } catch (RuntimeException e) {
            throw DbException.toSQLException(e);
        } finally {
            store.deregisterVersionUsage(version);
        }
    }

    private @Nullable Row find(Table table, List<@Nullable Object> key) {
        Value[] values = new Value[key.size()];
        for (int i = 0; i < values.length; i++) {
            values[i] = ValueToObjectConverter.objectToValue(session, key.get(i), Value.UNKNOWN);
            if (values[i].equals(ValueNull.INSTANCE)) {
                return null;
            }
        }
        return find(session, table, values);
    }

    static @Nullable Row find(SessionLocal session, Table table, Value[] values) {
        // A key of one integer has no index of its own, since it is the row's number.
        Long number = table.getPrimaryKey() instanceof MVSecondaryIndex index
                ? numberOf(index, values)
                : Long.valueOf(values[0].getLong());
        if (number == null) {
            return null;
        }
        VersionedValue<SearchRow> versions =
                ((MVPrimaryIndex) table.getScanIndex(session)).getMVMap().get(number);
        Row row = versions == null ? null : (Row) versions.getCommittedValue();
        if (row != null && row.getKey() != number) {
            // A row that was read from a file does not have its number set.
            row.setKey(number);
        }
        return row;
    }

    /**
     * Finds the number of the committed row with a key. There can be two entries for it, if an open transaction has
     * deleted the row and inserted it again.
     */
    private static @Nullable Long numberOf(MVSecondaryIndex index, Value[] key) {
        Cursor<SearchRow, VersionedValue<Value>> entries =
                index.getMVMap().cursor(entry(index, key, Long.MIN_VALUE), entry(index, key, Long.MAX_VALUE), false);
        while (entries.hasNext()) {
            long number = entries.next().getKey();
            if (entries.getValue().getCommittedValue() != null) {
                return number;
            }
        }
        return null;
    }

    private static SearchRow entry(Index index, Value[] key, long number) {
        SearchRow entry = index.getRowFactory().createRow();
        for (int i = 0; i < key.length; i++) {
            entry.setValue(index.getColumns()[i].getColumnId(), key[i]);
        }
        entry.setKey(number);
        return entry;
    }
}
