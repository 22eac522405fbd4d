package io.quorate.sql.portable;

import io.quorate.jdbc.protocol.SqlType;
import io.quorate.sql.engine.LikePattern;
import io.quorate.sql.syntax.Expression;
import io.quorate.sql.syntax.Query;
import io.quorate.sql.syntax.SqlError;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Translates the expressions that are true, false or unknown: comparisons, AND, OR, NOT, IS, BETWEEN, IN, EXISTS and
 * LIKE.
 */
final class Tests {
    /**
     * The most runs of % in a pattern. Two of the engines try every way to match, which takes the text's length to the
     * power of that number.
     */
    private static final int MAX_LIKE_RUNS = 3;

    private static final int MAX_PATTERN_CHARS = 1000;
    private static final int MAX_TERMS = 500;

    private final Compilation compilation;

    Tests(Compilation compilation) {
        this.compilation = compilation;
    }

    /** Returns null for an expression that is not a predicate. */
    @Nullable
    Term of(Expression expression, Frame frame) {
        if (expression instanceof Expression.Comparison test) {
            return comparison(test, frame);
        }
        if (expression instanceof Expression.Connected connected) {
            return connect(
                    connected.connective(), connected.terms(), false, term -> compilation.terms.condition(term, frame));
        }
        if (expression instanceof Expression.Prefixed not && not.operator().equals("NOT")) {
            return negated(true, compilation.terms.condition(not.value(), frame));
        }
        if (expression instanceof Expression.Prefixed exists
                && exists.operator().equals("EXISTS")) {
            Query query = ((Expression.Subquery) exists.value()).query();
            // H2 writes a subquery in FROM out again, and cannot parse what it makes of a bare EXISTS that is compared.
            return holds(compilation.queries.exists(query, frame));
        }
        if (expression instanceof Expression.Is test) {
            return negated(test.negated(), is(test, frame));
        }
        if (expression instanceof Expression.Between test) {
            Term value = term(test.value(), frame);
            Term above = compare(value, ">=", term(test.low(), frame));
            Term high = compilation.zeroDivisors.where(
                    () -> isNotTrue("NOT " + above.sql()), () -> term(test.high(), frame));
            return negated(
                    test.negated(),
                    Term.test(above.sql() + " AND " + compare(value, "<=", high).sql()));
        }
        if (expression instanceof Expression.In test) {
            return negated(test.negated(), in(test, frame));
        }
        if (expression instanceof Expression.RowIn test) {
            return connect(
                    "OR",
                    test.candidates(),
                    false,
                    row -> comparison(new Expression.Comparison(test.row(), "=", row), frame));
        }
        return expression instanceof Expression.Like like ? like(like, frame) : null;
    }

    Term filter(Expression expression, Frame frame) {
        if (expression instanceof Expression.Row row && row.values().size() == 1) {
            return filter(row.values().get(0), frame);
        }
        if (expression instanceof Expression.Connected all && all.connective().equals("AND")) {
            return connect("AND", all.terms(), true, term -> filter(term, frame));
        }
        if (expression instanceof Expression.Comparison test
                && test.operator().equals("=")
                && !isRow(test.left())
                && !(test.right() instanceof Expression.Quantified)) {
            return equal(() -> term(test.left(), frame), () -> term(test.right(), frame), frame);
        }
        int mark = compilation.zeroDivisors.mark();
        Term test = compilation.terms.condition(expression, frame);
        return conjunct(test, List.of(), compilation.zeroDivisors.mark() > mark, frame);
    }

    Term equal(Supplier<Term> left, Supplier<Term> right, Frame frame) {
        int mark = compilation.zeroDivisors.mark();
        List<Term> both = compilation.coercion.compared("A comparison", List.of(left.get(), right.get()));
        if (compilation.zeroDivisors.mark() > mark) {
            // The query that looks for this division by zero cannot filter by the equality that contains it, so the
            // cost bound must not rely on that equality either.
            return conjunct(written(both, "="), List.of(), true, frame);
        }
        frame.equalities.add(both);
        frame.equalities.add(List.of(both.get(1), both.get(0)));
        return conjunct(written(both, "="), both, false, frame);
    }

    /** A test that a condition is false or unknown. */
    static String isNotTrue(String condition) {
        return "CASE WHEN " + condition + " THEN 1 ELSE 0 END = 0";
    }

    Term compare(Term left, String operator, Term right) {
        return written(compilation.coercion.compared("A comparison", List.of(left, right)), operator);
    }

    private Term written(List<Term> both, String operator) {
        String one = unindexed(both.get(0), both.get(1));
        String other = unindexed(both.get(1), both.get(0));
        if (!operator.startsWith("IS")) {
            return Term.test(one + " " + operator + " " + other);
        }
        return negated(
                !operator.contains("NOT"),
                holds(Term.test(one + " = " + other + " OR (" + one + " IS NULL AND " + other + " IS NULL)")));
    }

    private Term comparison(Expression.Comparison test, Frame frame) {
        if (test.right() instanceof Expression.Quantified rows) {
            if (!test.operator().equals(rows.all() ? "<>" : "=")) {
                throw Refusal.of(
                        test.operator() + (rows.all() ? " ALL" : " ANY"), "compare with MIN or MAX, or use EXISTS");
            }
            return negated(rows.all(), among(term(test.left(), frame), rows.query(), frame));
        }
        if (!isRow(test.left())) {
            return compare(term(test.left(), frame), test.operator(), term(test.right(), frame));
        }
        List<Expression> left = ((Expression.Row) test.left()).values();
        if (!(test.right() instanceof Expression.Row right)
                || right.values().size() != left.size()
                || test.operator().startsWith("IS")) {
            throw Refusal.of("Comparing a row with anything but a row of as many values");
        }
        List<ZeroDivisors.Part> ones = parts(left, frame);
        List<ZeroDivisors.Part> others = parts(right.values(), frame);
        for (int i = 0; i < ones.size(); i++) {
            int pair = i;
            compilation.zeroDivisors.addWhere(
                    () -> Terms.noneHolds(IntStream.range(0, pair)
                            .mapToObj(earlier -> compare(
                                    ones.get(earlier).term(),
                                    "<>",
                                    others.get(earlier).term()))
                            .toList()),
                    Stream.concat(ones.get(i).conditions().stream(), others.get(i).conditions().stream())
                            .toList());
        }
        return rows(
                ones.stream().map(ZeroDivisors.Part::term).toList(),
                test.operator(),
                others.stream().map(ZeroDivisors.Part::term).toList());
    }

    private List<ZeroDivisors.Part> parts(List<Expression> values, Frame frame) {
        List<ZeroDivisors.Part> parts = new ArrayList<>();
        Terms.all(values, value -> {
            parts.add(compilation.zeroDivisors.apart(() -> term(value, frame)));
            return parts.get(parts.size() - 1).term();
        });
        return parts;
    }

    /** Compares two rows column by column. The first pair that differs decides. */
    private Term rows(List<Term> left, String operator, List<Term> right) {
        int last = left.size() - 1;
        Term rest = compare(left.get(last), operator, right.get(last));
        for (int i = last - 1; i >= 0; i--) {
            String same = compare(left.get(i), "=", right.get(i)).sql();
            rest = Term.test(
                    switch (operator) {
                        case "=" -> same + " AND " + rest.sql();
                        case "<>" -> "NOT " + same + " OR " + rest.sql();
                        default ->
                            compare(left.get(i), operator.substring(0, 1), right.get(i))
                                            .sql() + " OR " + same + " AND " + rest.sql();
                    });
        }
        return rest;
    }

    private Term is(Expression.Is test, Frame frame) {
        if (test.what().equals("NULL")) {
            return Term.test(term(test.value(), frame).sql() + " IS NULL");
        }
        Term value = compilation.terms.condition(test.value(), frame);
        return test.what().equals("UNKNOWN")
                ? Term.test(value.sql() + " IS NULL")
                : holds(negated(test.what().equals("FALSE"), value));
    }

    private Term in(Expression.In test, Frame frame) {
        Term value = term(test.value(), frame);
        if (test.candidates() instanceof Expression.Subquery rows) {
            return among(value, rows.query(), frame);
        }
        List<Term> all = compilation.terms.all(((Expression.Row) test.candidates()).values(), frame);
        if (all.isEmpty()) {
            return compilation.constants.given(false, -1);
        }
        if (!value.type().ignoresTrailingSpaces() && compilation.coercion.ignoresTrailingSpaces(all)) {
            // The value's trailing spaces count against some candidates, and not against others.
            requireFew("IN", all.size());
            return Term.test(Relation.join(
                    all.stream().map(candidate -> compare(value, "=", candidate).sql()), " OR "));
        }
        List<Term> alike = compilation.coercion.compared(
                "IN",
                Stream.concat(Stream.of(value), compilation.coercion.candidates(value, all).stream())
                        .toList());
        Type common = alike.stream().map(Term::type).reduce(Type.NULL, Type::or);
        Stream<String> candidates =
                alike.stream().skip(1).map(term -> term.widened(common).sql());
        return Term.test(alike.get(0).widened(common).sql() + " IN (" + Relation.join(candidates, ", ") + ")");
    }

    private Term among(Term value, Query query, Frame frame) {
        Relation rows = compilation.queries.subquery(query, frame, 1);
        Term first = rows.outputs().get(0).term();
        UnaryOperator<Term> compared = compilation.coercion.ignoresTrailingSpaces(List.of(value, first))
                ? Coercion::asChar
                : UnaryOperator.identity();
        Term sought = compilation
                .coercion
                .unified("IN", List.of(compared.apply(value), compared.apply(first)))
                .get(0);
        Type common = sought.type();
        if (!compared.apply(first).sql().equals(first.sql())) {
            // Each candidate may be copied, to take its spaces off.
            Bound.Figure copies = sizes -> rows.estimate().of(sizes).rows() * 2 * first.longest(sizes);
            frame.subqueries.add(new Frame.Inner(sizes -> new Bound(0, 0, copies.of(sizes)), false));
        }
        String candidates =
                rows.text().apply(List.of(term -> compilation.coercion.as(common, compared.apply(term), "IN")));
        return Term.test(sought.sql() + " IN (" + candidates + ")");
    }

    private Term like(Expression.Like like, Frame frame) {
        Term given = term(like.value(), frame);
        Term text = given.type().padded() ? given : compilation.coercion.like(Type.text(0), given, "LIKE");
        String pattern = Texts.known(compilation, term(like.pattern(), frame), "The pattern of LIKE");
        String escape = Texts.known(compilation, term(like.escape(), frame), "The escape of LIKE");
        if (pattern == null || escape == null) {
            return compilation.constants.typed(Type.BOOLEAN, null);
        }
        if (pattern.length() > MAX_PATTERN_CHARS) {
            throw SqlError.limit("the characters of a pattern", MAX_PATTERN_CHARS);
        }
        LikePattern parsed = new LikePattern(pattern, escape);
        if (parsed.runs() > MAX_LIKE_RUNS) {
            throw SqlError.limit("the % signs of a pattern", MAX_LIKE_RUNS);
        }
        boolean fixed = compilation.isCorrected() && text.type().name() == SqlType.CHAR;
        if (fixed
                && like.pattern() instanceof Expression.Text
                && !like.ignoresCase()
                && LikePattern.isPlain(pattern, escape)) {
            // As in H2, where the spaces that pad a CHAR then do not count.
            return compare(text, "=", compilation.constants.given(pattern, -1));
        }
        // A search for a prefix needs no padding, unless the prefix ends in a space. Padding would keep the column's
        // index from being used.
        Term value = fixed && !(LikePattern.isPrefix(pattern, escape) && !pattern.endsWith(" %"))
                ? Texts.padded(compilation, text)
                : text;
        String spelt = parsed.spelt('!');
        long searching = parsed.runs() - (parsed.endsInRun() ? 1 : 0);
        frame.searches.add(sizes -> Math.pow(value.longest(sizes), (double) searching) * spelt.length() / 2);
        if (like.ignoresCase()) {
            frame.searches.add(Texts.recasingCost(value, compilation.isCorrected()));
        }
        Term sought = compilation.constants.given(
                like.ignoresCase() ? Cases.map(spelt, false, compilation.isCorrected()) : spelt, -1);
        return Term.test((like.ignoresCase() ? Cases.sql(value.sql(), false, compilation.isCorrected()) : value.sql())
                + " LIKE " + sought.sql() + " ESCAPE '!'");
    }

    private static Term conjunct(Term test, List<Term> sides, boolean divides, Frame frame) {
        frame.conjuncts.add(new Frame.Conjunct(test.sql(), sides, divides));
        return test;
    }

    /**
     * Joins terms by AND or OR, and records for each division in them when it is reached.
     *
     * @param filters whether the whole selects rows, so that an unknown term decides an AND just as a false one
     *     does
     */
    private Term connect(String connective, List<Expression> terms, boolean filters, Function<Expression, Term> each) {
        requireFew(connective, terms.size());
        if (terms.isEmpty()) {
            return compilation.constants.given(false, -1);
        }
        String between = " " + connective + " ";
        List<ZeroDivisors.Part> parts = new ArrayList<>();
        Term whole = Term.test(Relation.join(
                terms.stream().map(term -> {
                    parts.add(compilation.zeroDivisors.apart(() -> each.apply(term)));
                    return parts.get(parts.size() - 1).term().sql();
                }),
                between));
        // A division counts as reached unless the result is decided by an earlier term, or by a later term that has no
        // division.
        List<String> before = parts.stream()
                .filter(part -> part.conditions().isEmpty())
                .map(part -> part.term().sql())
                .collect(Collectors.toCollection(ArrayList::new));
        for (ZeroDivisors.Part part : parts) {
            if (!part.conditions().isEmpty()) {
                String others = Relation.join(before.stream(), between);
                compilation.zeroDivisors.addWhere(
                        () -> filters || others.isEmpty()
                                ? others
                                : isNotTrue(connective.equals("OR") ? others : "NOT (" + others + ")"),
                        part.conditions());
                before.add(part.term().sql());
            }
        }
        return whole;
    }

    private static void requireFew(String connective, int terms) {
        if (terms > MAX_TERMS) {
            throw SqlError.limit("the terms of one " + connective, MAX_TERMS);
        }
    }

    private Term term(Expression expression, Frame frame) {
        return compilation.terms.of(expression, frame);
    }

    /**
     * Hides a column from its index if it is compared with a value of the same row. HSQLDB might otherwise look the
     * column up by that value, which it has not read yet.
     */
    private String unindexed(Term term, Term other) {
        String sql = term.sql();
        return term.isColumn()
                        && compilation.sameRow(sql.substring(0, sql.indexOf('.'))).stream()
                                .anyMatch(other::mentions)
                ? "COALESCE(" + sql + ", " + sql + ")"
                : sql;
    }

    private static Term holds(Term test) {
        return Term.test("CASE WHEN " + test.sql() + " THEN 1 ELSE 0 END = 1");
    }

    private static Term negated(boolean not, Term test) {
        return not ? Term.test("NOT " + test.sql()) : test;
    }

    private static boolean isRow(Expression expression) {
        return expression instanceof Expression.Row row && row.values().size() > 1;
    }
}
