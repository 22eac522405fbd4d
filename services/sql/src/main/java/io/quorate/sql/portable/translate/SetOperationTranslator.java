package io.quorate.sql.portable.translate;

import io.quorate.jdbc.protocol.SqlType;
import io.quorate.sql.engine.StatementContext;
import io.quorate.sql.portable.translate.dialect.PortableType;
import io.quorate.sql.portable.translate.plan.CostBound;
import io.quorate.sql.portable.translate.plan.TranslatedQuery;
import io.quorate.sql.portable.translate.plan.TypedTerm;
import io.quorate.sql.syntax.DataStatementParser;
import io.quorate.sql.syntax.QueryBody;
import io.quorate.sql.syntax.QueryExpression;
import io.quorate.sql.syntax.SortKey;
import io.quorate.sql.syntax.SqlError;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** Translates UNION, EXCEPT and INTERSECT. */
final class SetOperationTranslator {
    private SetOperationTranslator() {}

    static TranslatedQuery of(
            StatementCompilation compilation, TranslatedQuery left, String operator, TranslatedQuery right) {
        return combined(compilation, left, operator, right, List.of());
    }

    /** The parts that a chain of UNION ALL puts together, however it is bracketed. */
    static List<QueryBody> branches(QueryBody chain) {
        List<QueryBody> branches = new ArrayList<>();
        Deque<QueryBody> open = new ArrayDeque<>(List.of(chain));
        while (!open.isEmpty()) {
            QueryBody next = open.pop();
            if (next instanceof QueryBody.Combination both && both.operator().equals("UNION ALL")) {
                open.push(both.right());
                open.push(both.left());
            } else if (next instanceof QueryExpression query && query.isOnlyBody()) {
                open.push(query.body());
            } else {
                branches.add(next);
            }
        }
        return branches;
    }

    /**
     * Translates a UNION ALL that keeps the order of each branch. It adds hidden columns to sort by: the number of the
     * branch, and then the sort keys of every branch. Each branch has NULL in the keys of the others.
     */
    static TranslatedQuery oneAfterAnother(StatementCompilation compilation, List<TranslatedQuery> branches) {
        TranslatedQuery first = branches.get(0);
        List<TranslatedQuery.Sorted> order = new ArrayList<>();
        order.add(new TranslatedQuery.Sorted(first.width(), new SortKey(DataStatementParser.DEFAULT, false, true)));
        for (TranslatedQuery branch : branches) {
            requireSameWidth(first, "UNION ALL", branch);
            branch.order()
                    .forEach(key ->
                            order.add(new TranslatedQuery.Sorted(first.width() + order.size(), key.direction())));
        }
        if (first.width() + order.size() > TranslatedQuery.MAX_COLUMNS) {
            throw SqlError.limit("the columns of a query", TranslatedQuery.MAX_COLUMNS);
        }
        List<TranslatedQuery> sides = new ArrayList<>();
        int before = 0;
        for (TranslatedQuery branch : branches) {
            int own = branch.order().size();
            sides.add(side(compilation, branch, sides.size(), before, order.size() - 1 - before - own));
            before += own;
        }
        return sides.stream()
                .reduce((left, right) -> combined(compilation, left, "UNION ALL", right, order))
                .orElseThrow();
    }

    private static TranslatedQuery side(
            StatementCompilation compilation, TranslatedQuery rows, int number, int nullsBefore, int nullsAfter) {
        String alias = compilation.alias();
        IntFunction<TypedTerm> column = place -> {
            TypedTerm term = rows.outputs().get(place).term();
            // A literal may still take its type from the other side.
            return term.isLoose() ? term : term.named(alias + "." + TranslatedQuery.name(place));
        };
        TranslatedQuery.Output none = new TranslatedQuery.Output("", compilation.constants.given(null, -1));
        List<TranslatedQuery.Output> outputs = new ArrayList<>();
        IntStream.range(0, rows.width())
                .forEach(i -> outputs.add(
                        new TranslatedQuery.Output(rows.outputs().get(i).label(), column.apply(i))));
        outputs.add(new TranslatedQuery.Output("", compilation.constants.given(number, -1)));
        outputs.addAll(Collections.nCopies(nullsBefore, none));
        rows.order().forEach(key -> outputs.add(new TranslatedQuery.Output("", column.apply(key.place()))));
        outputs.addAll(Collections.nCopies(nullsAfter, none));
        return new TranslatedQuery(
                outputs,
                conversions -> "SELECT "
                        + TranslatedQuery.list(IntStream.range(0, outputs.size())
                                .mapToObj(i ->
                                        conversions.get(i).apply(outputs.get(i).term()))
                                .toList())
                        + " FROM (" + rows.sql() + ") " + alias,
                sizes -> {
                    CostBound bound = rows.estimate().of(sizes);
                    return new CostBound(bound.rows(), bound.steps(), 2 * bound.bytes());
                },
                false,
                List.of(),
                List.of());
    }

    private static TranslatedQuery combined(
            StatementCompilation compilation,
            TranslatedQuery left,
            String operator,
            TranslatedQuery right,
            List<TranslatedQuery.Sorted> order) {
        requireSameWidth(left, operator, right);
        List<TranslatedQuery.Output> outputs = new ArrayList<>();
        for (TranslatedQuery.Output output : left.outputs()) {
            List<TypedTerm> both =
                    List.of(output.term(), right.outputs().get(outputs.size()).term());
            List<TypedTerm> alike = compilation.coercion.alternatives(operator, both, both.get(0));
            // EXCEPT and INTERSECT give only values of the left side, so a CHAR there can stay one.
            boolean staysChar = !operator.startsWith("UNION")
                    && alike.get(0).type().padded()
                    && output.term().type().name() == SqlType.CHAR;
            PortableType type = (staysChar ? output.term() : alike.get(0)).type();
            outputs.add(new TranslatedQuery.Output(
                    output.label(), TypedTerm.of("", type).noLongerThan(type.padded() ? alike : both)));
        }
        return new TranslatedQuery(
                outputs,
                conversions -> {
                    List<UnaryOperator<TypedTerm>> all = new ArrayList<>();
                    for (TranslatedQuery.Output output : outputs) {
                        PortableType type = output.term().type();
                        UnaryOperator<TypedTerm> then = conversions.get(all.size());
                        all.add(term -> TranslatedQuery.converted(
                                compilation.coercion.as(type, term, operator), then, !operator.equals("UNION ALL")));
                    }
                    return TranslatedQuery.checked("(" + left.text().apply(all) + ") " + operator + " ("
                            + right.text().apply(all) + ")");
                },
                sizes -> {
                    CostBound one = left.estimate().of(sizes);
                    CostBound other = right.estimate().of(sizes);
                    double rows = one.rows() + other.rows();
                    double padded = outputs.stream()
                            .map(TranslatedQuery.Output::term)
                            .mapToDouble(term -> term.type().padded() ? rows * term.longest(sizes) : 0)
                            .sum();
                    return new CostBound(
                            rows,
                            one.steps() + other.steps() + padded / StatementContext.BYTES_PER_STEP,
                            one.bytes() + other.bytes() + 2 * padded);
                },
                false,
                List.of(),
                order);
    }

    private static void requireSameWidth(TranslatedQuery left, String operator, TranslatedQuery right) {
        if (left.width() != right.width()) {
            throw new SqlError("21S02", "Both sides of " + operator + " must have as many columns.");
        }
    }
}
