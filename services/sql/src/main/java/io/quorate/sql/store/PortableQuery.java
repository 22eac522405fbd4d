package io.quorate.sql.store;

import io.quorate.jdbc.protocol.Column;
import io.quorate.sql.engine.Context;
import io.quorate.sql.portable.Conversions;
import io.quorate.sql.portable.Plan;
import io.quorate.sql.portable.Type;
import io.quorate.sql.schema.Schema;
import io.quorate.sql.syntax.Parsed;
import io.quorate.sql.syntax.Query;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The parts of running a client's query that transactions and snapshots share: finding its plan, and converting its
 * rows for the client.
 */
final class PortableQuery {
    private PortableQuery() {}

    static Plans.Run plan(
            Plans plans,
            Parsed parsed,
            List<@Nullable Object> parameters,
            long maxRows,
            Schema schema,
            Context context) {
        Query query = (Query) parsed.statement();
        return plans.get(
                query,
                parsed.chars(),
                parameters,
                maxRows,
                schema,
                context,
                compilation -> compilation.query(query, maxRows));
    }

    /** Turns the rows that the database holds into those that the client gets. */
    static Consumer<@Nullable Object[]> rows(
            Plan plan, Function<List<Column>, Consumer<@Nullable Object[]>> result, Context context) {
        List<Type> types = plan.types().subList(0, plan.columns().size());
        Consumer<@Nullable Object[]> rows = result.apply(plan.columns());
        return held -> rows.accept(shown(types, Reader.read(types, held), context));
    }

    /** Pads the CHAR values of a row in place, and returns the row. */
    static @Nullable Object[] shown(List<Type> types, @Nullable Object[] row, Context context) {
        for (int i = 0; context.isCorrected() && i < row.length; i++) {
            row[i] = Conversions.padded(types.get(i), row[i]);
        }
        return row;
    }
}
