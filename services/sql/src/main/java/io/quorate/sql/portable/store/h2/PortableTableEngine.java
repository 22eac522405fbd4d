package io.quorate.sql.portable.store.h2;

import io.quorate.sql.syntax.SqlToken;
import org.h2.api.TableEngine;
import org.h2.command.ddl.CreateTableData;
import org.h2.engine.IsolationLevel;
import org.h2.table.Table;

/**
 * The hook through which H2 creates the portable dialect's tables, each as a {@link PortableH2Table}.
 *
 * <p>H2 stores this class's full name with each table in its files, and loads it by that name. If the class is renamed
 * or moved, H2 cannot open the files that an earlier release wrote.
 */
public final class PortableTableEngine implements TableEngine {
    /** The JDBC isolation level at which H2 reads all tables as of one moment. */
    public static final int SNAPSHOT_ISOLATION = IsolationLevel.SNAPSHOT.getJdbc();

    private static final ThreadLocal<Boolean> READS_SNAPSHOT = ThreadLocal.withInitial(() -> false);

    public PortableTableEngine() {}

    /** The statement that makes a table with these columns and constraints. */
    public static String creation(String table, String body) {
        return "CREATE CACHED TABLE " + table + " (" + body + ") ENGINE "
                + SqlToken.quoted(PortableTableEngine.class.getName());
    }

    /** Tells the tables whether this thread's queries are reading a snapshot. */
    public static void setReadsSnapshot(boolean reads) {
        READS_SNAPSHOT.set(reads);
    }

    static boolean readsSnapshot() {
        return READS_SNAPSHOT.get();
    }

    @Override
    public Table createTable(CreateTableData data) {
        return new PortableH2Table(data);
    }
}
