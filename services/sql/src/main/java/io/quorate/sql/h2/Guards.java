package io.quorate.sql.h2;

import io.quorate.sql.h2.Shape.Kind;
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
 * What must be written around a statement's expressions where values of different kinds meet. H2 converts there unasked:
 * text to a number without bound, and text to a time or a float to a decimal by the rules of the JDK at hand.
 */
final class Guards {
    /** A call around an expression. */
    enum Guard {
        NUMERAL(call("numeral"), ")"),
        MOMENT(call("moment"), ")"),
        DIGITS(call("digits"), ")"),
        /** Its exponent has no bound, so such a value must be used at once and never passed on. */
        DECFLOAT("CAST(" + call("digits"), ") AS DECFLOAT(17))"),
        DOUBLE("CAST(", " AS DOUBLE PRECISION)"),
        REAL("CAST(", " AS REAL)"),
        /** Changes no value, but keeps H2 from searching an index for it. Unlike COALESCE, it takes a value of unknown type. */
        UNINDEXED("NULLIF(", ", NULL)"),
        /** Declares a type. Unlike a cast, it neither rounds nor pads. */
        DECIMAL(
                "COALESCE(",
                ", CAST(NULL AS NUMERIC(" + 2 * Quotients.DECLARED_DIGITS + ", " + Quotients.DECLARED_DIGITS + ")))"),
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
            return Translator.builtin(method) + "(";
        }
    }

    /**
     * A value, and the expressions that give it: one, or one in each side of a UNION.
     *
     * @param implied whether it also comes from a {@code *} or USING, where there is nothing to write around
     */
    record Term(Shape shape, List<Expression> sites, boolean implied) {
        static Term implied(Shape shape) {
            return new Term(shape, List.of(), true);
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

    final Quotients quotients;

    private final boolean corrected;

    private final IdentityHashMap<Expression, Set<Guard>> guards = new IdentityHashMap<>();
    private final Set<Expression> comparingEach = Collections.newSetFromMap(new IdentityHashMap<>());
    private final Set<Expression> insideSubqueries = Collections.newSetFromMap(new IdentityHashMap<>());
    private final BitSet zoned = new BitSet();

    Guards(boolean corrected) {
        this.corrected = corrected;
        this.quotients = new Quotients(this, corrected);
    }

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

    /** The parameters that meet a TIMESTAMP WITH TIME ZONE, which H2 itself notices in few places. */
    BitSet zonedParameters() {
        return zoned;
    }

    void add(Term term, Guard guard) {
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

    /** Charges for going through a value, if it can be longer than this. */
    void read(Term term, int length) {
        if (term.shape().isLongerThan(length)) {
            term.sites().forEach(site -> add(site, term.kind() == Kind.TEXT ? Guard.READ : Guard.READ_BYTES));
        }
    }

    /** Notes that a value becomes one of this kind, where the table that takes it does the guarding. */
    void expect(Term term, Kind target) {
        if (target == Kind.ZONED) {
            term.shape().parameters().forEach(zoned::set);
        }
    }

    void convert(Term term, Kind target) {
        expect(term, target);
        if (term.kind() == Kind.TEXT && (target.isNumber() || target.isMoment())) {
            add(term, target.isNumber() ? Guard.NUMERAL : Guard.MOMENT);
        } else if (term.kind().isFloat() && (target == Kind.TEXT || target == Kind.DECIMAL)) {
            add(term, Guard.DIGITS);
        } else if (target != Kind.TEXT && target != term.kind()) {
            read(term, Shape.SMALL);
        }
    }

    /** Values of which one is the result. A float among exact numbers makes them all floats. */
    Shape unify(List<Term> terms) {
        Shape common = common(terms);
        quotients.unified(terms, common);
        boolean keepsDigits =
                corrected && common.kind() == Kind.REAL && terms.stream().anyMatch(Guards::isWide);
        boolean widens = false;
        for (Term term : terms) {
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
        return widens ? Shape.of(Kind.DOUBLE) : common;
    }

    /**
     * The first value is compared with each of the others. A column is left bare where it can be, for its index.
     *
     * @param listed whether the others are the list of an IN, where both plain engines find a REAL by its own digits
     */
    void compare(List<Term> terms, boolean listed) {
        Kind common = common(terms).kind();
        boolean mixed = common.isFloat() && terms.stream().anyMatch(Guards::isWide);
        boolean seeksReal = corrected && listed && terms.get(0).kind() == Kind.REAL;
        boolean exact = (terms.get(0).isColumn() && isWide(terms.get(0)))
                || (seeksReal
                        && common == Kind.REAL
                        && terms.stream().anyMatch(term -> term.kind() == Kind.DECIMAL && !fitsReal(term)))
                || terms.stream().noneMatch(term -> term.kind().isFloat() && term.isColumn());
        for (Term term : terms) {
            convert(term, common);
            if (mixed && exact && term.kind().isFloat()) {
                add(term, Guard.DECFLOAT);
            } else if (mixed && !exact && isWide(term)) {
                boolean real = common == Kind.REAL ? fitsReal(term) : seeksReal && term.kind() != Kind.BIGINT;
                add(term, real ? Guard.REAL : Guard.DOUBLE);
            }
        }
        if (terms.get(0).shape().isLongerThan(Shape.KEY)) {
            terms.subList(1, terms.size()).forEach(term -> read(term, Shape.KEY));
        }
    }

    /**
     * Keeps H2 from searching an index on clock times for a list of instants. It would turn each instant into one clock time.
     * But where the clocks change, one instant can equal two clock times, and two instants can give the same one.
     */
    void hideClockTime(Term term, List<Term> compared) {
        if (term.kind().isLocal() && compared.stream().anyMatch(other -> other.kind() == Kind.ZONED)) {
            hideFromIndexes(term);
        }
    }

    /** Guards a test of whether a value is among those of a subquery, where the two differ in kind. */
    void among(Expression test, Term term, Term ofSubquery, boolean clocksChange) {
        Kind from = ofSubquery.kind();
        if (!corrected || from == term.kind() || term.kind() == Kind.NONE) {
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

    /** H2 searches an index for "= ALL" as it does for "= ANY", and so finds no row where the subquery is empty and all pass. */
    void equalToAll(Term term) {
        if (corrected) {
            hideFromIndexes(term);
        }
    }

    /** Notes the columns of a subquery that is compared as a row. No index is searched for them, and hiding one would part it from its GROUP BY. */
    void noteSubqueryColumns(List<Term> columns) {
        columns.forEach(column -> insideSubqueries.addAll(column.sites()));
    }

    /** Whether a test must compare its value with each one of its subquery in turn. */
    boolean comparesEach(Expression test) {
        return comparingEach.contains(test);
    }

    /** It covers more than bare columns, since H2 simplifies some expressions to one, such as a CASE with a constant test. */
    private void hideFromIndexes(Term term) {
        boolean constant = term.sites().stream()
                .allMatch(site -> site instanceof Expression.Word
                        || site instanceof Expression.Text
                        || site instanceof Expression.Temporal
                        || site instanceof Expression.Parameter);
        if (!constant && !term.implied() && !insideSubqueries.containsAll(term.sites())) {
            add(term, Guard.UNINDEXED);
        }
    }

    /** Whether a value that meets a REAL can become one. Both plain engines read a text so, however many digits it has. */
    private boolean fitsReal(Term term) {
        return term.shape().size() <= Floats.REAL_DIGITS || (corrected && term.kind() == Kind.TEXT);
    }

    /** H2 takes a float and one of these to DECFLOAT. */
    private static boolean isWide(Term term) {
        return term.kind() == Kind.TEXT || term.kind() == Kind.BIGINT || term.kind() == Kind.DECIMAL;
    }

    private static Shape common(List<Term> terms) {
        Kind kind = Kind.NONE;
        int size = 0;
        Set<Integer> parameters = new HashSet<>();
        for (Term term : terms) {
            kind = term.kind().compareTo(kind) > 0 ? term.kind() : kind;
            size = Math.max(size, term.shape().size());
            parameters.addAll(term.shape().parameters());
        }
        return new Shape(
                kind,
                kind.isNumber() ? digits(terms) : size,
                parameters,
                terms.stream().anyMatch(term -> term.shape().declared()));
    }

    private static int digits(List<Term> terms) {
        return terms.stream()
                .mapToInt(Term::digits)
                .max()
                .orElse(0);
    }
}
