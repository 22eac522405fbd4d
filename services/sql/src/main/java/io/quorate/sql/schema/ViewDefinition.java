package io.quorate.sql.schema;

import io.quorate.sql.syntax.DataStatementParser;
import io.quorate.sql.syntax.ParsedStatement;
import io.quorate.sql.syntax.SqlToken;
import io.quorate.sql.syntax.TokenCursor;
import io.quorate.sql.syntax.ViewQuery;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The definition of a view. Views are not created in the engine: a view's query is substituted into each statement that
 * names it.
 */
public record ViewDefinition(
        String name,
        List<String> columns,
        ViewQuery query,
        @Nullable String comment) {
    /** Returns the parsed statement {@code SELECT * FROM} this view. */
    public ParsedStatement selectAll() {
        return DataStatementParser.parse(new TokenCursor("SELECT * FROM " + SqlToken.quoted(name)));
    }
}
