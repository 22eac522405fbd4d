package io.quorate.sql.h2.translate;

import io.quorate.sql.h2.translate.ValueShape.Kind;
import io.quorate.sql.syntax.Expression;
import io.quorate.sql.syntax.SqlError;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Records which expressions of a statement must be wrapped in a call or a cast, called a guard, when the statement is
 * written for H2.
 *
 * <p>H2 converts implicitly wherever values of different kinds meet. It parses a text as a number without any bound on
 * the work, and it turns a text into a time, or a float into a decimal, by the rules of the JDK that it runs on. A
 * guard makes such a conversion bounded and the same on every replica. Other guards charge for long values, or keep H2
 * from an index search that would give wrong rows.
 */
final class ConversionGuards {
    /** The text that is written before and after an expression. */
    enum Guard {
        NUMERAL(call("numeral"), ")"),
        MOMENT(call("moment"), ")"),
        DIGITS(call("digits"), ")"),
        /** A DECFLOAT's exponent has no bound, so the guarded value must be consumed at once and never passed on. */
        DECFLOAT("CAST(" + call("digits"), ") AS DECFLOAT(17))"),
        DOUBLE("CAST(", " AS DOUBLE PRECISION)"),
        REAL("CAST(", " AS REAL)"),
        /** Changes no value, but keeps H2 from searching an index for it. Unlike COALESCE, it takes a value of unknown type. */
        UNINDEXED("NULLIF(", ", NULL)"),
        /** Declares a type. Unlike a cast, it neither rounds nor pads. */
        DECIMAL(
                "COALESCE(",
                ", CAST(NULL AS NUMERIC(" + 2 * DecimalDivisions.DECLARED_DIGITS + ", "
                        + DecimalDivisions.DECLARED_DIGITS + ")))"),
        PLACES(call("places"), ")"),
        READ(call("read"), ")"),
        READ_BYTES(call("bytes"), ")"),
        COPIED(call("copied"), ")");

        private final String before;
        private final String after;

        Guard(String before, String after) {
            this.before = before;
            this.after = after;
        }

        private static String call(String method) {
            return H2ExpressionTranslator.builtin(method) + "(";
        }
    }

    /**
     * A value's shape, with the expressions that produce it: usually one, but one for each side of a UNION.
     *
     * @param implied whether it also comes from a {@code *} or USING, where there is no expression to wrap
     */
    record ShapedTerm(ValueShape shape, List<Expression> sites, boolean implied) {
        static ShapedTerm implied(ValueShape shape) {
            return new ShapedTerm(shape, List.of(), true);
        }

        Kind kind() {
            return shape.kind();
        }

        /** The digits that the value is taken to have as a number. */
        int digits() {
            return kind() == Kind.TEXT ? 100 : shape.size();
        }

        private boolean isColumn() {
            return sites.size() == 1 && sites.get(0) instanceof Expression.ColumnName;
        }
    }

    final DecimalDivisions quotients;

    private final boolean currentRules;

    private final IdentityHashMap<Expression, Set<Guard>> guards = new IdentityHashMap<>();
    private final Set<Expression> comparingEach = Collections.newSetFromMap(new IdentityHashMap<>());
    private final Set<Expression> insideSubqueries = Collections.newSetFromMap(new IdentityHashMap<>());
    private final BitSet zoned = new BitSet();

    ConversionGuards(boolean currentRules) {
        this.currentRules = currentRules;
        this.quotients = new DecimalDivisions(this, currentRules);
    }

    /** Wraps the SQL of an expression in the guards that were recorded for it. */
    String around(Expression expression, String sql) {
        String guarded = sql;
        for (Guard guard : guards.getOrDefault(expression, Set.of())) {
            guarded = guard.before + guarded + guard.after;
        }
        return guarded;
    }

    boolean has(Expression expression) {
        return guards.containsKey(expression);
    }

    /**
     * The parameters that are compared with or assigned to a TIMESTAMP WITH TIME ZONE. H2 itself infers that in only a
     * few places.
     */
    BitSet zonedParameters() {
        return zoned;
    }

    void add(ShapedTerm term, Guard guard) {
        if (term.implied()) {
            throw new SqlError(
                    "42804",
                    "A column that * or USING stands for meets a value of another type. Name the column, and cast it.");
        }
        term.sites().forEach(site -> add(site, guard));
    }

    void add(Expression site, Guard guard) {
        guards.computeIfAbsent(site, key -> new LinkedHashSet<>()).add(guard);
    }

    /** Has a value charged by its length, if it can be longer than {@code length}. */
    void read(ShapedTerm term, int length) {
        if (term.shape().isLongerThan(length)) {
            term.sites().forEach(site -> add(site, term.kind() == Kind.TEXT ? Guard.READ : Guard.READ_BYTES));
        }
    }

    /**
     * Notes that a value will be converted to this kind by the table that stores it. The table does the guarding
     * itself.
     */
    void expect(ShapedTerm term, Kind target) {
        if (target == Kind.ZONED) {
            term.shape().parameters().forEach(zoned::set);
        }
    }

    /** Adds the guard that makes it safe for H2 to convert a value to this kind. */
    void convert(ShapedTerm term, Kind target) {
        expect(term, target);
        if (term.kind() == Kind.TEXT && (target.isNumber() || target.isMoment())) {
            add(term, target.isNumber() ? Guard.NUMERAL : Guard.MOMENT);
        } else if (term.kind().isFloat() && (target == Kind.TEXT || target == Kind.DECIMAL)) {
            add(term, Guard.DIGITS);
        } else if (target != Kind.TEXT && target != term.kind()) {
            read(term, ValueShape.SMALL);
        }
    }

    /**
     * Guards values of which one becomes the result, as in CASE or UNION, and returns their common shape. One float
     * among exact numbers makes them all floats.
     */
    ValueShape unify(List<ShapedTerm> terms) {
        ValueShape common = common(terms);
        quotients.unified(terms, common);
        boolean keepsDigits =
                currentRules && common.kind() == Kind.REAL && terms.stream().anyMatch(ConversionGuards::isWide);
        boolean widens = false;
        for (ShapedTerm term : terms) {
            convert(term, common.kind());
            if (keepsDigits && term.kind() == Kind.REAL) {
                // Widened as it is, 0.1 would become 0.10000000149011612.
                add(term, Guard.DIGITS);
                add(term, Guard.DOUBLE);
            }
            if (common.kind().isFloat() && isWide(term)) {
                add(term, Guard.DOUBLE);
            }
            widens |= common.kind() == Kind.REAL && (isWide(term) || term.kind() == Kind.INTEGER);
        }
        return widens ? ValueShape.of(Kind.DOUBLE) : common;
    }

    /**
     * Guards a comparison of the first value with each of the others. A column is left unwrapped where possible, so
     * that its index can still be used.
     *
     * @param listed whether the others are the list of an IN. Plain H2 and PostgreSQL both compare a REAL with such
     *     a list without widening it.
     */
    void compare(List<ShapedTerm> terms, boolean listed) {
        Kind common = common(terms).kind();
        boolean mixed = common.isFloat() && terms.stream().anyMatch(ConversionGuards::isWide);
        boolean seeksReal = currentRules && listed && terms.get(0).kind() == Kind.REAL;
        boolean exact = (terms.get(0).isColumn() && isWide(terms.get(0)))
                || (seeksReal
                        && common == Kind.REAL
                        && terms.stream().anyMatch(term -> term.kind() == Kind.DECIMAL && !fitsReal(term)))
                || terms.stream().noneMatch(term -> term.kind().isFloat() && term.isColumn());
        for (ShapedTerm term : terms) {
            convert(term, common);
            if (mixed && exact && term.kind().isFloat()) {
                add(term, Guard.DECFLOAT);
            } else if (mixed && !exact && isWide(term)) {
                boolean real = common == Kind.REAL ? fitsReal(term) : seeksReal && term.kind() != Kind.BIGINT;
                add(term, real ? Guard.REAL : Guard.DOUBLE);
            }
        }
        if (terms.get(0).shape().isLongerThan(ValueShape.KEY)) {
            terms.subList(1, terms.size()).forEach(term -> read(term, ValueShape.KEY));
        }
    }

    /**
     * Keeps H2 from searching an index on local times for a list of instants. H2 would turn each instant into one local
     * time. But where the clocks change, one instant can equal two local times, and two instants can give the same one,
     * so rows would be missed or repeated.
     */
    void hideClockTime(ShapedTerm term, List<ShapedTerm> compared) {
        if (term.kind().isLocal() && compared.stream().anyMatch(other -> other.kind() == Kind.ZONED)) {
            hideFromIndexes(term);
        }
    }

    /** Guards a test of whether a value is among those of a subquery, where the two differ in kind. */
    void among(Expression test, ShapedTerm term, ShapedTerm ofSubquery, boolean clocksChange) {
        Kind from = ofSubquery.kind();
        if (!currentRules || from == term.kind() || term.kind() == Kind.NONE) {
            return;
        }
        if (from == Kind.TEXT || (from.isLocal() && term.kind() == Kind.ZONED && clocksChange)) {
            // H2 sorts the subquery's values before it converts them, and a search in the wrong order misses some.
            comparingEach.add(test);
        } else if (term.kind() == Kind.DATE) {
            // H2 searches an index once for each value, so two times of one day would repeat its rows.
            hideFromIndexes(term);
        }
    }

    /**
     * Hides the value of an "= ALL" from indexes. H2 searches an index for it as it does for "= ANY", and so finds no
     * row when the subquery is empty, although every row should then pass.
     */
    void equalToAll(ShapedTerm term) {
        if (currentRules) {
            hideFromIndexes(term);
        }
    }

    /**
     * Notes the columns of a subquery that is compared as a row. They are never hidden from indexes: no index is
     * searched for them, and a wrapped column would no longer match its entry in GROUP BY.
     */
    void noteSubqueryColumns(List<ShapedTerm> columns) {
        columns.forEach(column -> insideSubqueries.addAll(column.sites()));
    }

    /** Whether a test must compare its value with each one of its subquery in turn. */
    boolean comparesEach(Expression test) {
        return comparingEach.contains(test);
    }

    /**
     * Wraps any expression that is not a constant. Wrapping only bare columns is not enough, since H2 simplifies some
     * expressions to a column, such as a CASE with a constant test.
     */
    private void hideFromIndexes(ShapedTerm term) {
        boolean constant = term.sites().stream()
                .allMatch(site -> site instanceof Expression.Word
                        || site instanceof Expression.Text
                        || site instanceof Expression.Temporal
                        || site instanceof Expression.Parameter);
        if (!constant && !term.implied() && !insideSubqueries.containsAll(term.sites())) {
            add(term, Guard.UNINDEXED);
        }
    }

    /**
     * Whether a value that is compared with a REAL can be cast to REAL. Plain H2 and PostgreSQL both do that with a
     * text, however many digits it has.
     */
    private boolean fitsReal(ShapedTerm term) {
        return term.shape().size() <= FloatFormatter.REAL_DIGITS || (currentRules && term.kind() == Kind.TEXT);
    }

    /** Whether H2 would convert both to DECFLOAT if this value met a float. */
    private static boolean isWide(ShapedTerm term) {
        return term.kind() == Kind.TEXT || term.kind() == Kind.BIGINT || term.kind() == Kind.DECIMAL;
    }

    private static ValueShape common(List<ShapedTerm> terms) {
        Kind kind = Kind.NONE;
        int size = 0;
        Set<Integer> parameters = new HashSet<>();
        for (ShapedTerm term : terms) {
            kind = term.kind().compareTo(kind) > 0 ? term.kind() : kind;
            size = Math.max(size, term.shape().size());
            parameters.addAll(term.shape().parameters());
        }
        return new ValueShape(
                kind,
                kind.isNumber() ? digits(terms) : size,
                parameters,
                terms.stream().anyMatch(term -> term.shape().declared()));
    }

    private static int digits(List<ShapedTerm> terms) {
        return terms.stream().mapToInt(ShapedTerm::digits).max().orElse(0);
    }
}
