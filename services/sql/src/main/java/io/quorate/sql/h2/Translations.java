package io.quorate.sql.h2;

import io.quorate.sql.engine.RecentCache;
import io.quorate.sql.engine.SchemaCache;
import io.quorate.sql.engine.Semantics;
import io.quorate.sql.schema.Schema;
import io.quorate.sql.schema.Scope;
import io.quorate.sql.syntax.Parsed;
import io.quorate.sql.syntax.Query;
import io.quorate.sql.syntax.Statement;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Translates statements into H2's SQL, and caches the recent translations. A cached one is charged exactly like a new
 * one, so no outcome depends on what this replica has cached. It is thread-safe.
 */
final class Translations {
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
    record Translation(
            String sql, long preparingSteps, long preparingBytes, int weight, int operations, BitSet zoned) {}

    /**
     * Compares parse trees by identity, which is enough because the service reuses the tree of a text that it has seen.
     */
    private record Key(Parsed parsed, List<Shape> shapes, boolean limited, boolean corrected, boolean utc) {
        @Override
        @SuppressWarnings("ReferenceEquality")
        public boolean equals(Object other) {
            return other instanceof Key key
                    && parsed.statement() == key.parsed.statement()
                    && shapes.equals(key.shapes)
                    && limited == key.limited
                    && corrected == key.corrected
                    && utc == key.utc;
        }

        @Override
        public int hashCode() {
            return 31 * System.identityHashCode(parsed.statement()) + shapes.hashCode();
        }
    }

    private final SchemaCache<Key, Translation> kept = new SchemaCache<>();

    /**
     * Translates a statement for parameters of these shapes.
     *
     * @param known the parameters' values, or none if the translation must do for any
     * @param limited whether only the first rows of a query are wanted
     */
    Translation get(
            Parsed parsed,
            List<@Nullable Object> known,
            List<Shape> parameters,
            boolean limited,
            Schema schema,
            Semantics semantics) {
        Key key = new Key(
                parsed,
                parameters,
                limited,
                semantics.corrected(),
                semantics.zone().isUtc());
        Translation found = kept.get(schema, key);
        if (found != null) {
            return found;
        }
        StatementShapes shapes = new StatementShapes(parameters, semantics);
        shapes.statement(parsed.statement(), schema);
        Translator translator = new Translator(schema, known, shapes, false, semantics.corrected());
        String sql = parsed.statement() instanceof Statement.Change change
                ? ChangeTranslator.write(change, schema, translator)
                : translator.queries().ordered((Query) parsed.statement(), new Scope(schema), limited);
        Translation made = new Translation(
                sql,
                translator.preparingSteps(),
                translator.preparingBytes(),
                translator.weight(),
                translator.operations(),
                shapes.guards.zonedParameters());
        if (!translator.dependsOnValues() && parsed.chars() <= KEPT_CHARS) {
            // The key keeps the statement's tree alive.
            long bytes =
                    RecentCache.BYTES_PER_CHAR * parsed.chars() + 2L * sql.length() + SHAPE_BYTES * parameters.size();
            kept.put(schema, key, made, bytes);
        }
        return made;
    }
}
