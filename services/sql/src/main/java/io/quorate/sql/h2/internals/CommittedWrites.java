package io.quorate.sql.h2.internals;

import java.lang.reflect.Field;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import org.h2.engine.Database;
import org.h2.engine.SessionLocal;
import org.h2.index.Index;
import org.h2.jdbc.JdbcConnection;
import org.h2.message.DbException;
import org.h2.mvstore.MVMap;
import org.h2.mvstore.MVStore;
import org.h2.mvstore.db.MVPrimaryIndex;
import org.h2.mvstore.db.MVSecondaryIndex;
import org.h2.mvstore.db.MVTable;
import org.h2.result.Row;
import org.h2.result.SearchRow;
import org.h2.table.Column;
import org.h2.value.Value;
import org.h2.value.ValueNull;
import org.h2.value.VersionedValue;
import org.jspecify.annotations.Nullable;

/**
 * The rows of one transaction, which go straight into H2's storage as committed rows. H2 keeps a table as a B-tree of rows by a
 * number that it gives each, and a B-tree for each index. A transaction of its own would write each entry twice, and a record for
 * undoing it as well.
 *
 * <p>No reader sees a part of them, since the service commits, queries the newest rows and opens snapshots under one lock. A
 * snapshot keeps the trees that it began with. The caller must hold the lock on each key, so that no open transaction has its row.
 */
public final class CommittedWrites {
    private static final Field LAST_NUMBER = Internals.field(MVPrimaryIndex.class, "lastKey");

    /** A null row is one that does not exist. */
    private record Replacement(
            MVTable table, @Nullable Row old, @Nullable Row row) {}

    private final SessionLocal session;
    private final Database database;
    private final String schema;
    private final List<Replacement> replacements = new ArrayList<>();

    public CommittedWrites(Connection connection, String schema) {
        this.session = (SessionLocal) ((JdbcConnection) connection).getSession();
        this.database = session.getDatabase();
        this.schema = schema;
    }

    /**
     * Does all that H2 could refuse, and changes nothing yet. No two rows may have one key.
     *
     * @return how many of the rows it has taken. It leaves out those that are missing, or for an insert those that exist
     */
    public int add(RowWriter.Write write, List<List<@Nullable Object>> rows) throws SQLException {
        MVStore.TxCounter version = store().registerVersionUsage();
        try {
            MVTable table = (MVTable) database.getSchema(schema).getTableOrView(session, write.table());
            Column[] columns = write.columnsOf(table);
            Column[] keyColumns = table.getPrimaryKey().getColumns();
            int before = replacements.size();
            for (List<@Nullable Object> values : rows) {
                Row given = RowWriter.given(session, table, columns, values);
                Value[] key = new Value[keyColumns.length];
                for (int i = 0; i < key.length; i++) {
                    key[i] = given.getValue(keyColumns[i].getColumnId());
                }
                Row old = CommittedRows.find(session, table, key);
                if (old == null && write.kind() == RowWriter.Kind.INSERT) {
                    replacements.add(new Replacement(table, null, given));
                } else if (old != null && write.kind() == RowWriter.Kind.UPDATE) {
                    replacements.add(new Replacement(table, old, RowWriter.changed(table, old, given, columns)));
                } else if (old != null && write.kind() == RowWriter.Kind.DELETE) {
                    replacements.add(new Replacement(table, old, null));
                }
            }
            return replacements.size() - before;
        } catch (RuntimeException e) {
            throw DbException.toSQLException(e);
        } finally {
            store().deregisterVersionUsage(version);
        }
    }

    /** Only the database's files can make it fail, and then the tables must not be used again. */
    public void commit() throws SQLException {
        MVStore.TxCounter version = store().registerVersionUsage();
        try {
            long stamp = database.getNextModificationDataId();
            for (Replacement each : replacements) {
                replace(each.table(), each.old(), each.row());
                each.table().setModificationDataId(stamp);
            }
        } catch (RuntimeException e) {
            throw DbException.toSQLException(e);
        } finally {
            store().deregisterVersionUsage(version);
        }
    }

    private void replace(MVTable table, @Nullable Row old, @Nullable Row row) {
        MVPrimaryIndex rows = (MVPrimaryIndex) table.getScanIndex(session);
        if (row != null) {
            row.setKey(old != null ? old.getKey() : numberFor(rows, row));
            put(rows.getMVMap(), row.getKey(), row);
        } else if (old != null) {
            rows.getMVMap().remove(old.getKey());
        }
        for (Index each : table.getIndexes()) {
            if (each instanceof MVSecondaryIndex index
                    && (old == null || row == null || !index.areRowsEquivalent(old, row))) {
                if (old != null) {
                    index.getMVMap().remove(entry(index, old));
                }
                if (row != null) {
                    put(index.getMVMap(), entry(index, row), ValueNull.INSTANCE);
                }
            }
        }
    }

    /** A key of one integer is the number itself. Any other row draws from the counter that transactions use. */
    private static long numberFor(MVPrimaryIndex rows, Row row) {
        int column = rows.getMainIndexColumn();
        return column >= 0
                ? row.getValue(column).getLong()
                : ((AtomicLong) Objects.requireNonNull(Internals.get(LAST_NUMBER, rows))).incrementAndGet();
    }

    private static SearchRow entry(Index index, Row row) {
        SearchRow entry = index.getRowFactory().createRow();
        entry.copyFrom(row);
        return entry;
    }

    @SuppressWarnings("unchecked") // In H2's trees a bare value is its own committed version.
    private static <K, V extends Value> void put(MVMap<K, VersionedValue<V>> tree, K key, V value) {
        tree.put(key, (VersionedValue<V>) (VersionedValue<?>) value);
    }

    private MVStore store() {
        return database.getStore().getMvStore();
    }
}
