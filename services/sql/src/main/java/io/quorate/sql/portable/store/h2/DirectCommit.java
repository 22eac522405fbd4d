package io.quorate.sql.portable.store.h2;

import io.quorate.sql.h2.internals.H2Reflection;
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
 * Commits the rows of one transaction by writing them straight into H2's B-trees. H2 keeps a table as one tree of rows
 * by row number, and one tree for each index. A transaction of H2's own would write each entry twice, and an undo
 * record as well.
 *
 * <p>No reader sees a partial commit, because the service commits, queries the newest rows and opens snapshots under
 * one lock, and a snapshot keeps the trees that it began with. The caller must hold the service's lock on each key, so
 * that no open transaction of H2's has written that row.
 */
public final class DirectCommit {
    private static final Field LAST_NUMBER = H2Reflection.field(MVPrimaryIndex.class, "lastKey");

    /** One row's change. An insert has no old row, and a delete has no new one. */
    private record Replacement(
            MVTable table, @Nullable Row old, @Nullable Row row) {}

    private final SessionLocal session;
    private final Database database;
    private final String schema;
    private final List<Replacement> replacements = new ArrayList<>();

    public DirectCommit(Connection connection, String schema) {
        this.session = (SessionLocal) ((JdbcConnection) connection).getSession();
        this.database = session.getDatabase();
        this.schema = schema;
    }

    /**
     * Prepares rows for the commit, and does everything that H2 could refuse, but changes nothing yet. No two rows may
     * have the same key.
     *
     * @return how many rows it accepted. It skips an insert whose row exists, and an update or delete whose row is
     *     missing.
     */
    public int add(DirectRowWriter.Write write, List<List<@Nullable Object>> rows) throws SQLException {
        MVStore.TxCounter version = store().registerVersionUsage();
        try {
            MVTable table = (MVTable) database.getSchema(schema).getTableOrView(session, write.table());
            Column[] columns = write.columnsOf(table);
            Column[] keyColumns = table.getPrimaryKey().getColumns();
            int before = replacements.size();
            for (List<@Nullable Object> values : rows) {
                Row given = DirectRowWriter.given(session, table, columns, values);
                Value[] key = new Value[keyColumns.length];
                for (int i = 0; i < key.length; i++) {
                    key[i] = given.getValue(keyColumns[i].getColumnId());
                }
                Row old = CommittedRowReader.find(session, table, key);
                if (old == null && write.kind() == DirectRowWriter.Kind.INSERT) {
                    replacements.add(new Replacement(table, null, given));
                } else if (old != null && write.kind() == DirectRowWriter.Kind.UPDATE) {
                    replacements.add(new Replacement(table, old, DirectRowWriter.changed(table, old, given, columns)));
                } else if (old != null && write.kind() == DirectRowWriter.Kind.DELETE) {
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

    /** Writes all the rows. It can fail only if the database's files do, and the tables must then not be used again. */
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

    /**
     * The number of a new row. A key of one integer is the number itself. Any other row takes the next from the counter
     * that H2's transactions use.
     */
    private static long numberFor(MVPrimaryIndex rows, Row row) {
        int column = rows.getMainIndexColumn();
        return column >= 0
                ? row.getValue(column).getLong()
                : ((AtomicLong) Objects.requireNonNull(H2Reflection.get(LAST_NUMBER, rows))).incrementAndGet();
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
