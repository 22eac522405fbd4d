package io.quorate.sql.engine;

import io.quorate.jdbc.protocol.ResultColumn;
import io.quorate.jdbc.protocol.SqlReply;
import io.quorate.sql.schema.DatabaseSchema;
import io.quorate.sql.syntax.ParsedStatement;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A connection to an engine, which runs one transaction after another as a database user who can only read and change
 * rows. It sees the committed rows and its own changes. It never waits for another session's lock, but throws
 * {@link LockConflictException}.
 */
public interface EngineSession {
    /** A query that is ready to run. */
    interface Query extends AutoCloseable {
        /**
         * Runs the query. It calls {@code result} with the columns, and passes each row to the consumer that this
         * returns.
         */
        void query(
                List<@Nullable Object> parameters,
                long maxRows,
                Function<List<ResultColumn>, Consumer<@Nullable Object[]>> result);

        @Override
        void close();
    }

    /** A statement that is ready to run. A run that fails may leave changes, which the caller rolls back. */
    interface Prepared extends Query {
        SqlReply.Description describe();

        /** Runs a change, passes the key columns of each inserted row to {@code keys}, and returns the update count. */
        long change(List<@Nullable Object> parameters, Consumer<@Nullable Object[]> keys);
    }

    /** A savepoint in the open transaction. */
    interface Mark {
        /** Undoes the changes since, and frees their locks. */
        void rollBack();
    }

    /**
     * Checks and plans a statement.
     *
     * @param parameters the values that it will run with, if they are known; they may help to plan it
     * @param keys the columns of inserted rows to return as generated keys
     */
    Prepared prepare(
            ParsedStatement parsed,
            List<@Nullable Object> parameters,
            List<String> keys,
            DatabaseSchema schema,
            StatementContext context);

    /** A statement that is about to run, with one set of parameters. */
    record UpcomingStatement(
            ParsedStatement parsed, List<@Nullable Object> parameters, long maxRows, StatementSemantics semantics) {}

    /**
     * Hints that the open transaction is about to run these statements, so that the engine can fetch their rows ahead.
     * It must change no outcome and no cost.
     */
    default void hintUpcoming(Supplier<List<UpcomingStatement>> statements, DatabaseSchema schema) {}

    /** The heap that a lock and its undo record take. */
    long LOCK_BYTES = 256;

    /** Estimates the heap that the open transaction holds. No statement's outcome may depend on this. */
    long heldBytes();

    Mark mark();

    void commit();

    void rollBack();
}
