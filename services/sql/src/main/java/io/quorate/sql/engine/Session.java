package io.quorate.sql.engine;

import io.quorate.jdbc.protocol.Column;
import io.quorate.jdbc.protocol.Reply;
import io.quorate.sql.schema.Schema;
import io.quorate.sql.syntax.Parsed;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One transaction after another, under a database user who can only read and change rows. It sees what is committed and
 * its own changes. It never waits for another session, but throws {@link Blocked}.
 */
public interface Session {
    /** A query that is ready to run. */
    interface Query extends AutoCloseable {
        /** Runs it, and gives its rows to what {@code result} returns for its columns. */
        void query(
                List<@Nullable Object> parameters,
                long maxRows,
                Function<List<Column>, Consumer<@Nullable Object[]>> result);

        @Override
        void close();
    }

    /** A statement that is ready to run. A run that fails may leave changes, which the caller rolls back. */
    interface Prepared extends Query {
        Reply.Description describe();

        /** Runs a change, gives the key columns of each row that it inserted, and returns its count. */
        long change(List<@Nullable Object> parameters, Consumer<@Nullable Object[]> keys);
    }

    /** A point in the open transaction. */
    interface Mark {
        /** Undoes the changes since, and frees their locks. */
        void rollBack();
    }

    /**
     * Checks and plans a statement.
     *
     * @param parameters the values that it will run with, if they are known; they may help to plan it
     * @param keys the columns to give of inserted rows
     */
    Prepared prepare(
            Parsed parsed, List<@Nullable Object> parameters, List<String> keys, Schema schema, Context context);

    /** A statement with one set of parameters. */
    record Coming(Parsed parsed, List<@Nullable Object> parameters, long maxRows, Semantics semantics) {}

    /** A hint that the open transaction is about to run these. It changes no outcome and no cost. */
    default void foresee(Supplier<List<Coming>> statements, Schema schema) {}

    /** What a lock and its undo record take of the heap. */
    long LOCK_BYTES = 256;

    /** About the heap that the open transaction holds. No outcome may depend on it. */
    long heldBytes();

    Mark mark();

    void commit();

    void rollBack();
}
