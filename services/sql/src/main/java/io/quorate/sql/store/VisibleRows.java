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

    /** Lets the database see the rows whose key starts with these values. */
    void reveal(Stored table, List<@Nullable Object> start);

    /** Gives the rows as the database holds them. */
    void query(Bind query, List<Type> columns, Extent extent, Consumer<@Nullable Object[]> rows);
}
