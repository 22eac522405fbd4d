package io.quorate.sql.syntax;

import io.quorate.jdbc.protocol.SqlProtocolLimits;
import io.quorate.jdbc.protocol.SqlType;
import io.quorate.sql.syntax.SqlToken.Kind;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Parses expressions, by the precedence of standard SQL. */
final class ExpressionParser {
    private static final String[] COMPARISONS = {"=", "<>", "!=", "<", "<=", ">", ">="};
    private static final String[] INTERVAL_FIELDS = {"YEAR", "MONTH", "DAY", "HOUR", "MINUTE", "SECOND"};

    private final TokenCursor in;
    private final ParseFindings found;
    private final QueryParser queries;
    private final FunctionCallParser calls;

    ExpressionParser(TokenCursor in, ParseFindings found, QueryParser queries) {
        this.in = in;
        this.found = found;
        this.queries = queries;
        this.calls = new FunctionCallParser(in, found, this);
    }

    Expression expression() {
        return in.nested(() -> connected("OR", () -> connected("AND", this::negation)));
    }

    /** Parses an expression that has no comparison, AND, OR or NOT outside parentheses. */
    Expression operand() {
        Expression first = sum();
        if (!in.at("||")) {
            return first;
        }
        List<Expression> parts = new ArrayList<>(List.of(first));
        while (in.accept("||")) {
            parts.add(sum());
        }
        return new Expression.Call("||", parts);
    }

    /** The keys after ORDER BY. */
    List<SortKey> sortKeys() {
        return in.list(() -> {
            Expression key = expression();
            boolean descending = "DESC".equals(in.acceptAny("ASC", "DESC"));
            boolean nullsFirst =
                    in.accept("NULLS") ? in.expectAny("FIRST", "LAST").equals("FIRST") : !descending;
            return new SortKey(key, descending, nullsFirst);
        });
    }

    Expression parameter() {
        if (found.parameters == SqlProtocolLimits.PARAMETERS) {
            throw SqlError.limit("parameters", SqlProtocolLimits.PARAMETERS);
        }
        return new Expression.Parameter(found.parameters++);
    }

    private Expression connected(String connective, Supplier<Expression> term) {
        Expression first = term.get();
        if (!in.at(connective)) {
            return first;
        }
        List<Expression> parts = new ArrayList<>(List.of(first));
        while (in.accept(connective)) {
            if (connective.equals("AND")) {
                found.conjunct();
            }
            parts.add(term.get());
        }
        return new Expression.Connected(connective, parts);
    }

    private Expression negation() {
        if (in.accept("NOT")) {
            return new Expression.Prefixed("NOT", in.nested(this::negation));
        }
        Expression value = operand();
        for (Expression next = predicate(value); next != null; next = predicate(value)) {
            value = next;
        }
        return value;
    }

    private @Nullable Expression predicate(Expression left) {
        String comparison = in.acceptAny(COMPARISONS);
        if (comparison != null) {
            String quantifier = in.acceptAny("ANY", "SOME", "ALL");
            return new Expression.Comparison(
                    compared(left),
                    comparison.equals("!=") ? "<>" : comparison,
                    quantifier == null
                            ? compared(operand())
                            : new Expression.Quantified(quantifier.equals("ALL"), subquery()));
        }
        if (in.accept("IS")) {
            boolean negated = in.accept("NOT");
            return in.accept("DISTINCT", "FROM")
                    ? new Expression.Comparison(
                            compared(left), negated ? "IS NOT DISTINCT FROM" : "IS DISTINCT FROM", compared(operand()))
                    : new Expression.Is(compared(left), negated, in.expectAny("NULL", "TRUE", "FALSE", "UNKNOWN"));
        }
        boolean not = in.accept("NOT");
        if (in.accept("BETWEEN")) {
            Expression low = operand();
            in.expect("AND");
            found.conjunct();
            return new Expression.Between(left, not, low, operand());
        }
        if (in.accept("IN")) {
            Expression candidates = candidates();
            return compared(left) instanceof Expression.Row row
                            && row.values().size() > 1
                            && candidates instanceof Expression.Row rows
                    ? negated(not, new Expression.RowIn(row, rows.values()))
                    : new Expression.In(left, not, candidates);
        }
        String like = in.acceptAny("LIKE", "ILIKE");
        if (like != null) {
            Expression pattern = operand();
            Expression escape = in.accept("ESCAPE") ? operand() : new Expression.Text("\\");
            return negated(not, new Expression.Like(left, pattern, escape, like.equals("ILIKE")));
        }
        if (not) {
            throw in.expected("BETWEEN, IN or LIKE");
        }
        return null;
    }

    private static Expression negated(boolean not, Expression test) {
        return not ? new Expression.Row(List.of(new Expression.Prefixed("NOT", test))) : test;
    }

    private Expression compared(Expression value) {
        if (value instanceof Expression.Row row && row.values().size() > 1) {
            found.looseRows--;
        }
        return value;
    }

    private Expression candidates() {
        if (in.accept("(", ")")) {
            return new Expression.Row(List.of());
        }
        return parenthesized(() -> compared(expression()));
    }

    /**
     * Parses a subquery or a list of values in parentheses. Text that begins with {@code ((SELECT ..)} may be either,
     * so it is read as a value first, and continued as a query if a UNION or another clause follows.
     */
    private Expression parenthesized(Supplier<Expression> value) {
        in.expect("(");
        Expression inside;
        if (queries.atQuery()) {
            inside = new Expression.Subquery(queries.subquery());
        } else {
            List<Expression> values = in.list(value);
            inside = values.size() == 1 && values.get(0) instanceof Expression.Subquery first
                    ? new Expression.Subquery(queries.continuing(first.query()))
                    : new Expression.Row(values);
        }
        in.expect(")");
        return inside;
    }

    private QueryExpression subquery() {
        in.expect("(");
        QueryExpression query = queries.subquery();
        in.expect(")");
        return query;
    }

    private Expression sum() {
        return chain(() -> chain(this::signed, "*", "/", "%"), "+", "-");
    }

    private Expression chain(Supplier<Expression> term, String... operators) {
        Expression value = term.get();
        for (String operator = in.acceptAny(operators); operator != null; operator = in.acceptAny(operators)) {
            value = new Expression.Arithmetic(value, operator, term.get());
        }
        return value;
    }

    private Expression signed() {
        String sign = in.acceptAny("-", "+");
        if (sign != null) {
            return new Expression.Prefixed(sign, in.nested(this::signed));
        }

        Expression value = primary();
        while (in.accept("::")) {
            value = new Expression.Cast(value, DeclaredType.read(in));
        }
        return value;
    }

    private Expression primary() {
        Expression constant = constant();
        if (constant != null) {

            return constant;
        }
        if (in.accept("?")) {
            return parameter();
        }
        if (in.at("(")) {
            Expression inside = parenthesized(this::expression);
            if (inside instanceof Expression.Row row && row.values().size() > 1) {
                found.looseRows++;
            }
            return inside;
        }
        if (in.accept("EXISTS")) {
            return new Expression.Prefixed("EXISTS", new Expression.Subquery(subquery()));
        }
        if (in.accept("CASE")) {
            return cases();
        }
        Expression call = calls.call();
        return call != null ? call : column();
    }

    private @Nullable Expression constant() {
        SqlToken next = in.peek(0);
        if (next.kind() == Kind.NUMBER) {
            in.next();
            // A number with an exponent is a DOUBLE. As a decimal, 1E999999999 would need a billion digits to add to.
            return next.text().contains("E")
                    ? new Expression.Cast(new Expression.Text(next.text()), DeclaredType.of(SqlType.DOUBLE))
                    : new Expression.Word(next.text());
        }
        if (next.kind() == Kind.STRING) {
            return new Expression.Text(in.string());
        }
        if (next.kind() == Kind.BINARY) {
            if (next.text().length() % 2 != 0 || !next.text().chars().allMatch(HexFormat::isHexDigit)) {
                throw in.expected("pairs of hexadecimal digits");
            }
            return new Expression.Word(in.next().spelling());
        }
        String word = in.acceptAny("NULL", "TRUE", "FALSE");
        return word != null ? new Expression.Word(word) : in.accept("INTERVAL") ? interval() : temporal();
    }

    private @Nullable Expression temporal() {
        if (!in.at("DATE") && !in.at("TIME") && !in.at("TIMESTAMP")) {
            return null;
        }
        if (in.peek(1).kind() != Kind.STRING && !in.peek(2).is("TIME")) {
            return null;
        }
        if (in.peek(1).kind() != Kind.STRING
                && !in.peek(1).is("WITH")
                && !in.peek(1).is("WITHOUT")) {
            return null;
        }
        String type = in.next().text();
        boolean zoned = !in.accept("WITHOUT", "TIME", "ZONE") && in.accept("WITH", "TIME", "ZONE");
        if (zoned && type.equals("DATE")) {
            throw in.expected("a date without a time zone");
        }
        return new Expression.Temporal(SqlType.valueOf(zoned ? type + "_WITH_TIME_ZONE" : type), in.string());
    }

    private Expression interval() {
        String amount = in.peek(0).kind() == Kind.STRING ? in.string() : Long.toString(in.integer());
        String fields = in.expectAny(INTERVAL_FIELDS) + (in.accept("TO") ? " TO " + in.expectAny(INTERVAL_FIELDS) : "");
        return new Expression.Interval(amount, fields);
    }

    private Expression cases() {
        Expression subject = in.at("WHEN") ? null : expression();
        List<Expression> tests = new ArrayList<>();
        List<Expression> results = new ArrayList<>();
        do {
            in.expect("WHEN");
            tests.add(expression());
            in.expect("THEN");
            results.add(expression());
        } while (in.at("WHEN"));
        Expression otherwise = in.accept("ELSE") ? expression() : null;
        in.expect("END");
        return new Expression.Case(subject, tests, results, otherwise);
    }

    private Expression column() {
        if (!in.atName()) {
            throw in.expected("an expression");
        }
        String table = null;
        int offset = in.peek(0).offset();
        String name = in.name();
        while (in.accept(".")) {
            if (table != null) {
                TokenCursor.requireSchema(table);
            }
            table = name;
            offset = in.peek(0).offset();
            name = in.name();
        }
        if (in.at("(")) {
            throw FunctionCallParser.unlisted(name);
        }
        Expression.ColumnName column = new Expression.ColumnName(table, name, offset);
        found.columns.add(column);
        return column;
    }
}
