package io.quorate.sql.engine;

import io.quorate.sql.schema.Alteration;
import io.quorate.sql.schema.Schema;
import io.quorate.sql.schema.Table;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A replica's own database, which starts empty. One thread uses it at a time, beside those that query its snapshots.
 *
 * <p>Given the same schema, rows and context, a call must have the same effect, result, error and cost, whatever came
 * before and whatever other sessions hold. It throws {@link SqlError} for such an error, and {@link
 * LocalFailureException} for anything else. The methods that change tables are called with no transaction open, and with no snapshot unless
 * {@link #createsBesideSnapshots} or {@link #keepsSnapshotsThroughDefinitions} allows that.
 */
public interface Engine extends AutoCloseable {
    /** The name of the dialect that this engine gives the statements, for clients to see. */
    String dialect();

    /** Whether it lives in this process's heap under no name, so that nothing it does can be seen outside. */
    boolean isPrivate();

    Session open();

    /** Keeps the committed rows as they are now. Gives null if this replica's database has no room for another snapshot. */
    @Nullable
    Snapshot snapshot();

    /** The most snapshots that may be open. */
    int mostSnapshots();

    boolean createsBesideSnapshots();

    /**
     * Whether tables may be changed and dropped while snapshots are open, if no query runs on them. They can then still read the
     * other tables. A server's snapshots hold locks that would block the change.
     */
    default boolean keepsSnapshotsThroughDefinitions() {
        return isPrivate() && createsBesideSnapshots();
    }

    /**
     * Makes a change in place, wholly or not at all. Returns false, having done nothing, if the table must be made again.
     *
     * @param check is run once statements can be prepared against the new schema, and may refuse the change by throwing
     */
    boolean alter(Alteration change, Schema schema, Context context, Runnable check);

    /** Whether a computed column keeps the value that it was given, so that a dump must hold it. */
    boolean storesComputedColumns();

    /** Makes an empty table with all but its foreign keys. */
    void create(Table table, Schema schema, Context context);

    /** Gives a table its foreign keys, in place of any that it has, and tests its rows against them if asked to. */
    void link(Table table, boolean verify);

    /** Removes a table if it is there, and the foreign keys to it. */
    void drop(String table);

    /** Inserts and commits rows that have a value for each of these columns. The others get their defaults. */
    void load(Table table, List<String> columns, List<@Nullable Object[]> rows, Context context);

    /**
     * Makes a table and fills it from a dump, whose rows were admitted before and come in the order of {@link #scan}.
     *
     * @param blocks gives some rows at each call, and none at the end
     */
    default void restore(Table table, Schema schema, List<String> columns, Supplier<List<@Nullable Object[]>> blocks) {
        create(table, schema, Context.unbounded());
        for (List<@Nullable Object[]> rows = blocks.get(); !rows.isEmpty(); rows = blocks.get()) {
            load(table, columns, rows, Context.unbounded());
        }
    }

    /** Drops whatever an earlier run left in the database and {@link #restore} has not used. */
    default void dropLeftovers() {}

    /** Streams some columns of the committed rows, by primary key, or by all columns if there is none. */
    void scan(Table table, List<String> columns, Consumer<@Nullable Object[]> rows);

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
