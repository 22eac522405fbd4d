package io.quorate.sql.engine;

import io.quorate.sql.schema.DatabaseSchema;
import io.quorate.sql.schema.InPlaceAlteration;
import io.quorate.sql.schema.TableDefinition;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The database in which one replica stores its rows and runs statements. It starts empty. One thread uses it at a time,
 * while others may query its snapshots.
 *
 * <p>Given the same schema, rows and context, a call must have the same effect, result, error and cost, whatever ran
 * before and whatever other sessions hold. Otherwise correct replicas would diverge. An error that every replica would
 * meet is a {@link SqlError}, and anything else is a {@link LocalFailureException}.
 *
 * <p>The methods that change tables are called with no transaction open. No snapshot is open either, unless
 * {@link #createsBesideSnapshots} or {@link #keepsSnapshotsThroughDefinitions} allows that.
 */
public interface SqlEngine extends AutoCloseable {
    /** Returns the name of the SQL dialect that this engine implements. */
    String dialect();

    /**
     * Whether the database is an unnamed one in this process's heap, so that nothing it does can be seen from outside.
     */
    boolean isPrivate();

    EngineSession open();

    /** Keeps the committed rows as they are now. Gives null if this replica's database has no room for another snapshot. */
    @Nullable
    EngineSnapshot snapshot();

    /** The most snapshots that may be open. */
    int mostSnapshots();

    /** Whether a new table may be created while snapshots are open and queries run on them. */
    boolean createsBesideSnapshots();

    /**
     * Whether tables may be changed and dropped while snapshots are open, if no query runs on them. They can then still read the
     * other tables. A server's snapshots hold locks that would block the change.
     */
    default boolean keepsSnapshotsThroughDefinitions() {
        return isPrivate() && createsBesideSnapshots();
    }

    /**
     * Alters a table in place, either wholly or not at all. Returns false, having changed nothing, if the table must be
     * rebuilt instead.
     *
     * @param check is run once statements can be prepared against the new schema, and may refuse the change by
     *     throwing
     */
    boolean alter(InPlaceAlteration change, DatabaseSchema schema, StatementContext context, Runnable check);

    /** Whether a computed column keeps the value that it was given, so that a dump must hold it. */
    boolean storesComputedColumns();

    /** Creates an empty table with its indexes and constraints, except for its foreign keys. */
    void create(TableDefinition table, DatabaseSchema schema, StatementContext context);

    /**
     * Replaces a table's foreign keys with those of its definition. With {@code verify}, it checks the existing rows
     * against them.
     */
    void link(TableDefinition table, boolean verify);

    /** Removes a table if it is there, and the foreign keys to it. */
    void drop(String table);

    /** Inserts and commits rows that have a value for each of these columns. The others get their defaults. */
    void load(TableDefinition table, List<String> columns, List<@Nullable Object[]> rows, StatementContext context);

    /**
     * Creates a table and fills it from a dump, whose rows were accepted earlier and come in the order of
     * {@link #scan}.
     *
     * @param blocks gives some rows at each call, and an empty list at the end
     */
    default void restore(
            TableDefinition table,
            DatabaseSchema schema,
            List<String> columns,
            Supplier<List<@Nullable Object[]>> blocks) {
        create(table, schema, StatementContext.unbounded());
        for (List<@Nullable Object[]> rows = blocks.get(); !rows.isEmpty(); rows = blocks.get()) {
            load(table, columns, rows, StatementContext.unbounded());
        }
    }

    /** Drops whatever an earlier run left in the database and {@link #restore} has not used. */
    default void dropLeftovers() {}

    /** Streams some columns of the committed rows, by primary key, or by all columns if there is none. */
    void scan(TableDefinition table, List<String> columns, Consumer<@Nullable Object[]> rows);

    /** Sets the most bytes that the rows may take. A write that would exceed it is refused. */
    void setQuota(long bytes);

    /** Returns how much of the quota the committed rows use. */
    long storedBytes();

    /**
     * Returns the memory count, in which the engine records its committed rows and which it asks for room before it
     * writes any.
     */
    DatabaseMemory memory();

    /** Returns how many bytes a table's committed rows add to {@link #memory}. */
    long heapBytes(String table);

    @Override
    void close();
}
