package io.quorate.sql.engine;

import io.quorate.sql.schema.DatabaseSchema;
import io.quorate.sql.syntax.ParsedStatement;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A read-only view of an engine's committed rows at one moment. One thread at a time may query it, while another uses
 * the engine.
 */
public interface EngineSnapshot {
    /** Checks and plans a query, as {@link EngineSession#prepare} does. */
    EngineSession.Query prepare(
            ParsedStatement parsed, List<@Nullable Object> parameters, DatabaseSchema schema, StatementContext context);

    /**
     * Interrupts a query whose context has been stopped, for an engine that would not notice that by itself. Any thread
     * may call this.
     */
    default void interrupt() {}

    /** Releases the snapshot. Any thread may call this, but only while no query is running. */
    void close();
}
