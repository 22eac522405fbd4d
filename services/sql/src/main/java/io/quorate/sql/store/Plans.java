package io.quorate.sql.store;

import io.quorate.sql.engine.Context;
import io.quorate.sql.engine.RecentCache;
import io.quorate.sql.engine.SchemaCache;
import io.quorate.sql.engine.Semantics;
import io.quorate.sql.portable.Arguments;
import io.quorate.sql.portable.Bind;
import io.quorate.sql.portable.Compilation;
import io.quorate.sql.portable.Plan;
import io.quorate.sql.portable.Type;
import io.quorate.sql.schema.Schema;
import io.quorate.sql.syntax.SqlError;
import io.quorate.sql.syntax.Statement;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Caches the plans of recent statements. A cached plan is charged the steps that translating it took, so no outcome
 * depends on what this replica has cached. It is thread-safe.
 */
final class Plans {
    private static final int KEPT_CHARS = 16_384;

    /** A plan with the arguments of one run. They are null if the plan was made for this very run. */
    record Run(Plan plan, @Nullable Arguments arguments) {
        Bind statement() {
            return plan.statement(arguments);
        }

        /** The key of the one row that a read can see, or null if it may see several. */
        Stored.@Nullable Key key(Plan.Read read) {
            return read.isWhole() ? new Stored.Key(read.table(), read.start(arguments)) : null;
        }
    }

    /** Compares parse trees by identity. They are large, and the service reuses the tree of a text that it has seen. */
    private record Key(Statement statement, List<Type> types, long maxRows, Semantics semantics) {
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

    private record Kept(Plan plan, long steps) {}

    private final SchemaCache<Key, Kept> kept = new SchemaCache<>();

    /**
     * Returns the cached plan, or translates the statement.
     *
     * @param chars the length of the statement's text
     */
    Run get(
            Statement statement,
            int chars,
            List<@Nullable Object> parameters,
            long maxRows,
            Schema schema,
            Context context,
            Function<Compilation, Plan> translation) {
        Arguments arguments = Arguments.of(parameters);
        Key key = new Key(statement, arguments.types(), maxRows, context.semantics());
        Kept found = kept.get(schema, key);
        if (found != null && context.canAfford(found.steps())) {
            context.spend(found.steps());
            return new Run(found.plan(), arguments);
        }
        long before = context.spent();
        Compilation compilation = new Compilation(schema, parameters, context);
        Plan plan = translation.apply(compilation);
        if (compilation.isReusable() && plan.chars() <= KEPT_CHARS) {
            // The key keeps the parse tree and the zone in memory, and the plan keeps the parameters that it was made
            // with.
            long bytes = RecentCache.BYTES_PER_CHAR * (chars + plan.chars())
                    + 3L * context.semantics().zone().size()
                    + parameters.stream().mapToLong(RecentCache::bytesOf).sum();
            kept.put(schema, key, new Kept(plan, context.spent() - before), bytes);
        }
        return new Run(plan, null);
    }

    /** Returns the cached plan without charging for it, or null if there is none. */
    @Nullable
    Run find(Statement statement, List<@Nullable Object> parameters, long maxRows, Schema schema, Semantics semantics) {
        try {
            Arguments arguments = Arguments.of(parameters);
            Kept found = kept.get(schema, new Key(statement, arguments.types(), maxRows, semantics));
            return found == null ? null : new Run(found.plan(), arguments);
        } catch (SqlError e) {
            return null;
        }
    }
}
