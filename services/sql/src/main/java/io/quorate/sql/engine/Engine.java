package io.quorate.sql.engine;

import io.quorate.sql.schema.Schema;
import io.quorate.sql.schema.Table;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A replica's own database, which starts empty. One thread uses it at a time.
 *
 * <p>Given the same schema, rows and context, a call must have the same effect, result, error and cost, whatever came
 * before and whatever other sessions hold. It throws {@link SqlError} for such an error, and {@link
 * LocalFailureException} for anything else. The methods that change tables are called with no transaction open.
 */
public interface Engine extends AutoCloseable {
    /** The name of the dialect that this engine gives the statements, for clients to see. */
    String dialect();

    /** Whether it lives in this process's heap under no name, so that nothing it does can be seen outside. */
    boolean isPrivate();

    Session open();

    /** Makes an empty table with all but its foreign keys. */
    void create(Table table, Schema schema, Context context);

    /** Gives a table its foreign keys, in place of any that it has, and tests its rows against them if asked to. */
    void link(Table table, boolean verify);

    /** Removes a table if it is there, and the foreign keys to it. */
    void drop(String table);

    /** Inserts and commits rows that have a value for each of these columns. The others get their defaults. */
    void load(Table table, List<String> columns, List<@Nullable Object[]> rows, Context context);

    /** Streams the stored columns of the committed rows, by primary key, or by all columns if there is none. */
    void scan(Table table, Consumer<@Nullable Object[]> rows);

    /** A write that would grow the rows past this is refused. */
    void setQuota(long bytes);

    /** What the committed rows count for in the quota. */
    long storedBytes();

    /** The engine counts its committed rows there, and asks it for room before it writes any. */
    Memory memory();

    /** What a table's committed rows count for in {@link #memory}. */
    long heapBytes(String table);

    @Override
    void close();
}
