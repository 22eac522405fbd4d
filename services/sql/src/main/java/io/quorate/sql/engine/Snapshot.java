package io.quorate.sql.engine;

import io.quorate.sql.schema.Schema;
import io.quorate.sql.syntax.Parsed;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The committed rows of one moment. One thread at a time may query it, while another uses the engine. */
public interface Snapshot {
    /** Checks and plans a query, as {@link Session#prepare} does. */
    Session.Query prepare(Parsed parsed, List<@Nullable Object> parameters, Schema schema, Context context);

    /** Stops a query whose context is stopped, where the engine would not notice that by itself. For any thread. */
    default void interrupt() {}

    /** For any thread, while no query runs. */
    void close();
}
