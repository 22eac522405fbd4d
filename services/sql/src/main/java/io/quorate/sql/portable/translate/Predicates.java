package io.quorate.sql.portable.translate;

import io.quorate.jdbc.protocol.SqlType;
import io.quorate.sql.engine.LikePattern;
import io.quorate.sql.portable.translate.dialect.DialectErrors;
import io.quorate.sql.portable.translate.dialect.LetterCaseMapping;
import io.quorate.sql.portable.translate.dialect.PortableType;
import io.quorate.sql.portable.translate.plan.CostBound;
import io.quorate.sql.portable.translate.plan.TranslatedQuery;
import io.quorate.sql.portable.translate.plan.TypedTerm;
import io.quorate.sql.syntax.Expression;
import io.quorate.sql.syntax.QueryExpression;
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
final class Predicates {
    /**
     * The most runs of % in a pattern. Two of the engines try every way to match, which takes the text's length to the
     * power of that number.
     */
    private static final int MAX_LIKE_RUNS = 3;

    private static final int MAX_PATTERN_CHARS = 1000;
    private static final int MAX_TERMS = 500;

    private final StatementCompilation compilation;

    Predicates(StatementCompilation compilation) {
        this.compilation = compilation;
    }

    /** Returns null for an expression that is not a predicate. */
    @Nullable
    TypedTerm of(Expression expression, ColumnScope columnScope) {
        if (expression instanceof Expression.Comparison test) {
            return comparison(test, columnScope);
        }
        if (expression instanceof Expression.Connected connected) {
            return connect(
                    connected.connective(),
                    connected.terms(),
                    false,
                    term -> compilation.terms.condition(term, columnScope));
        }
        if (expression instanceof Expression.Prefixed not && not.operator().equals("NOT")) {
            return negated(true, compilation.terms.condition(not.value(), columnScope));
        }
        if (expression instanceof Expression.Prefixed exists
                && exists.operator().equals("EXISTS")) {
            QueryExpression query = ((Expression.Subquery) exists.value()).query();
            // H2 writes a subquery in FROM out again, and cannot parse what it makes of a bare EXISTS that is compared.
            return holds(compilation.queries.exists(query, columnScope));
        }
        if (expression instanceof Expression.Is test) {
            return negated(test.negated(), is(test, columnScope));
        }
        if (expression instanceof Expression.Between test) {
            TypedTerm value = term(test.value(), columnScope);
            TypedTerm above = compare(value, ">=", term(test.low(), columnScope));
            TypedTerm high = compilation.zeroDivisors.where(
                    () -> isNotTrue("NOT " + above.sql()), () -> term(test.high(), columnScope));
            return negated(
                    test.negated(),
                    TypedTerm.test(
                            above.sql() + " AND " + compare(value, "<=", high).sql()));
        }
        if (expression instanceof Expression.In test) {
            return negated(test.negated(), in(test, columnScope));
        }
        if (expression instanceof Expression.RowIn test) {
            return connect(
                    "OR",
                    test.candidates(),
                    false,
                    row -> comparison(new Expression.Comparison(test.row(), "=", row), columnScope));
        }
        return expression instanceof Expression.Like like ? like(like, columnScope) : null;
    }

    TypedTerm filter(Expression expression, ColumnScope columnScope) {
        if (expression instanceof Expression.Row row && row.values().size() == 1) {
            return filter(row.values().get(0), columnScope);
        }
        if (expression instanceof Expression.Connected all && all.connective().equals("AND")) {
            return connect("AND", all.terms(), true, term -> filter(term, columnScope));
        }
        if (expression instanceof Expression.Comparison test
                && test.operator().equals("=")
                && !isRow(test.left())
                && !(test.right() instanceof Expression.Quantified)) {
            return equal(() -> term(test.left(), columnScope), () -> term(test.right(), columnScope), columnScope);
        }
        int mark = compilation.zeroDivisors.mark();
        TypedTerm test = compilation.terms.condition(expression, columnScope);
        return conjunct(test, List.of(), compilation.zeroDivisors.mark() > mark, columnScope);
    }

    TypedTerm equal(Supplier<TypedTerm> left, Supplier<TypedTerm> right, ColumnScope columnScope) {
        int mark = compilation.zeroDivisors.mark();
        List<TypedTerm> both = compilation.coercion.compared("A comparison", List.of(left.get(), right.get()));
        if (compilation.zeroDivisors.mark() > mark) {
            // The query that looks for this division by zero cannot filter by the equality that contains it, so the
            // cost bound must not rely on that equality either.
            return conjunct(written(both, "="), List.of(), true, columnScope);
        }
        columnScope.equalities.add(both);
        columnScope.equalities.add(List.of(both.get(1), both.get(0)));
        return conjunct(written(both, "="), both, false, columnScope);
    }

    /** A test that a condition is false or unknown. */
    static String isNotTrue(String condition) {
        return "CASE WHEN " + condition + " THEN 1 ELSE 0 END = 0";
    }

    TypedTerm compare(TypedTerm left, String operator, TypedTerm right) {
        return written(compilation.coercion.compared("A comparison", List.of(left, right)), operator);
    }

    private TypedTerm written(List<TypedTerm> both, String operator) {
        String one = unindexed(both.get(0), both.get(1));
        String other = unindexed(both.get(1), both.get(0));
        if (!operator.startsWith("IS")) {
            return TypedTerm.test(one + " " + operator + " " + other);
        }
        return negated(
                !operator.contains("NOT"),
                holds(TypedTerm.test(one + " = " + other + " OR (" + one + " IS NULL AND " + other + " IS NULL)")));
    }

    private TypedTerm comparison(Expression.Comparison test, ColumnScope columnScope) {
        if (test.right() instanceof Expression.Quantified rows) {
            if (!test.operator().equals(rows.all() ? "<>" : "=")) {
                throw DialectErrors.unsupported(
                        test.operator() + (rows.all() ? " ALL" : " ANY"), "compare with MIN or MAX, or use EXISTS");
            }
            return negated(rows.all(), among(term(test.left(), columnScope), rows.query(), columnScope));
        }
        if (!isRow(test.left())) {
            return compare(term(test.left(), columnScope), test.operator(), term(test.right(), columnScope));
        }
        List<Expression> left = ((Expression.Row) test.left()).values();
        if (!(test.right() instanceof Expression.Row right)
                || right.values().size() != left.size()
                || test.operator().startsWith("IS")) {
            throw DialectErrors.unsupported("Comparing a row with anything but a row of as many values");
        }
        List<ZeroDivisorConditions.Part> ones = parts(left, columnScope);
        List<ZeroDivisorConditions.Part> others = parts(right.values(), columnScope);
        for (int i = 0; i < ones.size(); i++) {
            int pair = i;
            compilation.zeroDivisors.addWhere(
                    () -> PortableExpressionTranslator.noneHolds(IntStream.range(0, pair)
                            .mapToObj(earlier -> compare(
                                    ones.get(earlier).term(),
                                    "<>",
                                    others.get(earlier).term()))
                            .toList()),
                    Stream.concat(ones.get(i).conditions().stream(), others.get(i).conditions().stream())
                            .toList());
        }
        return rows(
                ones.stream().map(ZeroDivisorConditions.Part::term).toList(),
                test.operator(),
                others.stream().map(ZeroDivisorConditions.Part::term).toList());
    }

    private List<ZeroDivisorConditions.Part> parts(List<Expression> values, ColumnScope columnScope) {
        List<ZeroDivisorConditions.Part> parts = new ArrayList<>();
        PortableExpressionTranslator.all(values, value -> {
            parts.add(compilation.zeroDivisors.apart(() -> term(value, columnScope)));
            return parts.get(parts.size() - 1).term();
        });
        return parts;
    }

    /** Compares two rows column by column. The first pair that differs decides. */
    private TypedTerm rows(List<TypedTerm> left, String operator, List<TypedTerm> right) {
        int last = left.size() - 1;
        TypedTerm rest = compare(left.get(last), operator, right.get(last));
        for (int i = last - 1; i >= 0; i--) {
            String same = compare(left.get(i), "=", right.get(i)).sql();
            rest = TypedTerm.test(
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

    private TypedTerm is(Expression.Is test, ColumnScope columnScope) {
        if (test.what().equals("NULL")) {
            return TypedTerm.test(term(test.value(), columnScope).sql() + " IS NULL");
        }
        TypedTerm value = compilation.terms.condition(test.value(), columnScope);
        return test.what().equals("UNKNOWN")
                ? TypedTerm.test(value.sql() + " IS NULL")
                : holds(negated(test.what().equals("FALSE"), value));
    }

    private TypedTerm in(Expression.In test, ColumnScope columnScope) {
        TypedTerm value = term(test.value(), columnScope);
        if (test.candidates() instanceof Expression.Subquery rows) {
            return among(value, rows.query(), columnScope);
        }
        List<TypedTerm> all = compilation.terms.all(((Expression.Row) test.candidates()).values(), columnScope);
        if (all.isEmpty()) {
            return compilation.constants.given(false, -1);
        }
        if (!value.type().ignoresTrailingSpaces() && compilation.coercion.ignoresTrailingSpaces(all)) {
            // The value's trailing spaces count against some candidates, and not against others.
            requireFew("IN", all.size());
            return TypedTerm.test(TranslatedQuery.join(
                    all.stream().map(candidate -> compare(value, "=", candidate).sql()), " OR "));
        }
        List<TypedTerm> alike = compilation.coercion.compared(
                "IN",
                Stream.concat(Stream.of(value), compilation.coercion.candidates(value, all).stream())
                        .toList());
        PortableType common = alike.stream().map(TypedTerm::type).reduce(PortableType.NULL, PortableType::commonWith);
        Stream<String> candidates =
                alike.stream().skip(1).map(term -> term.widened(common).sql());
        return TypedTerm.test(
                alike.get(0).widened(common).sql() + " IN (" + TranslatedQuery.join(candidates, ", ") + ")");
    }

    private TypedTerm among(TypedTerm value, QueryExpression query, ColumnScope columnScope) {
        TranslatedQuery rows = compilation.queries.subquery(query, columnScope, 1);
        TypedTerm first = rows.outputs().get(0).term();
        UnaryOperator<TypedTerm> compared = compilation.coercion.ignoresTrailingSpaces(List.of(value, first))
                ? TypeCoercion::asChar
                : UnaryOperator.identity();
        TypedTerm sought = compilation
                .coercion
                .unified("IN", List.of(compared.apply(value), compared.apply(first)))
                .get(0);
        PortableType common = sought.type();
        if (!compared.apply(first).sql().equals(first.sql())) {
            // Each candidate may be copied, to take its spaces off.
            CostBound.Figure copies = sizes -> rows.estimate().of(sizes).rows() * 2 * first.longest(sizes);
            columnScope.subqueries.add(new ColumnScope.Inner(sizes -> new CostBound(0, 0, copies.of(sizes)), false));
        }
        String candidates =
                rows.text().apply(List.of(term -> compilation.coercion.as(common, compared.apply(term), "IN")));
        return TypedTerm.test(sought.sql() + " IN (" + candidates + ")");
    }

    private TypedTerm like(Expression.Like like, ColumnScope columnScope) {
        TypedTerm given = term(like.value(), columnScope);
        TypedTerm text =
                given.type().padded() ? given : compilation.coercion.toFamilyOf(PortableType.text(0), given, "LIKE");
        String pattern =
                TextFunctionTranslator.known(compilation, term(like.pattern(), columnScope), "The pattern of LIKE");
        String escape =
                TextFunctionTranslator.known(compilation, term(like.escape(), columnScope), "The escape of LIKE");
        if (pattern == null || escape == null) {
            return compilation.constants.typed(PortableType.BOOLEAN, null);
        }
        if (pattern.length() > MAX_PATTERN_CHARS) {
            throw SqlError.limit("the characters of a pattern", MAX_PATTERN_CHARS);
        }
        LikePattern parsed = new LikePattern(pattern, escape);
        if (parsed.runs() > MAX_LIKE_RUNS) {
            throw SqlError.limit("the % signs of a pattern", MAX_LIKE_RUNS);
        }
        boolean fixed = compilation.usesCurrentRules() && text.type().name() == SqlType.CHAR;
        if (fixed
                && like.pattern() instanceof Expression.Text
                && !like.ignoresCase()
                && LikePattern.isPlain(pattern, escape)) {
            // As in H2, where the spaces that pad a CHAR then do not count.
            return compare(text, "=", compilation.constants.given(pattern, -1));
        }
        // A search for a prefix needs no padding, unless the prefix ends in a space. Padding would keep the column's
        // index from being used.
        TypedTerm value = fixed && !(LikePattern.isPrefix(pattern, escape) && !pattern.endsWith(" %"))
                ? TextFunctionTranslator.padded(compilation, text)
                : text;
        String spelt = parsed.spelt('!');
        long searching = parsed.runs() - (parsed.endsInRun() ? 1 : 0);
        columnScope.searches.add(sizes -> Math.pow(value.longest(sizes), (double) searching) * spelt.length() / 2);
        if (like.ignoresCase()) {
            columnScope.searches.add(TextFunctionTranslator.recasingCost(value, compilation.usesCurrentRules()));
        }
        TypedTerm sought = compilation.constants.given(
                like.ignoresCase() ? LetterCaseMapping.map(spelt, false, compilation.usesCurrentRules()) : spelt, -1);
        return TypedTerm.test((like.ignoresCase()
                        ? LetterCaseMapping.sql(value.sql(), false, compilation.usesCurrentRules())
                        : value.sql())
                + " LIKE " + sought.sql() + " ESCAPE '!'");
    }

    private static TypedTerm conjunct(TypedTerm test, List<TypedTerm> sides, boolean divides, ColumnScope columnScope) {
        columnScope.conjuncts.add(new ColumnScope.Conjunct(test.sql(), sides, divides));
        return test;
    }

    /**
     * Joins terms by AND or OR, and records for each division in them when it is reached.
     *
     * @param filters whether the whole selects rows, so that an unknown term decides an AND just as a false one
     *     does
     */
    private TypedTerm connect(
            String connective, List<Expression> terms, boolean filters, Function<Expression, TypedTerm> each) {
        requireFew(connective, terms.size());
        if (terms.isEmpty()) {
            return compilation.constants.given(false, -1);
        }
        String between = " " + connective + " ";
        List<ZeroDivisorConditions.Part> parts = new ArrayList<>();
        TypedTerm whole = TypedTerm.test(TranslatedQuery.join(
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
        for (ZeroDivisorConditions.Part part : parts) {
            if (!part.conditions().isEmpty()) {
                String others = TranslatedQuery.join(before.stream(), between);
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

    private TypedTerm term(Expression expression, ColumnScope columnScope) {
        return compilation.terms.of(expression, columnScope);
    }

    /**
     * Hides a column from its index if it is compared with a value of the same row. HSQLDB might otherwise look the
     * column up by that value, which it has not read yet.
     */
    private String unindexed(TypedTerm term, TypedTerm other) {
        String sql = term.sql();
        return term.isColumn()
                        && compilation.sameRow(sql.substring(0, sql.indexOf('.'))).stream()
                                .anyMatch(other::mentions)
                ? "COALESCE(" + sql + ", " + sql + ")"
                : sql;
    }

    private static TypedTerm holds(TypedTerm test) {
        return TypedTerm.test("CASE WHEN " + test.sql() + " THEN 1 ELSE 0 END = 1");
    }

    private static TypedTerm negated(boolean not, TypedTerm test) {
        return not ? TypedTerm.test("NOT " + test.sql()) : test;
    }

    private static boolean isRow(Expression expression) {
        return expression instanceof Expression.Row row && row.values().size() > 1;
    }
}
