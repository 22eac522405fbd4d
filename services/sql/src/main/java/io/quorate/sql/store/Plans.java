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

/** Remembers translations. One that is found costs the steps that making it did, so no outcome depends on what is here. Thread-safe. */
final class Plans {
    private static final int KEPT_CHARS = 16_384;

    /** A plan with the arguments of one run. */
    record Run(Plan plan, @Nullable Arguments arguments) {
        Bind statement() {
            return plan.statement(arguments);
        }

        /** The one row of a table that it reads, or null if it may read any. */
        Stored.@Nullable Key key(Plan.Read read) {
            return read.isWhole() ? new Stored.Key(read.table(), read.start(arguments)) : null;
        }
    }

    /** Trees are large, and the service hands the same one over for the same text, so it stands for itself. */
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

    /** The characters are those of the statement's text. */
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
            // The key keeps the statement's tree alive, as it does the zone, and the plan the parameters that it was
            // made with.
            long bytes = RecentCache.BYTES_PER_CHAR * (chars + plan.chars())
                    + 3L * context.semantics().zone().size()
                    + parameters.stream().mapToLong(RecentCache::bytesOf).sum();
            kept.put(schema, key, new Kept(plan, context.spent() - before), bytes);
        }
        return new Run(plan, null);
    }

    /** Gives null unless the translation is at hand. */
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
