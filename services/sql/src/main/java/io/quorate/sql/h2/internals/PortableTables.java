package io.quorate.sql.h2.internals;

import io.quorate.sql.syntax.Token;
import org.h2.api.TableEngine;
import org.h2.command.ddl.CreateTableData;
import org.h2.engine.IsolationLevel;
import org.h2.table.Table;

/** H2 makes the tables of the portable dialect through this class, which it finds by name. */
public final class PortableTables implements TableEngine {
    /** The level of isolation at which H2 reads one moment of all tables. */
    public static final int SNAPSHOT_ISOLATION = IsolationLevel.SNAPSHOT.getJdbc();

    private static final ThreadLocal<Boolean> READS_SNAPSHOT = ThreadLocal.withInitial(() -> false);

    public PortableTables() {}

    /** The statement that makes a table with these columns and constraints. */
    public static String creation(String table, String body) {
        return "CREATE CACHED TABLE " + table + " (" + body + ") ENGINE "
                + Token.quoted(PortableTables.class.getName());
    }

    /** Says whether the queries of this thread are on a snapshot. */
    public static void setReadsSnapshot(boolean reads) {
        READS_SNAPSHOT.set(reads);
    }

    static boolean readsSnapshot() {
        return READS_SNAPSHOT.get();
    }

    @Override
    public Table createTable(CreateTableData data) {
        return new PortableTable(data);
    }
}
