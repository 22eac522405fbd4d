package io.quorate.sql.portable.store;

import io.quorate.sql.engine.HeapBoundedLruCache;
import io.quorate.sql.engine.PerSchemaCache;
import io.quorate.sql.engine.StatementContext;
import io.quorate.sql.engine.StatementSemantics;
import io.quorate.sql.portable.store.database.StoredTable;
import io.quorate.sql.portable.translate.StatementCompilation;
import io.quorate.sql.portable.translate.dialect.PortableType;
import io.quorate.sql.portable.translate.plan.QueryPlan;
import io.quorate.sql.portable.translate.plan.SqlWithValues;
import io.quorate.sql.portable.translate.plan.TypedArguments;
import io.quorate.sql.schema.DatabaseSchema;
import io.quorate.sql.syntax.DataStatement;
import io.quorate.sql.syntax.SqlError;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Caches the plans of recent statements. A cached plan is charged the steps that translating it took, so no outcome
 * depends on what this replica has cached. It is thread-safe.
 */
final class PlanCache {
    private static final int KEPT_CHARS = 16_384;

    /** A plan with the arguments of one run. They are null if the plan was made for this very run. */
    record PlanWithArguments(QueryPlan plan, @Nullable TypedArguments arguments) {
        SqlWithValues statement() {
            return plan.statement(arguments);
        }

        /** The key of the one row that a read can see, or null if it may see several. */
        StoredTable.@Nullable Key key(QueryPlan.Read read) {
            return read.isWhole() ? new StoredTable.Key(read.table(), read.start(arguments)) : null;
        }
    }

    /** Compares parse trees by identity. They are large, and the service reuses the tree of a text that it has seen. */
    private record Key(DataStatement statement, List<PortableType> types, long maxRows, StatementSemantics semantics) {
        @Override
        @SuppressWarnings("ReferenceEquality")
        public boolean equals(Object other) {
            return other instanceof Key key
                    && statement == key.statement
                    && maxRows == key.maxRows
                    && types.equals(key.types)
                    && semantics.equals(key.semantics);
        }

        @Override
        public int hashCode() {
            return 31 * System.identityHashCode(statement) + types.hashCode();
        }
    }

    private record Kept(QueryPlan plan, long steps) {}

    private final PerSchemaCache<Key, Kept> kept = new PerSchemaCache<>();

    /**
     * Returns the cached plan, or translates the statement.
     *
     * @param chars the length of the statement's text
     */
    PlanWithArguments get(
            DataStatement statement,
            int chars,
            List<@Nullable Object> parameters,
            long maxRows,
            DatabaseSchema schema,
            StatementContext context,
            Function<StatementCompilation, QueryPlan> translation) {
        TypedArguments arguments = TypedArguments.of(parameters);
        Key key = new Key(statement, arguments.types(), maxRows, context.semantics());
        Kept found = kept.get(schema, key);
        if (found != null && context.canAfford(found.steps())) {
            context.spend(found.steps());
            return new PlanWithArguments(found.plan(), arguments);
        }
        long before = context.spent();
        StatementCompilation compilation = new StatementCompilation(schema, parameters, context);
        QueryPlan plan = translation.apply(compilation);
        if (compilation.isReusable() && plan.chars() <= KEPT_CHARS) {
            // The key keeps the parse tree and the zone in memory, and the plan keeps the parameters that it was made
            // with.
            long bytes = HeapBoundedLruCache.BYTES_PER_CHAR * (chars + plan.chars())
                    + 3L * context.semantics().zone().size()
                    + parameters.stream()
                            .mapToLong(HeapBoundedLruCache::bytesOf)
                            .sum();
            kept.put(schema, key, new Kept(plan, context.spent() - before), bytes);
        }
        return new PlanWithArguments(plan, null);
    }

    /** Returns the cached plan without charging for it, or null if there is none. */
    @Nullable
    PlanWithArguments find(
            DataStatement statement,
            List<@Nullable Object> parameters,
            long maxRows,
            DatabaseSchema schema,
            StatementSemantics semantics) {
        try {
            TypedArguments arguments = TypedArguments.of(parameters);
            Kept found = kept.get(schema, new Key(statement, arguments.types(), maxRows, semantics));
            return found == null ? null : new PlanWithArguments(found.plan(), arguments);
        } catch (SqlError e) {
            return null;
        }
    }
}
