package io.quorate.sql.portable.store;

import io.quorate.sql.portable.store.database.ResultSizeBound;
import io.quorate.sql.portable.store.database.StoredTable;
import io.quorate.sql.portable.translate.dialect.PortableType;
import io.quorate.sql.portable.translate.plan.SqlWithValues;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The rows that one statement sees: those of a transaction, or those of a snapshot. */
interface VisibleRows {
    StoredTable table(String name);

    long rows(StoredTable table);

    long bytes(StoredTable table);

    int longest(StoredTable table, int column);

    /** Whether some replica may keep them in its heap. */
    boolean areInHeap();

    /**
     * Sends the transaction's unsent changes to the database, if a query for rows whose key starts with these values
     * could see one.
     */
    void flushChanges(StoredTable table, List<@Nullable Object> start);

    /** Runs a query, and passes on its rows in the form that the database holds. */
    void query(
            SqlWithValues query,
            List<PortableType> columns,
            ResultSizeBound resultSize,
            Consumer<@Nullable Object[]> rows);
}
