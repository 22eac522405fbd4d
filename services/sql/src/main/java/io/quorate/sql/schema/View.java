package io.quorate.sql.schema;

import io.quorate.sql.syntax.Parsed;
import io.quorate.sql.syntax.StatementParser;
import io.quorate.sql.syntax.Token;
import io.quorate.sql.syntax.Tokens;
import io.quorate.sql.syntax.ViewQuery;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A view. No engine knows of it: its query takes its place in each statement. */
public record View(
        String name,
        List<String> columns,
        ViewQuery query,
        @Nullable String comment) {
    /** The query for all of it. */
    public Parsed selectAll() {
        return StatementParser.parse(new Tokens("SELECT * FROM " + Token.quoted(name)));
    }
}
