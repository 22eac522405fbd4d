package io.quorate.sql.portable.translate;

import io.quorate.jdbc.protocol.SqlType;
import io.quorate.sql.portable.translate.dialect.DialectErrors;
import io.quorate.sql.portable.translate.dialect.PortableType;
import io.quorate.sql.portable.translate.plan.TypedTerm;
import java.math.BigDecimal;

/**
 * Translates exact arithmetic. Each result gets a type that is wide enough for any operands, so that no engine can
 * overflow. A division by zero gives NULL in the engine, and is detected separately by {@link ZeroDivisorConditions}.
 */
final class ArithmeticTranslator {
    /** The places of a quotient in release 1.0.0. */
    private static final int FIRST_QUOTIENT_SCALE = 6;

    /** PostgreSQL gives a quotient at least this many significant digits, and counts digits in groups of four. */
    private static final int QUOTIENT_DIGITS = 16;

    private static final int GROUP_DIGITS = 4;

    private ArithmeticTranslator() {}

    static TypedTerm apply(TypedTerm left, String operator, TypedTerm right, boolean currentRules) {
        PortableType one = exact(left, operator).type();
        PortableType other = exact(right, operator).type();
        SqlType name = one.commonWith(other).commonWith(PortableType.INTEGER).name();
        int scale = Math.max(one.scale(), other.scale());
        return switch (operator) {
            case "+", "-" ->
                combined(
                        left,
                        operator,
                        right,
                        PortableType.exact(name, Math.max(one.whole(), other.whole()) + 1, scale));
            case "*" ->
                combined(
                        left,
                        operator,
                        right,
                        PortableType.exact(name, one.whole() + other.whole(), one.scale() + other.scale()));
            case "/" ->
                name == SqlType.NUMERIC ? quotient(left, right, currentRules) : wholeQuotient(left, right, name);
            default ->
                scale > 0 && currentRules ? remainderOfFractions(left, right, scale) : remainder(left, right, name);
        };
    }

    /**
     * A decimal quotient, rounded half up. Its scale is the one that PostgreSQL would use for the smallest possible
     * dividend and the largest possible divisor.
     */
    static TypedTerm quotient(TypedTerm left, TypedTerm right, boolean currentRules) {
        int scale = Math.max(
                currentRules
                        ? QUOTIENT_DIGITS
                                + inGroups(left.type().scale())
                                + inGroups(right.type().whole())
                        : FIRST_QUOTIENT_SCALE,
                Math.max(left.type().scale(), right.type().scale()));
        PortableType type = PortableType.exact(
                SqlType.NUMERIC, left.type().whole() + right.type().scale() + 1, scale);
        return TypedTerm.cast(
                "ROUND(" + precise(left, right, scale) + ", " + scale + ")",
                type.computedFrom(left.type()).computedFrom(right.type()));
    }

    static TypedTerm negated(TypedTerm term) {
        return TypedTerm.cast(
                "- " + widenedForSign(term).sql(), widenedForSign(term).type());
    }

    static TypedTerm absolute(TypedTerm term) {
        return TypedTerm.cast(
                "ABS(" + widenedForSign(term).sql() + ")", widenedForSign(term).type());
    }

    static TypedTerm sign(TypedTerm term) {
        String sql = term.sql();
        return TypedTerm.cast(
                "CASE WHEN " + sql + " > 0 THEN 1 WHEN " + sql + " < 0 THEN -1 WHEN " + sql + " = 0 THEN 0 END",
                new PortableType(SqlType.INTEGER, 1, 0));
    }

    /** Applies ROUND, TRUNC, CEIL or FLOOR, to a scale that is not negative. */
    static TypedTerm rounded(String function, TypedTerm term, SqlType name, int scale) {
        PortableType from = exact(term, function).type();
        if (scale >= from.scale()) {
            return term.widened(
                    from.isInteger() && name != SqlType.NUMERIC
                            ? new PortableType(name, from.size(), 0)
                            : PortableType.exact(name, from.whole(), scale));
        }
        // Rounding up may need one more digit than an engine gives the argument's type.
        String sql = term.widened(PortableType.exact(SqlType.NUMERIC, from.whole() + 1, from.scale()))
                .sql();
        String places = function.equals("ROUND") || function.equals("TRUNC") ? ", " + scale : "";
        return TypedTerm.cast(function + "(" + sql + places + ")", PortableType.exact(name, from.whole() + 1, scale));
    }

    static TypedTerm exact(TypedTerm term, String what) {
        if (term.type().family() == PortableType.Family.FLOAT) {
            throw DialectErrors.unsupported(
                    what + " on floating-point numbers",
                    "engines overflow and add up differently, so use DECIMAL, and setBigDecimal for a parameter");
        }
        if (term.type().family() != PortableType.Family.EXACT) {
            throw DialectErrors.unsupported(what + " on " + term.type().name().sqlName());
        }
        return term;
    }

    private static TypedTerm combined(TypedTerm left, String operator, TypedTerm right, PortableType type) {
        // HSQLDB gives a difference no more digits than its operands have.
        TypedTerm first = type.isLong()
                ? left
                : left.widened(PortableType.exact(
                        SqlType.NUMERIC, type.whole(), left.type().scale()));
        return TypedTerm.cast(
                first.sql() + " " + operator + " " + right.sql(),
                type.computedFrom(left.type()).computedFrom(right.type()));
    }

    private static int inGroups(int digits) {
        return (digits + GROUP_DIGITS - 1) / GROUP_DIGITS * GROUP_DIGITS;
    }

    private static TypedTerm wholeQuotient(TypedTerm left, TypedTerm right, SqlType name) {
        PortableType type = PortableType.exact(name, left.type().size(), 0);
        return TypedTerm.cast(
                type.isLong() && right.type().isLong()
                        ? left.sql() + " / " + nonZero(right)
                        : "TRUNC(" + precise(left, right, 0) + ", 0)",
                type);
    }

    /** HSQLDB drops the fractions of what MOD is given, so it gets both numbers in units of their last place. */
    private static TypedTerm remainderOfFractions(TypedTerm left, TypedTerm right, int scale) {
        TypedTerm units = remainder(inUnits(left, scale), inUnits(right, scale), SqlType.NUMERIC);
        TypedTerm unit = TypedTerm.cast(
                BigDecimal.ONE.movePointLeft(scale).toPlainString(), PortableType.exact(SqlType.NUMERIC, 1, scale));
        return TypedTerm.cast(units.sql() + " * " + unit.sql(), left.type().commonWith(right.type()));
    }

    private static TypedTerm inUnits(TypedTerm number, int scale) {
        TypedTerm factor = TypedTerm.cast("1" + "0".repeat(scale), PortableType.exact(SqlType.NUMERIC, scale + 1, 0));
        return TypedTerm.cast(
                number.sql() + " * " + factor.sql(),
                PortableType.exact(SqlType.NUMERIC, number.type().whole() + scale, 0));
    }

    private static TypedTerm remainder(TypedTerm left, TypedTerm right, SqlType name) {
        if (left.type().scale() > 0 || right.type().scale() > 0) {
            throw DialectErrors.unsupported("MOD of fractions");
        }
        PortableType type = left.type().commonWith(right.type());
        return TypedTerm.cast(
                "MOD(" + left.widened(type).sql() + ", " + nonZero(right.widened(type)) + ")",
                new PortableType(name, type.size(), 0));
    }

    /**
     * Writes a division with enough extra digits that rounding it gives the same result everywhere. Every engine
     * divides to at least the dividend's scale, and rounds the last digit in its own way. An inexact quotient has no
     * run of nines or zeros as long as the divisor, so with that many more digits the last one cannot matter.
     */
    private static String precise(TypedTerm left, TypedTerm right, int scale) {
        int digits = Math.max(scale, left.type().scale()) + right.type().size() + 2;
        PortableType dividend = PortableType.exact(
                SqlType.NUMERIC, left.type().whole() + right.type().scale() + 1, digits);
        return left.widened(dividend).sql() + " / "
                + nonZero(right.widened(PortableType.exact(
                        SqlType.NUMERIC, right.type().whole(), right.type().scale())));
    }

    private static String nonZero(TypedTerm term) {
        return "NULLIF(" + term.sql() + ", 0)";
    }

    /** Widens a number so that it can be negated. The smallest BIGINT has no opposite in 64 bits. */
    private static TypedTerm widenedForSign(TypedTerm term) {
        PortableType type = exact(term, "A sign").type();
        return term.widened(
                PortableType.exact(type.name(), type.whole(), type.scale()).computedFrom(type));
    }
}
