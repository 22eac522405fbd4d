package io.quorate.sql.h2.translate;

import io.quorate.sql.engine.HeapBoundedLruCache;
import io.quorate.sql.engine.PerSchemaCache;
import io.quorate.sql.engine.StatementSemantics;
import io.quorate.sql.schema.DatabaseSchema;
import io.quorate.sql.schema.TableNameScope;
import io.quorate.sql.syntax.DataStatement;
import io.quorate.sql.syntax.ParsedStatement;
import io.quorate.sql.syntax.QueryExpression;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Translates statements into H2's SQL, and caches the recent translations. A cached one is charged exactly like a new
 * one, so no outcome depends on what this replica has cached. It is thread-safe.
 */
public final class H2TranslationCache {
    /**
     * Longer statements are not cached. The service parses them anew each time, so their trees would never be looked up
     * again.
     */
    private static final int KEPT_CHARS = 4096;

    private static final long SHAPE_BYTES = 64;

    /**
     * A statement in H2's SQL, with what it costs.
     *
     * @param zoned the parameters that meet a TIMESTAMP WITH TIME ZONE
     */
    public record Translation(
            String sql, long preparingSteps, long preparingBytes, int stepsPerRow, int operations, BitSet zoned) {}

    /**
     * Compares parse trees by identity, which is enough because the service reuses the tree of a text that it has seen.
     */
    private record Key(
            ParsedStatement parsed, List<ValueShape> shapes, boolean limited, boolean currentRules, boolean utc) {
        @Override
        @SuppressWarnings("ReferenceEquality")
        public boolean equals(Object other) {
            return other instanceof Key key
                    && parsed.statement() == key.parsed.statement()
                    && shapes.equals(key.shapes)
                    && limited == key.limited
                    && currentRules == key.currentRules
                    && utc == key.utc;
        }

        @Override
        public int hashCode() {
            return 31 * System.identityHashCode(parsed.statement()) + shapes.hashCode();
        }
    }

    private final PerSchemaCache<Key, Translation> kept = new PerSchemaCache<>();

    /**
     * Translates a statement for parameters of these shapes.
     *
     * @param known the parameters' values, or none if the translation must do for any
     * @param limited whether only the first rows of a query are wanted
     */
    public Translation get(
            ParsedStatement parsed,
            List<@Nullable Object> known,
            List<ValueShape> parameters,
            boolean limited,
            DatabaseSchema schema,
            StatementSemantics semantics) {
        Key key = new Key(
                parsed,
                parameters,
                limited,
                semantics.currentRules(),
                semantics.zone().isUtc());
        Translation found = kept.get(schema, key);
        if (found != null) {
            return found;
        }
        StatementShapes shapes = new StatementShapes(parameters, semantics);
        shapes.statement(parsed.statement(), schema);
        H2ExpressionTranslator translator =
                new H2ExpressionTranslator(schema, known, shapes, false, semantics.currentRules());
        String sql = parsed.statement() instanceof DataStatement.Change change
                ? H2ChangeTranslator.write(change, schema, translator)
                : translator
                        .queries()
                        .ordered((QueryExpression) parsed.statement(), new TableNameScope(schema), limited);
        Translation made = new Translation(
                sql,
                translator.preparingSteps(),
                translator.preparingBytes(),
                translator.stepsPerRow(),
                translator.operations(),
                shapes.guards.zonedParameters());
        if (!translator.dependsOnValues() && parsed.chars() <= KEPT_CHARS) {
            // The key keeps the statement's tree alive.
            long bytes = HeapBoundedLruCache.BYTES_PER_CHAR * parsed.chars()
                    + 2L * sql.length()
                    + SHAPE_BYTES * parameters.size();
            kept.put(schema, key, made, bytes);
        }
        return made;
    }
}
