package io.quorate.sql.h2.internals;

import org.h2.api.TableEngine;
import org.h2.command.ddl.CreateTableData;
import org.h2.engine.IsolationLevel;
import org.h2.mvstore.db.MVTable;
import org.h2.table.Table;

/**
 * H2's own tables, for the portable dialect, with one change. H2 runs a subquery again for each row outside once its table has
 * changed, even if the query reads a snapshot, so one writer would make a report take quadratic time. H2 finds this class by name.
 */
public final class SnapshotTables implements TableEngine {
    /** The level of isolation at which H2 reads one moment of all tables. */
    public static final int ISOLATION = IsolationLevel.SNAPSHOT.getJdbc();

    private static final ThreadLocal<Boolean> READS_SNAPSHOT = ThreadLocal.withInitial(() -> false);

    public SnapshotTables() {}

    /** Says whether the queries of this thread are on a snapshot. */
    public static void setReadsSnapshot(boolean reads) {
        READS_SNAPSHOT.set(reads);
    }

    @Override
    public Table createTable(CreateTableData data) {
        return new MVTable(data, data.session.getDatabase().getStore()) {
            @Override
            public long getMaxDataModificationId() {
                return READS_SNAPSHOT.get() ? 0 : super.getMaxDataModificationId();
            }
        };
    }
}
