package io.quorate.sql.h2.translate;

import io.quorate.jdbc.protocol.SqlType;
import io.quorate.sql.h2.translate.ConversionGuards.Guard;
import io.quorate.sql.h2.translate.ConversionGuards.ShapedTerm;
import io.quorate.sql.h2.translate.ValueShape.Kind;
import io.quorate.sql.syntax.DeclaredType;
import io.quorate.sql.syntax.Expression;
import java.util.List;
import java.util.Set;

/**
 * Knows, for each operator and function, what H2 converts its arguments to and what shape the result has. It records
 * the guards that those conversions need.
 */
final class OperationShapes {
    private static final int DIGITS_PER_STEP = 256;

    private final ConversionGuards guards;
    private long steps;

    OperationShapes(ConversionGuards guards) {
        this.guards = guards;
    }

    /** The steps that one evaluation of the arithmetic seen so far costs. Only long decimals cost any. */
    long steps() {
        return steps;
    }

    ValueShape arithmetic(ShapedTerm left, String operator, ShapedTerm right) {
        List<ShapedTerm> both = List.of(left, right);
        if (both.stream().anyMatch(term -> term.kind().isMoment() || term.kind() == Kind.OTHER)) {
            return temporal(left, operator, right);
        }
        both.forEach(term -> guards.convert(term, Kind.INTEGER));
        if (operator.equals("/")) {
            guards.quotients.countDivision();
        }
        ValueShape common = guards.unify(both);
        if (!common.kind().isFloat() && (common.kind() == Kind.DECIMAL || !common.declared())) {
            both = both.stream().map(guards.quotients::asDecimal).toList();
            common = guards.unify(both);
        }
        if (common.kind() != Kind.DECIMAL) {
            return common;
        }
        long digits = switch (operator) {
            case "+", "-" -> common.size() + 1L;
            case "/" -> (long) both.get(0).digits() + 2L * both.get(1).digits();
            default -> (long) both.get(0).digits() + both.get(1).digits();
        };
        ValueShape result = ValueShape.of(Kind.DECIMAL, digits);
        steps += (long) (result.size() / DIGITS_PER_STEP) * (result.size() / DIGITS_PER_STEP);
        return result;
    }

    ValueShape signed(ShapedTerm value) {
        guards.convert(value, Kind.INTEGER);
        return value.kind().isNumber() && !value.kind().isFloat()
                ? guards.quotients.asDecimal(value).shape()
                : value.shape();
    }

    ValueShape cast(ShapedTerm value, DeclaredType type) {
        ValueShape target = ValueShape.of(type);
        guards.convert(value, target.kind());
        return target.kind() == Kind.TEXT && type.type() != SqlType.CHAR && value.kind() != Kind.NONE
                ? ValueShape.of(Kind.TEXT, Math.min(target.size(), value.shape().size() + 2L))
                : target;
    }

    ValueShape call(Expression call, String function, List<ShapedTerm> arguments) {
        if (arguments.isEmpty()) {
            return ValueShape.of(function.equals("RANDOM_UUID") ? Kind.OTHER : Kind.DOUBLE);
        }
        ShapedTerm first = arguments.get(0);
        ShapedTerm last = arguments.get(arguments.size() - 1);
        return switch (function) {
            case "COALESCE" -> guards.unify(arguments);
            case "NVL2" -> guards.unify(arguments.subList(1, arguments.size()));
            case "GREATEST", "LEAST" -> {
                arguments.forEach(term -> guards.read(term, ValueShape.KEY));
                yield guards.unify(arguments);
            }
            case "NULLIF" -> {
                guards.read(last, ValueShape.KEY);
                ValueShape common = guards.unify(arguments);
                yield common.kind().isFloat() && first.kind() != Kind.INTEGER ? common : first.shape();
            }
            case "MOD" -> arithmetic(first, "%", last);
            case "BITAND", "BITOR", "BITXOR", "BITNOT", "ABS", "CEIL", "FLOOR" -> {
                arguments.forEach(term -> guards.convert(term, Kind.INTEGER));
                ValueShape common = guards.unify(arguments);
                yield common.kind() == Kind.TEXT ? ValueShape.of(Kind.DECIMAL, DeclaredType.MAX_DIGITS) : common;
            }
            case "ROUND", "TRUNC" -> rounded(call, first, arguments);
            case "DATEADD", "DATE_TRUNC", "LAST_DAY" -> {
                arguments.subList(0, arguments.size() - 1).forEach(term -> guards.convert(term, Kind.BIGINT));
                yield moment(last);
            }
            case "DATEDIFF" -> {
                arguments.forEach(this::moment);
                guards.unify(arguments);
                yield ValueShape.of(Kind.BIGINT);
            }
            case "||", "CONCAT", "CONCAT_WS" -> {
                guards.convert(first, Kind.TEXT);
                long length = arguments.stream()
                        .mapToLong(term -> term.shape().size() + 2L)
                        .sum();
                yield ValueShape.of(Kind.TEXT, function.equals("CONCAT_WS") ? length * arguments.size() : length);
            }
            case "UPPER", "LOWER", "LTRIM", "RTRIM", "BTRIM" -> trimmed(arguments);
            case "SUBSTRING", "LEFT", "RIGHT" ->
                ofText(arguments, "tii", ValueShape.of(Kind.TEXT, first.shape().size() + 2L));
            case "REPEAT", "LPAD", "RPAD" -> ofText(arguments, "tit", ValueShape.of(Kind.TEXT, ValueShape.ANY_SIZE));
            case "REPLACE" -> ofText(arguments, "ttt", ValueShape.of(Kind.TEXT, ValueShape.ANY_SIZE));
            case "CHAR" -> ofText(arguments, "i", ValueShape.of(Kind.TEXT));
            case "LOCATE", "ASCII" -> ofText(arguments, "tti", ValueShape.of(Kind.INTEGER));
            case "CHAR_LENGTH", "OCTET_LENGTH" -> ofText(arguments, "t", ValueShape.of(Kind.BIGINT));
            default -> {
                arguments.forEach(term -> guards.convert(term, Kind.DOUBLE));
                yield ValueShape.of(function.equals("SIGN") ? Kind.INTEGER : Kind.DOUBLE);
            }
        };
    }

    ValueShape aggregate(Expression.Aggregate call, List<ShapedTerm> arguments) {
        arguments.forEach(term -> guards.read(term, ValueShape.KEY));
        if (arguments.isEmpty()) {
            return ValueShape.of(
                    Set.of("PERCENT_RANK", "CUME_DIST").contains(call.function()) ? Kind.DOUBLE : Kind.BIGINT);
        }
        ShapedTerm first = arguments.get(0);
        return switch (call.function()) {
            case "COUNT", "NTILE" -> ValueShape.of(Kind.BIGINT);
            case "LISTAGG" -> ValueShape.of(Kind.TEXT, ValueShape.ANY_SIZE);
            case "MIN", "MAX", "FIRST_VALUE", "LAST_VALUE" -> first.shape();
            case "LAG", "LEAD" -> {
                // The default becomes a value of the first argument's type.
                arguments.stream().skip(2).forEach(term -> guards.convert(term, first.kind()));
                yield first.shape();
            }
            case "SUM", "AVG" -> total(call, first);
            case "EVERY", "BOOL_AND", "BOOL_OR" -> {
                guards.convert(first, Kind.BOOLEAN);
                yield ValueShape.of(Kind.BOOLEAN);
            }
            default -> {
                guards.convert(first, Kind.DOUBLE);
                yield ValueShape.of(Kind.DOUBLE);
            }
        };
    }

    /** The shape of a function such as TRIM or UPPER, whose result is about as long as its first argument. */
    ValueShape trimmed(List<ShapedTerm> arguments) {
        return ofText(
                arguments,
                "tt",
                ValueShape.of(Kind.TEXT, arguments.get(0).shape().size() + 2L));
    }

    ValueShape moment(ShapedTerm value) {
        guards.convert(value, Kind.LOCAL);
        return value.kind() == Kind.TEXT
                ? ValueShape.of(Kind.LOCAL)
                : value.shape().withTime();
    }

    private ValueShape total(Expression.Aggregate call, ShapedTerm value) {
        if (call.function().equals("AVG")) {
            guards.quotients.countDivision();
        }
        guards.convert(value, Kind.INTEGER);
        return switch (value.kind()) {
            case DOUBLE -> throughDecimal(call, value, Guard.DOUBLE);
            case REAL -> ValueShape.of(Kind.DOUBLE);
            case INTEGER, BOOLEAN -> ValueShape.of(call.function().equals("SUM") ? Kind.BIGINT : Kind.DOUBLE);
            case OTHER -> value.shape();
            default -> ValueShape.of(Kind.DECIMAL, value.digits() + 10L);
        };
    }

    private ValueShape rounded(Expression call, ShapedTerm value, List<ShapedTerm> arguments) {
        arguments.stream().skip(1).forEach(places -> guards.add(places, Guard.PLACES));
        if (value.kind().isFloat()) {
            return throughDecimal(call, value, value.kind() == Kind.REAL ? Guard.REAL : Guard.DOUBLE);
        }
        if (value.kind() == Kind.TEXT) {
            guards.convert(value, Kind.INTEGER);
            return moment(value);
        }
        return value.kind().isNumber() ? guards.quotients.asDecimal(value).shape() : value.shape();
    }

    private ValueShape throughDecimal(Expression call, ShapedTerm value, Guard back) {
        guards.add(value, Guard.DECFLOAT);
        guards.add(call, back);
        return value.shape();
    }

    /** Arithmetic with a date, a time or an interval. */
    private ValueShape temporal(ShapedTerm left, String operator, ShapedTerm right) {
        for (ShapedTerm term : List.of(left, right)) {
            if (term.kind() == Kind.TEXT) {
                guards.add(term, Guard.NUMERAL);
                guards.add(term, Guard.MOMENT);
            } else if (term.kind().isFloat()) {
                guards.add(term, Guard.DECFLOAT);
            }
        }
        if (operator.equals("-")
                && (right.kind().isMoment() || !right.shape().parameters().isEmpty())) {
            guards.expect(left, right.kind());
            guards.expect(right, left.kind());
        }
        if (right.kind().isMoment()) {
            return operator.equals("-")
                    ? ValueShape.of(Kind.OTHER)
                    : right.shape().withTime();
        }
        return left.kind().isMoment() || (right.kind() == Kind.OTHER && left.kind() == Kind.NONE)
                ? left.shape().withTime()
                : right.kind() == Kind.NONE ? right.shape() : ValueShape.of(Kind.OTHER);
    }

    /** The signature has a t for each argument that is a text, and an i for a whole number. */
    private ValueShape ofText(List<ShapedTerm> arguments, String signature, ValueShape result) {
        for (int i = 0; i < Math.min(arguments.size(), signature.length()); i++) {
            guards.convert(arguments.get(i), signature.charAt(i) == 't' ? Kind.TEXT : Kind.INTEGER);
            guards.read(arguments.get(i), ValueShape.SMALL);
        }
        return result;
    }
}
