package io.quorate.sql.portable.store.h2;

import io.quorate.sql.h2.internals.H2Reflection;
import io.quorate.sql.h2.internals.ResizableTable;
import java.lang.reflect.Field;
import java.util.Arrays;
import java.util.Objects;
import org.h2.command.ddl.CreateTableData;
import org.h2.engine.SessionLocal;
import org.h2.index.Index;
import org.h2.index.IndexType;
import org.h2.mvstore.db.MVIndex;
import org.h2.mvstore.db.MVSecondaryIndex;
import org.h2.result.RowFactory;
import org.h2.result.SearchRow;
import org.h2.result.Sparse;
import org.h2.table.Column;
import org.h2.table.IndexColumn;
import org.jspecify.annotations.Nullable;

/**
 * The class of the portable dialect's tables on H2. Unlike H2's own, it can gain columns in place, and keeps subquery
 * results valid on a snapshot. When the database is in files, it also keeps long rows from filling the heap.
 */
final class PortableH2Table extends ResizableTable {
    /** An entry of an index on several columns finds its values through an array that has a place for each column of the table. */
    private static final Field ENTRY_PLACES = H2Reflection.field(Sparse.class, "map");

    private static final Field NEW_ENTRY_PLACES = H2Reflection.field(RowFactory.DefaultRowFactory.class, "map");

    private record NewIndex(String mapName, IndexColumn[] columns) {}

    /** The index that H2 is building in files. No query runs on such a database meanwhile. */
    private @Nullable NewIndex newIndex;

    PortableH2Table(CreateTableData data) {
        super(data);
        measuredIfInFiles(getIndexes().get(0));
    }

    private Index measuredIfInFiles(Index index) {
        if (database.isPersistent() && index instanceof MVIndex<?, ?> tree) {
            ExactPageSizes.measureEveryEntry(tree.getMVMap());
        }
        return index;
    }

    /**
     * Reports no change to a query on a snapshot. H2 runs a subquery again for each outer row once its table has
     * changed, so a single concurrent writer would make a report take quadratic time.
     */
    @Override
    public long getMaxDataModificationId() {
        return PortableTableEngine.readsSnapshot() ? 0 : super.getMaxDataModificationId();
    }

    @Override
    public void resize(Column[] columns) {
        super.resize(columns);
        for (Index each : getIndexes()) {
            if (each instanceof MVSecondaryIndex index && index.getColumns().length > 1) {
                RowFactory entries = index.getRowFactory();
                int[] places = Arrays.copyOf(
                        (int[]) Objects.requireNonNull(H2Reflection.get(NEW_ENTRY_PLACES, entries)), columns.length);
                H2Reflection.set(NEW_ENTRY_PLACES, entries, places);
                for (SearchRow entry : index.getMVMap().keySet()) {
                    H2Reflection.set(ENTRY_PLACES, entry, places);
                }
            }
        }
        // Statements that were prepared before are now prepared again.
        setModified();
    }

    @Override
    public Index addIndex(
            SessionLocal session,
            String name,
            int id,
            IndexColumn[] columns,
            int uniqueColumns,
            IndexType type,
            boolean create,
            String comment) {
        if (database.isPersistent()) {
            newIndex = new NewIndex("index." + id, columns);
        }
        try {
            return measuredIfInFiles(super.addIndex(session, name, id, columns, uniqueColumns, type, create, comment));
        } finally {
            newIndex = null;
        }
    }

    @Override
    public Index getScanIndex(SessionLocal session) {
        Index scan = super.getScanIndex(session);
        if (newIndex == null) {
            return scan;
        }
        // H2 asks for this scan after creating the index's map and before filling it. Measuring must begin now, since a
        // page whose size came from samples could later lose more bytes than it was counted for.
        ExactPageSizes.measureEveryEntry(database.getStore().getMvStore().openMap(newIndex.mapName()));
        return new IndexBuildScan(scan, newIndex.columns());
    }
}
