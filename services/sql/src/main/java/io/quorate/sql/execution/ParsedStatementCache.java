package io.quorate.sql.execution;

import io.quorate.sql.engine.HeapBoundedLruCache;
import io.quorate.sql.engine.StatementContext;
import io.quorate.sql.engine.StatementMemory;
import io.quorate.sql.schema.DefinitionParser;
import io.quorate.sql.schema.SchemaDraft;
import io.quorate.sql.syntax.DataStatementParser;
import io.quorate.sql.syntax.ParsedStatement;
import io.quorate.sql.syntax.TokenCursor;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Parses statements, and caches the syntax trees of recently used short queries and changes. Thread-safe. */
public final class ParsedStatementCache {
    private static final int KEPT = 1024;
    private static final int KEPT_CHARS = 4096;

    private final HeapBoundedLruCache<String, Admitted> recent = new HeapBoundedLruCache<>(KEPT, 64);

    /** A statement that the parser has accepted. */
    public sealed interface Admitted {}

    /** A statement that reads or changes rows. */
    public record OnRows(ParsedStatement parsed) implements Admitted {}

    /** A statement that changes the schema. */
    public record Definition(Consumer<SchemaDraft> change) implements Admitted {}

    /** Returns a statement's syntax tree if it is in the cache. */
    public Optional<ParsedStatement> recall(String text) {
        return cached(text) instanceof OnRows known ? Optional.of(known.parsed()) : Optional.empty();
    }

    /** Parses a statement, or takes it from the cache. Its tokens must fit in the context's memory. */
    public Admitted admit(String text, StatementContext context) {
        Admitted admitted = cached(text);
        if (admitted != null) {
            return admitted;
        }
        TokenCursor in = new TokenCursor(
                text, count -> context.memory().requireRoom((double) count * StatementMemory.TOKEN_BYTES));
        if (DefinitionParser.atDefinition(in)) {
            return new Definition(DefinitionParser.parse(in));
        }
        admitted = new OnRows(DataStatementParser.parse(in));
        if (text.length() <= KEPT_CHARS) {
            synchronized (this) {
                recent.put(text, admitted, HeapBoundedLruCache.BYTES_PER_CHAR * text.length());
            }
        }
        return admitted;
    }

    private synchronized @Nullable Admitted cached(String text) {
        return recent.get(text);
    }
}
