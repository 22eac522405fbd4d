package io.quorate.sql.h2.translate;

import io.quorate.sql.syntax.Expression;
import io.quorate.sql.syntax.SortKey;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Writes the expressions that H2 can be given just as they were parsed. H2 has the same operator precedence as the
 * service's parser, so no parentheses are added.
 */
final class PlainExpressionWriter {
    private final Function<Expression, String> part;

    private final boolean rowsAreOrdered;

    PlainExpressionWriter(Function<Expression, String> part, boolean rowsAreOrdered) {
        this.rowsAreOrdered = rowsAreOrdered;
        this.part = part;
    }

    /** Returns null for an expression that must be rewritten, which is left to {@link H2ExpressionTranslator}. */
    @Nullable
    String write(Expression expression) {
        if (expression instanceof Expression.Row row) {
            return "(" + join(row.values(), ", ") + ")";
        }
        if (expression instanceof Expression.Temporal literal) {
            return literal.type().sqlName() + " " + of(new Expression.Text(literal.text()));
        }
        if (expression instanceof Expression.Interval literal) {
            return "INTERVAL " + of(new Expression.Text(literal.amount())) + " " + literal.fields();
        }
        if (expression instanceof Expression.Prefixed prefixed) {
            return prefixed.operator() + " " + of(prefixed.value());
        }
        if (expression instanceof Expression.Arithmetic sum) {
            return of(sum.left()) + " " + sum.operator() + " " + of(sum.right());
        }
        if (expression instanceof Expression.Case choice) {
            return cases(choice);
        }
        if (expression instanceof Expression.Extract extract) {
            return "EXTRACT(" + extract.field() + " FROM " + of(extract.value()) + ")";
        }
        if (expression instanceof Expression.Trim trim) {
            return "TRIM(" + trim.side() + clause("", trim.characters()) + " FROM " + of(trim.value()) + ")";
        }
        return expression instanceof Expression.Aggregate aggregate ? aggregate(aggregate) : predicate(expression);
    }

    private @Nullable String predicate(Expression expression) {
        if (expression instanceof Expression.Comparison test) {
            return of(test.left()) + " " + test.operator() + " " + of(test.right());
        }
        if (expression instanceof Expression.Connected connected) {
            return join(connected.terms(), " " + connected.connective() + " ");
        }
        if (expression instanceof Expression.Is test) {
            return of(test.value()) + (test.negated() ? " IS NOT " : " IS ") + test.what();
        }
        if (expression instanceof Expression.Between test) {
            return of(test.value()) + (test.negated() ? " NOT BETWEEN " : " BETWEEN ") + of(test.low()) + " AND "
                    + of(test.high());
        }
        return expression instanceof Expression.In test
                ? of(test.value()) + (test.negated() ? " NOT IN " : " IN ") + of(test.candidates())
                : null;
    }

    private String cases(Expression.Case choice) {
        StringBuilder sql = new StringBuilder("CASE").append(clause("", choice.subject()));
        for (int i = 0; i < choice.tests().size(); i++) {
            sql.append(clause(" WHEN", choice.tests().get(i)))
                    .append(clause(" THEN", choice.results().get(i)));
        }
        return sql.append(clause(" ELSE", choice.otherwise())).append(" END").toString();
    }

    private String aggregate(Expression.Aggregate call) {
        // The parser adds a LISTAGG's own values as its last sort key. That key is left out if the rows already have an
        // order, which it would undo.
        List<SortKey> order =
                rowsAreOrdered && !call.distinct() && !call.order().isEmpty()
                        ? call.order().subList(0, call.order().size() - 1)
                        : call.order();
        boolean star = call.function().equals("COUNT") && call.arguments().isEmpty();
        String sql = call.function() + (call.distinct() ? "(DISTINCT " : "(")
                + (star ? "*" : join(call.arguments(), ", ")) + ")"
                + (order.isEmpty() ? "" : " WITHIN GROUP (ORDER BY " + keys(order) + ")")
                + (call.filter() == null ? "" : " FILTER (WHERE " + of(call.filter()) + ")");
        Expression.Window window = call.window();
        return window == null
                ? sql
                : sql + " OVER ("
                        + (window.partition().isEmpty() ? "" : "PARTITION BY " + join(window.partition(), ", "))
                        + (window.order().isEmpty() ? "" : " ORDER BY " + keys(window.order())) + " " + window.frame()
                        + ")";
    }

    private String keys(List<SortKey> keys) {
        return keys.stream().map(key -> of(key.value()) + key.direction()).collect(Collectors.joining(", "));
    }

    private String clause(String keyword, @Nullable Expression expression) {
        return expression == null ? "" : keyword + " " + of(expression);
    }

    private String join(List<Expression> expressions, String separator) {
        List<String> parts = new ArrayList<>(expressions.size());
        for (Expression expression : expressions) {
            parts.add(of(expression));
        }
        return String.join(separator, parts);
    }

    private String of(Expression expression) {
        return part.apply(expression);
    }
}
