package io.quorate.sql.portable.store;

import io.quorate.jdbc.protocol.ResultColumn;
import io.quorate.sql.engine.StatementContext;
import io.quorate.sql.portable.translate.dialect.PortableConversions;
import io.quorate.sql.portable.translate.dialect.PortableType;
import io.quorate.sql.portable.translate.plan.QueryPlan;
import io.quorate.sql.schema.DatabaseSchema;
import io.quorate.sql.syntax.ParsedStatement;
import io.quorate.sql.syntax.QueryExpression;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The parts of running a client's query that transactions and snapshots share: finding its plan, and converting its
 * rows for the client.
 */
final class ClientQueries {
    private ClientQueries() {}

    static PlanCache.PlanWithArguments plan(
            PlanCache plans,
            ParsedStatement parsed,
            List<@Nullable Object> parameters,
            long maxRows,
            DatabaseSchema schema,
            StatementContext context) {
        QueryExpression query = (QueryExpression) parsed.statement();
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
            QueryPlan plan,
            Function<List<ResultColumn>, Consumer<@Nullable Object[]>> result,
            StatementContext context) {
        List<PortableType> types = plan.types().subList(0, plan.columns().size());
        Consumer<@Nullable Object[]> rows = result.apply(plan.columns());
        return held -> rows.accept(shown(types, TransactionReader.read(types, held), context));
    }

    /** Pads the CHAR values of a row in place, and returns the row. */
    static @Nullable Object[] shown(List<PortableType> types, @Nullable Object[] row, StatementContext context) {
        for (int i = 0; context.usesCurrentRules() && i < row.length; i++) {
            row[i] = PortableConversions.padded(types.get(i), row[i]);
        }
        return row;
    }
}
