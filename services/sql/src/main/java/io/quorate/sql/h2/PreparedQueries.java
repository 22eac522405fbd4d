package io.quorate.sql.h2;

import java.lang.reflect.Field;
import java.sql.PreparedStatement;
import java.util.Objects;
import org.h2.command.CommandContainer;
import org.h2.command.query.Query;
import org.h2.jdbc.JdbcPreparedStatement;
import org.jspecify.annotations.Nullable;

/** Reaches the query behind one of H2's prepared statements. */
public final class PreparedQueries {
    private static final Field COMMAND = Internals.field(JdbcPreparedStatement.class, "command");
    static final Field TREE = Internals.field(CommandContainer.class, "prepared");

    private PreparedQueries() {}

    /**
     * H2 would go through the whole query to see whether its last result still holds, and could not tell on a snapshot. This
     * must come before each run, since H2 forgets it whenever it prepares the query again.
     */
    public static void ignoreLastResult(PreparedStatement statement) {
        Query query = of(statement);
        if (query != null) {
            query.disableCache();
        }
    }

    /** Gives null for a statement that is no query. */
    static @Nullable Query of(PreparedStatement statement) {
        return Internals.get(TREE, Objects.requireNonNull(Internals.get(COMMAND, statement))) instanceof Query query
                ? query
                : null;
    }
}
