package io.quorate.sql.portable;

import io.quorate.sql.syntax.SortKey;
import io.quorate.sql.syntax.SqlError;
import io.quorate.sql.syntax.StatementParser;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Translates UNION, EXCEPT and INTERSECT. */
final class Combinations {
    private Combinations() {}

    static Relation of(Compilation compilation, Relation left, String operator, Relation right) {
        return combined(compilation, left, operator, right, List.of());
    }

    /**
     * A UNION ALL that keeps the order of each side. Its hidden columns are the number of the side, then what the left is sorted
     * by, and then what the right is. Each side has NULL in the other's.
     */
    static Relation oneAfterAnother(Compilation compilation, Relation left, Relation right) {
        requireSameWidth(left, "UNION ALL", right);
        List<Relation.Sorted> order = new ArrayList<>();
        order.add(new Relation.Sorted(left.width(), new SortKey(StatementParser.DEFAULT, false, true)));
        Stream.concat(left.order().stream(), right.order().stream())
                .forEach(key -> order.add(new Relation.Sorted(left.width() + order.size(), key.direction())));
        return combined(
                compilation,
                side(compilation, left, 0, 0, right.order().size()),
                "UNION ALL",
                side(compilation, right, 1, left.order().size(), 0),
                order);
    }

    private static Relation side(Compilation compilation, Relation rows, int number, int nullsBefore, int nullsAfter) {
        String alias = compilation.alias();
        IntFunction<Term> column = place -> {
            Term term = rows.outputs().get(place).term();
            // A literal may still take its type from the other side.
            return term.isLoose() ? term : term.named(alias + "." + Relation.name(place));
        };
        Relation.Output none = new Relation.Output("", compilation.constants.given(null, -1));
        List<Relation.Output> outputs = new ArrayList<>();
        IntStream.range(0, rows.width())
                .forEach(i ->
                        outputs.add(new Relation.Output(rows.outputs().get(i).label(), column.apply(i))));
        outputs.add(new Relation.Output("", compilation.constants.given(number, -1)));
        outputs.addAll(Collections.nCopies(nullsBefore, none));
        rows.order().forEach(key -> outputs.add(new Relation.Output("", column.apply(key.place()))));
        outputs.addAll(Collections.nCopies(nullsAfter, none));
        return new Relation(
                outputs,
                conversions -> "SELECT "
                        + Relation.list(IntStream.range(0, outputs.size())
                                .mapToObj(i ->
                                        conversions.get(i).apply(outputs.get(i).term()))
                                .toList())
                        + " FROM (" + rows.sql() + ") " + alias,
                sizes -> {
                    Bound bound = rows.estimate().of(sizes);
                    return new Bound(bound.rows(), bound.steps(), 2 * bound.bytes());
                },
                false,
                List.of(),
                List.of());
    }

    private static Relation combined(
            Compilation compilation, Relation left, String operator, Relation right, List<Relation.Sorted> order) {
        requireSameWidth(left, operator, right);
        List<Relation.Output> outputs = new ArrayList<>();
        for (Relation.Output output : left.outputs()) {
            List<Term> both =
                    List.of(output.term(), right.outputs().get(outputs.size()).term());
            outputs.add(new Relation.Output(
                    output.label(),
                    Term.of(
                                    "",
                                    compilation
                                            .coercion
                                            .unified(operator, both)
                                            .get(0)
                                            .type())
                            .within(both)));
        }
        return new Relation(
                outputs,
                conversions -> {
                    List<UnaryOperator<Term>> all = new ArrayList<>();
                    for (Relation.Output output : outputs) {
                        Type type = output.term().type();
                        UnaryOperator<Term> then = conversions.get(all.size());
                        all.add(term -> Relation.converted(
                                compilation.coercion.like(type, term, operator).widened(type),
                                then,
                                !operator.equals("UNION ALL")));
                    }
                    return Relation.checked("(" + left.text().apply(all) + ") " + operator + " ("
                            + right.text().apply(all) + ")");
                },
                sizes -> {
                    Bound one = left.estimate().of(sizes);
                    Bound other = right.estimate().of(sizes);
                    return new Bound(
                            one.rows() + other.rows(), one.steps() + other.steps(), one.bytes() + other.bytes());
                },
                false,
                List.of(),
                order);
    }

    private static void requireSameWidth(Relation left, String operator, Relation right) {
        if (left.width() != right.width()) {
            throw new SqlError("21S02", "Both sides of " + operator + " must have as many columns.");
        }
    }
}
