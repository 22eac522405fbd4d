package io.quorate.sql.portable;

import io.quorate.jdbc.protocol.SqlType;
import java.math.BigDecimal;

/**
 * Translates exact arithmetic. Each result gets a type that is wide enough for any operands, so that no engine can
 * overflow. A division by zero gives NULL in the engine, and is detected separately by {@link ZeroDivisors}.
 */
final class Numbers {
    /** The places of a quotient in release 1.0.0. */
    private static final int FIRST_QUOTIENT_SCALE = 6;

    /** PostgreSQL gives a quotient at least this many significant digits, and counts digits in groups of four. */
    private static final int QUOTIENT_DIGITS = 16;

    private static final int GROUP_DIGITS = 4;

    private Numbers() {}

    static Term apply(Term left, String operator, Term right, boolean corrected) {
        Type one = exact(left, operator).type();
        Type other = exact(right, operator).type();
        SqlType name = one.or(other).or(Type.INTEGER).name();
        int scale = Math.max(one.scale(), other.scale());
        return switch (operator) {
            case "+", "-" ->
                combined(left, operator, right, Type.exact(name, Math.max(one.whole(), other.whole()) + 1, scale));
            case "*" ->
                combined(
                        left,
                        operator,
                        right,
                        Type.exact(name, one.whole() + other.whole(), one.scale() + other.scale()));
            case "/" -> name == SqlType.NUMERIC ? quotient(left, right, corrected) : wholeQuotient(left, right, name);
            default -> scale > 0 && corrected ? remainderOfFractions(left, right, scale) : remainder(left, right, name);
        };
    }

    /**
     * A decimal quotient, rounded half up. Its scale is the one that PostgreSQL would use for the smallest possible
     * dividend and the largest possible divisor.
     */
    static Term quotient(Term left, Term right, boolean corrected) {
        int scale = Math.max(
                corrected
                        ? QUOTIENT_DIGITS
                                + inGroups(left.type().scale())
                                + inGroups(right.type().whole())
                        : FIRST_QUOTIENT_SCALE,
                Math.max(left.type().scale(), right.type().scale()));
        Type type =
                Type.exact(SqlType.NUMERIC, left.type().whole() + right.type().scale() + 1, scale);
        return Term.cast(
                "ROUND(" + precise(left, right, scale) + ", " + scale + ")",
                type.computedFrom(left.type()).computedFrom(right.type()));
    }

    static Term negated(Term term) {
        return Term.cast("- " + roomy(term).sql(), roomy(term).type());
    }

    static Term absolute(Term term) {
        return Term.cast("ABS(" + roomy(term).sql() + ")", roomy(term).type());
    }

    static Term sign(Term term) {
        String sql = term.sql();
        return Term.cast(
                "CASE WHEN " + sql + " > 0 THEN 1 WHEN " + sql + " < 0 THEN -1 WHEN " + sql + " = 0 THEN 0 END",
                new Type(SqlType.INTEGER, 1, 0));
    }

    /** Applies ROUND, TRUNC, CEIL or FLOOR, to a scale that is not negative. */
    static Term rounded(String function, Term term, SqlType name, int scale) {
        Type from = exact(term, function).type();
        if (scale >= from.scale()) {
            return term.widened(
                    from.isInteger() && name != SqlType.NUMERIC
                            ? new Type(name, from.size(), 0)
                            : Type.exact(name, from.whole(), scale));
        }
        // Rounding up may need one more digit than an engine gives the argument's type.
        String sql = term.widened(Type.exact(SqlType.NUMERIC, from.whole() + 1, from.scale()))
                .sql();
        String places = function.equals("ROUND") || function.equals("TRUNC") ? ", " + scale : "";
        return Term.cast(function + "(" + sql + places + ")", Type.exact(name, from.whole() + 1, scale));
    }

    static Term exact(Term term, String what) {
        if (term.type().family() == Type.Family.FLOAT) {
            throw Refusal.of(
                    what + " on floating-point numbers",
                    "engines overflow and add up differently, so use DECIMAL, and setBigDecimal for a parameter");
        }
        if (term.type().family() != Type.Family.EXACT) {
            throw Refusal.of(what + " on " + term.type().name().sqlName());
        }
        return term;
    }

    private static Term combined(Term left, String operator, Term right, Type type) {
        // HSQLDB gives a difference no more digits than its operands have.
        Term first = type.isLong()
                ? left
                : left.widened(
                        Type.exact(SqlType.NUMERIC, type.whole(), left.type().scale()));
        return Term.cast(
                first.sql() + " " + operator + " " + right.sql(),
                type.computedFrom(left.type()).computedFrom(right.type()));
    }

    private static int inGroups(int digits) {
        return (digits + GROUP_DIGITS - 1) / GROUP_DIGITS * GROUP_DIGITS;
    }

    private static Term wholeQuotient(Term left, Term right, SqlType name) {
        Type type = Type.exact(name, left.type().size(), 0);
        return Term.cast(
                type.isLong() && right.type().isLong()
                        ? left.sql() + " / " + nonZero(right)
                        : "TRUNC(" + precise(left, right, 0) + ", 0)",
                type);
    }

    /** HSQLDB drops the fractions of what MOD is given, so it gets both numbers in units of their last place. */
    private static Term remainderOfFractions(Term left, Term right, int scale) {
        Term units = remainder(inUnits(left, scale), inUnits(right, scale), SqlType.NUMERIC);
        Term unit =
                Term.cast(BigDecimal.ONE.movePointLeft(scale).toPlainString(), Type.exact(SqlType.NUMERIC, 1, scale));
        return Term.cast(units.sql() + " * " + unit.sql(), left.type().or(right.type()));
    }

    private static Term inUnits(Term number, int scale) {
        Term factor = Term.cast("1" + "0".repeat(scale), Type.exact(SqlType.NUMERIC, scale + 1, 0));
        return Term.cast(
                number.sql() + " * " + factor.sql(),
                Type.exact(SqlType.NUMERIC, number.type().whole() + scale, 0));
    }

    private static Term remainder(Term left, Term right, SqlType name) {
        if (left.type().scale() > 0 || right.type().scale() > 0) {
            throw Refusal.of("MOD of fractions");
        }
        Type type = left.type().or(right.type());
        return Term.cast(
                "MOD(" + left.widened(type).sql() + ", " + nonZero(right.widened(type)) + ")",
                new Type(name, type.size(), 0));
    }

    /**
     * Writes a division with enough extra digits that rounding it gives the same result everywhere. Every engine
     * divides to at least the dividend's scale, and rounds the last digit in its own way. An inexact quotient has no
     * run of nines or zeros as long as the divisor, so with that many more digits the last one cannot matter.
     */
    private static String precise(Term left, Term right, int scale) {
        int digits = Math.max(scale, left.type().scale()) + right.type().size() + 2;
        Type dividend =
                Type.exact(SqlType.NUMERIC, left.type().whole() + right.type().scale() + 1, digits);
        return left.widened(dividend).sql() + " / "
                + nonZero(right.widened(Type.exact(
                        SqlType.NUMERIC, right.type().whole(), right.type().scale())));
    }

    private static String nonZero(Term term) {
        return "NULLIF(" + term.sql() + ", 0)";
    }

    /** Widens a number so that it can be negated. The smallest BIGINT has no opposite in 64 bits. */
    private static Term roomy(Term term) {
        Type type = exact(term, "A sign").type();
        return term.widened(Type.exact(type.name(), type.whole(), type.scale()).computedFrom(type));
    }
}
