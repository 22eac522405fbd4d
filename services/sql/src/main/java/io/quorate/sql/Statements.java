package io.quorate.sql;

import io.quorate.sql.engine.Context;
import io.quorate.sql.engine.RecentCache;
import io.quorate.sql.engine.WorkingMemory;
import io.quorate.sql.schema.DefinitionParser;
import io.quorate.sql.schema.Draft;
import io.quorate.sql.syntax.Parsed;
import io.quorate.sql.syntax.StatementParser;
import io.quorate.sql.syntax.Tokens;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Parses statements, and caches the syntax trees of recently used short queries and changes. Thread-safe. */
final class Statements {
    private static final int KEPT = 1024;
    private static final int KEPT_CHARS = 4096;

    private final RecentCache<String, Admitted> recent = new RecentCache<>(KEPT, 64);

    /** A statement that the parser has accepted. */
    sealed interface Admitted {}

    /** A statement that reads or changes rows. */
    record OnRows(Parsed parsed) implements Admitted {}

    /** A statement that changes the schema. */
    record Definition(Consumer<Draft> change) implements Admitted {}

    /** Returns a statement's syntax tree if it is in the cache. */
    Optional<Parsed> recall(String text) {
        return cached(text) instanceof OnRows known ? Optional.of(known.parsed()) : Optional.empty();
    }

    /** Parses a statement, or takes it from the cache. Its tokens must fit in the context's memory. */
    Admitted admit(String text, Context context) {
        Admitted admitted = cached(text);
        if (admitted != null) {
            return admitted;
        }
        Tokens in = new Tokens(text, count -> context.memory().requireRoom((double) count * WorkingMemory.TOKEN_BYTES));
        if (DefinitionParser.atDefinition(in)) {
            return new Definition(DefinitionParser.parse(in));
        }
        admitted = new OnRows(StatementParser.parse(in));
        if (text.length() <= KEPT_CHARS) {
            synchronized (this) {
                recent.put(text, admitted, RecentCache.BYTES_PER_CHAR * text.length());
            }
        }
        return admitted;
    }

    private synchronized @Nullable Admitted cached(String text) {
        return recent.get(text);
    }
}
