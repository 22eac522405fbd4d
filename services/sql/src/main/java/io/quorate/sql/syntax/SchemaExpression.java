package io.quorate.sql.syntax;

import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * An expression that is stored in the schema: a default, a check constraint or a generated column.
 *
 * @param text its canonical text, from which the other components follow, and by which it is compared
 * @param columns the columns that it names
 * @param sequences the sequences that it takes values from
 * @param varies whether it uses the time, randomness or a sequence
 */
public record SchemaExpression(
        String text, Expression value, Set<String> columns, Set<String> sequences, boolean varies) {
    /** Reads any expression. */
    public static SchemaExpression read(TokenCursor in) {
        return read(in, ExpressionParser::expression);
    }

    /**
     * Reads an expression without comparisons or NOT, so that a NOT NULL after a default is not taken as part of it.
     */
    public static SchemaExpression readOperand(TokenCursor in) {
        return read(in, ExpressionParser::operand);
    }

    private static SchemaExpression read(TokenCursor in, Function<ExpressionParser, Expression> rule) {
        int start = in.mark();
        ParseFindings found = new ParseFindings();
        Expression value = rule.apply(new QueryParser(in, found).expressions());
        found.requireRowsCompared();
        if (found.parameters > 0 || found.queries > 0) {
            throw SqlError.refused("A parameter or subquery in a default, a check or a generated column");
        }
        if (found.columns.stream().anyMatch(column -> column.table() != null)) {
            throw SqlError.refused("A qualified column in a default, a check or a generated column");
        }
        Set<String> columns = new TreeSet<>();
        found.columns.forEach(column -> columns.add(column.name()));
        return new SchemaExpression(
                SqlToken.spellForDump(in.since(start)), value, columns, found.sequences, found.varies);
    }

    /** This formula after a column has changed its name. */
    public SchemaExpression renaming(String from, String to) {
        TokenCursor in = new TokenCursor(text);
        ParseFindings found = new ParseFindings();
        new QueryParser(in, found).expressions().expression();
        Set<Integer> offsets = found.columns.stream()
                .filter(column -> column.name().equals(from))
                .map(Expression.ColumnName::offset)
                .collect(Collectors.toSet());
        List<SqlToken> renamed = in.since(0).stream()
                .map(token -> offsets.contains(token.offset()) ? new SqlToken(SqlToken.Kind.QUOTED, to, 0) : token)
                .toList();
        return read(new TokenCursor(SqlToken.spell(renamed)));
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof SchemaExpression formula && text.equals(formula.text);
    }

    @Override
    public int hashCode() {
        return text.hashCode();
    }
}
