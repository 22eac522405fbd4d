package io.quorate.sql.store;

import io.quorate.sql.portable.Bind;
import io.quorate.sql.portable.Type;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The rows that one statement sees: those of a transaction, or those of a snapshot. */
interface VisibleRows {
    Stored table(String name);

    long rows(Stored table);

    long bytes(Stored table);

    int longest(Stored table, int column);

    /** Whether some replica may keep them in its heap. */
    boolean areInHeap();

    /**
     * Sends the transaction's unsent changes to the database, if a query for rows whose key starts with these values
     * could see one.
     */
    void reveal(Stored table, List<@Nullable Object> start);

    /** Runs a query, and passes on its rows in the form that the database holds. */
    void query(Bind query, List<Type> columns, Extent extent, Consumer<@Nullable Object[]> rows);
}
