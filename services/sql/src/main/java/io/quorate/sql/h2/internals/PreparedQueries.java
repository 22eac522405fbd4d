package io.quorate.sql.h2.internals;

import java.lang.reflect.Field;
import java.sql.PreparedStatement;
import java.util.Objects;
import org.h2.command.CommandContainer;
import org.h2.command.query.Query;
import org.h2.command.query.Select;
import org.h2.index.IndexCursor;
import org.h2.jdbc.JdbcPreparedStatement;
import org.h2.table.TableFilter;
import org.jspecify.annotations.Nullable;

/** Reaches the query tree behind one of H2's prepared statements. */
public final class PreparedQueries {
    public static final Field TREE = H2Reflection.field(CommandContainer.class, "prepared");

    private static final Field COMMAND = H2Reflection.field(JdbcPreparedStatement.class, "command");
    private static final Field SEARCH = H2Reflection.field(TableFilter.class, "cursor");
    private static final Field PLACE = H2Reflection.field(IndexCursor.class, "cursor");

    private static final Field LAST_RESULT = H2Reflection.field(Query.class, "lastResult");
    private static final Field LAST_PARAMETERS = H2Reflection.field(Query.class, "lastParameters");

    private PreparedQueries() {}

    /**
     * Makes a query without subqueries keep nothing from its last run.
     *
     * <p>H2 would return the last result again if the tables seemed unchanged, as they always do on a snapshot. And a
     * search that stopped early would keep its old version of the table in the heap, however the rows changed
     * afterwards.
     */
    public static void forgetRun(PreparedStatement statement) {
        Select select = of(statement);
        if (select != null) {
            select.disableCache();
            H2Reflection.set(LAST_RESULT, select, null);
            H2Reflection.set(LAST_PARAMETERS, select, null);
            select.getTopTableFilter().visit(table -> {
                table.set(null);
                H2Reflection.set(PLACE, Objects.requireNonNull(H2Reflection.get(SEARCH, table)), null);
            });
        }
    }

    /** Gives null for a statement that is no plain SELECT. */
    public static @Nullable Select of(PreparedStatement statement) {
        return H2Reflection.get(TREE, Objects.requireNonNull(H2Reflection.get(COMMAND, statement)))
                        instanceof Select select
                ? select
                : null;
    }
}
