package io.quorate.sql.syntax;

import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The query of a view.
 *
 * @param text its one spelling, from which the rest follows
 * @param tables the names that it reads from
 * @param starred whether it has a {@code *}, whose meaning would change with its tables
 */
public record ViewQuery(String text, Query query, Set<String> tables, boolean starred) {
    public static ViewQuery read(Tokens in) {
        int start = in.mark();
        Findings found = new Findings();
        Query query = new QueryParser(in, found).query();
        found.requireRowsCompared();
        if (found.parameters > 0 || !found.sequences.isEmpty() || query.forUpdate()) {
            throw SqlError.refused("A parameter, a sequence or FOR UPDATE in a view");
        }
        return new ViewQuery(Token.spellForDump(in.since(start)), query, found.tables.keySet(), found.starred);
    }

    /** This query with only the columns that it has now. */
    public ViewQuery fixedTo(List<String> columns) {
        String list = columns.stream().map(Token::quoted).collect(Collectors.joining(", "));
        return read(new Tokens("SELECT " + list + " FROM (" + text + ") V"));
    }
}
