package io.quorate.sql.portable;

import io.quorate.jdbc.protocol.SqlType;
import io.quorate.sql.engine.Context;
import io.quorate.sql.syntax.Body;
import io.quorate.sql.syntax.Query;
import io.quorate.sql.syntax.SortKey;
import io.quorate.sql.syntax.SqlError;
import io.quorate.sql.syntax.StatementParser;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** Translates UNION, EXCEPT and INTERSECT. */
final class Combinations {
    private Combinations() {}

    static Relation of(Compilation compilation, Relation left, String operator, Relation right) {
        return combined(compilation, left, operator, right, List.of());
    }

    /** The parts that a chain of UNION ALL puts together, however it is bracketed. */
    static List<Body> branches(Body chain) {
        List<Body> branches = new ArrayList<>();
        Deque<Body> open = new ArrayDeque<>(List.of(chain));
        while (!open.isEmpty()) {
            Body next = open.pop();
            if (next instanceof Body.Combination both && both.operator().equals("UNION ALL")) {
                open.push(both.right());
                open.push(both.left());
            } else if (next instanceof Query query && query.isOnlyBody()) {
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
    static Relation oneAfterAnother(Compilation compilation, List<Relation> branches) {
        Relation first = branches.get(0);
        List<Relation.Sorted> order = new ArrayList<>();
        order.add(new Relation.Sorted(first.width(), new SortKey(StatementParser.DEFAULT, false, true)));
        for (Relation branch : branches) {
            requireSameWidth(first, "UNION ALL", branch);
            branch.order()
                    .forEach(key -> order.add(new Relation.Sorted(first.width() + order.size(), key.direction())));
        }
        if (first.width() + order.size() > Relation.MAX_COLUMNS) {
            throw SqlError.limit("the columns of a query", Relation.MAX_COLUMNS);
        }
        List<Relation> sides = new ArrayList<>();
        int before = 0;
        for (Relation branch : branches) {
            int own = branch.order().size();
            sides.add(side(compilation, branch, sides.size(), before, order.size() - 1 - before - own));
            before += own;
        }
        return sides.stream()
                .reduce((left, right) -> combined(compilation, left, "UNION ALL", right, order))
                .orElseThrow();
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
            List<Term> alike = compilation.coercion.alternatives(operator, both, both.get(0));
            // EXCEPT and INTERSECT give only values of the left side, so a CHAR there can stay one.
            boolean staysChar = !operator.startsWith("UNION")
                    && alike.get(0).type().padded()
                    && output.term().type().name() == SqlType.CHAR;
            Type type = (staysChar ? output.term() : alike.get(0)).type();
            outputs.add(new Relation.Output(output.label(), Term.of("", type).within(type.padded() ? alike : both)));
        }
        return new Relation(
                outputs,
                conversions -> {
                    List<UnaryOperator<Term>> all = new ArrayList<>();
                    for (Relation.Output output : outputs) {
                        Type type = output.term().type();
                        UnaryOperator<Term> then = conversions.get(all.size());
                        all.add(term -> Relation.converted(
                                compilation.coercion.as(type, term, operator), then, !operator.equals("UNION ALL")));
                    }
                    return Relation.checked("(" + left.text().apply(all) + ") " + operator + " ("
                            + right.text().apply(all) + ")");
                },
                sizes -> {
                    Bound one = left.estimate().of(sizes);
                    Bound other = right.estimate().of(sizes);
                    double rows = one.rows() + other.rows();
                    double padded = outputs.stream()
                            .map(Relation.Output::term)
                            .mapToDouble(term -> term.type().padded() ? rows * term.longest(sizes) : 0)
                            .sum();
                    return new Bound(
                            rows,
                            one.steps() + other.steps() + padded / Context.BYTES_PER_STEP,
                            one.bytes() + other.bytes() + 2 * padded);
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
