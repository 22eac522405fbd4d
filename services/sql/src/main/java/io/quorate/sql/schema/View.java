package io.quorate.sql.schema;

import io.quorate.sql.syntax.Parsed;
import io.quorate.sql.syntax.StatementParser;
import io.quorate.sql.syntax.Token;
import io.quorate.sql.syntax.Tokens;
import io.quorate.sql.syntax.ViewQuery;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The definition of a view. Views are not created in the engine: a view's query is substituted into each statement that
 * names it.
 */
public record View(
        String name,
        List<String> columns,
        ViewQuery query,
        @Nullable String comment) {
    /** Returns the parsed statement {@code SELECT * FROM} this view. */
    public Parsed selectAll() {
        return StatementParser.parse(new Tokens("SELECT * FROM " + Token.quoted(name)));
    }
}
