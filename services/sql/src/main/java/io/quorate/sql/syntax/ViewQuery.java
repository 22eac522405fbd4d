package io.quorate.sql.syntax;

import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The query of a view, as the schema stores it.
 *
 * @param text its canonical text, from which the other components follow
 * @param tables the tables and views that it reads from
 * @param starred whether it has a {@code *}, whose meaning would change if its tables gained columns
 */
public record ViewQuery(String text, QueryExpression query, Set<String> tables, boolean starred) {
    public static ViewQuery read(TokenCursor in) {
        int start = in.mark();
        ParseFindings found = new ParseFindings();
        QueryExpression query = new QueryParser(in, found).query();
        found.requireRowsCompared();
        if (found.parameters > 0 || !found.sequences.isEmpty() || query.forUpdate()) {
            throw SqlError.refused("A parameter, a sequence or FOR UPDATE in a view");
        }
        return new ViewQuery(SqlToken.spellForDump(in.since(start)), query, found.tables.keySet(), found.starred);
    }

    /**
     * Returns a query that selects exactly these columns from this one, so that columns added to its tables later do
     * not appear.
     */
    public ViewQuery fixedTo(List<String> columns) {
        String list = columns.stream().map(SqlToken::quoted).collect(Collectors.joining(", "));
        return read(new TokenCursor("SELECT " + list + " FROM (" + text + ") V"));
    }
}
