package io.quorate.sql.engine;

import io.quorate.sql.schema.Schema;
import io.quorate.sql.syntax.Parsed;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A read-only view of an engine's committed rows at one moment. One thread at a time may query it, while another uses
 * the engine.
 */
public interface Snapshot {
    /** Checks and plans a query, as {@link Session#prepare} does. */
    Session.Query prepare(Parsed parsed, List<@Nullable Object> parameters, Schema schema, Context context);

    /**
     * Interrupts a query whose context has been stopped, for an engine that would not notice that by itself. Any thread
     * may call this.
     */
    default void interrupt() {}

    /** Releases the snapshot. Any thread may call this, but only while no query is running. */
    void close();
}
