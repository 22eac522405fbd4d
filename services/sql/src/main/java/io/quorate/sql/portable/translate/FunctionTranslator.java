package io.quorate.sql.portable.translate;

import io.quorate.jdbc.protocol.SqlType;
import io.quorate.sql.engine.AgreedValueSource;
import io.quorate.sql.portable.translate.dialect.DateTimeConversions;
import io.quorate.sql.portable.translate.dialect.DialectErrors;
import io.quorate.sql.portable.translate.dialect.PortableConversions;
import io.quorate.sql.portable.translate.dialect.PortableType;
import io.quorate.sql.portable.translate.plan.TranslatedQuery;
import io.quorate.sql.portable.translate.plan.TypedConstant;
import io.quorate.sql.portable.translate.plan.TypedTerm;
import io.quorate.sql.syntax.AllowedFunctions;
import io.quorate.sql.syntax.Expression;
import io.quorate.sql.syntax.SqlError;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Translates operators and function calls, and refuses those that the dialect lacks. It leaves the details of
 * arithmetic to {@link ArithmeticTranslator} and those of text to {@link TextFunctionTranslator}.
 */
final class FunctionTranslator {
    private static final Set<String> DATE_FIELDS = Set.of("YEAR", "QUARTER", "MONTH", "DAY");
    private static final Set<String> TIME_FIELDS = Set.of("HOUR", "MINUTE", "SECOND");
    private static final int MAX_EXTREMES = 8;
    private static final Expression BEYOND_BIGINT = new Expression.Word("9223372036854775808");

    private final StatementCompilation compilation;
    private final TextFunctionTranslator texts;

    FunctionTranslator(StatementCompilation compilation) {
        this.compilation = compilation;
        this.texts = new TextFunctionTranslator(compilation);
    }

    /**
     * Refuses a random number or a sequence value in an expression that is evaluated for each row. How often an engine
     * evaluates such an expression depends on its plan.
     */
    static void requireSingle(String draw, ColumnScope columnScope) {
        if (!columnScope.isSingle()) {
            throw DialectErrors.unsupported(
                    draw + " in an expression on rows", "it can be a whole value of INSERT or SET");
        }
    }

    TypedTerm of(Expression expression, ColumnScope columnScope) {
        PortableExpressionTranslator terms = compilation.terms;
        int parametersBefore = compilation.parametersMet();
        if (expression instanceof Expression.Arithmetic sum) {
            TypedTerm left = terms.of(sum.left(), columnScope);
            if (sum.right() instanceof Expression.Interval interval && "+-".contains(sum.operator())) {
                TypedTerm amount = compilation.number(interval.amount().trim());
                return moved(left, sum.operator().equals("-") ? signed("-", amount) : amount, interval.fields());
            }
            return arithmetic(left, sum.operator(), terms.of(sum.right(), columnScope), sum.right(), parametersBefore);
        }
        if (expression instanceof Expression.Prefixed sign) {
            // Without its sign, the smallest BIGINT is too large for a BIGINT, so the two are read together.
            return compilation.usesCurrentRules()
                            && sign.operator().equals("-")
                            && sign.value().equals(BEYOND_BIGINT)
                    ? compilation.number(Long.toString(Long.MIN_VALUE))
                    : signed(sign.operator(), terms.of(sign.value(), columnScope));
        }
        if (expression instanceof Expression.Extract extract) {
            return extract(extract.field(), terms.of(extract.value(), columnScope));
        }
        if (expression instanceof Expression.Trim trim) {
            return texts.trim(
                    trim.side(),
                    trim.characters() == null ? null : terms.of(trim.characters(), columnScope),
                    terms.of(trim.value(), columnScope));
        }
        if (!(expression instanceof Expression.Call call)) {
            throw DialectErrors.unsupported("An interval that is not added to a constant");
        }
        List<Expression> arguments = call.arguments();
        if (call.function().equals("DATEADD") && arguments.size() == 3) {
            return moved(
                    terms.of(arguments.get(2), columnScope),
                    terms.of(arguments.get(1), columnScope),
                    ((Expression.Word) arguments.get(0)).sql());
        }
        if (call.function().startsWith("DATE")) {
            throw DialectErrors.unsupported("The function " + call.function());
        }
        if (AllowedFunctions.isRandom(call.function())) {
            requireSingle(call.function(), columnScope);
            AgreedValueSource draws = compilation.draws();
            return compilation.constants.given(
                    call.function().equals("RAND") ? (Object) draws.fraction() : draws.uuid(), -1);
        }
        List<TypedTerm> given = call.function().equals("COALESCE")
                ? alternatives(arguments, columnScope)
                : terms.all(arguments, columnScope);
        if (call.function().equals("MOD") && given.size() == 2) {
            return arithmetic(given.get(0), "%", given.get(1), arguments.get(1), parametersBefore);
        }
        if (given.size() > 1
                && (call.function().equals("LOCATE") || call.function().equals("REPLACE"))) {
            columnScope.searches.add(
                    sizes -> given.get(0).longest(sizes) * given.get(1).longest(sizes));
        }
        if (given.size() == 1
                && (call.function().equals("UPPER") || call.function().equals("LOWER"))) {
            columnScope.searches.add(TextFunctionTranslator.recasingCost(given.get(0), compilation.usesCurrentRules()));
        }
        return function(call.function(), given);
    }

    private TypedTerm function(String name, List<TypedTerm> given) {
        TypedTerm first = given.isEmpty() ? null : given.get(0);
        if (first == null) {
            throw DialectErrors.unsupported("The function " + name + " without arguments");
        }
        return switch (name) {
            case "COALESCE" -> coalesce(given);
            case "GREATEST", "LEAST" -> extreme(name, given);
            case "||", "CONCAT" -> texts.joined(given, name.equals("CONCAT"));
            default -> fixed(name, first, given);
        };
    }

    private TypedTerm fixed(String name, TypedTerm first, List<TypedTerm> given) {
        return switch (name + "/" + given.size()) {
            case "NULLIF/2" -> nullIf(given);
            case "ABS/1" -> ArithmeticTranslator.absolute(number(first));
            case "SIGN/1" -> ArithmeticTranslator.sign(ArithmeticTranslator.exact(number(first), name));

            case "CEIL/1", "FLOOR/1", "ROUND/1", "TRUNC/1" -> rounded(name, number(first), 0L);
            case "ROUND/2", "TRUNC/2" ->
                rounded(name, number(first), whole(compilation, given.get(1), "The places of " + name));
            case "CHAR_LENGTH/1" -> texts.length(first);
            case "UPPER/1", "LOWER/1" -> texts.recased(first, name.equals("UPPER"));
            case "LOCATE/2" -> texts.locate(first, given.get(1));
            case "SUBSTRING/2" -> texts.substring(first, given.get(1), null);
            case "SUBSTRING/3" -> texts.substring(first, given.get(1), given.get(2));
            case "LEFT/2" -> texts.left(first, given.get(1));
            case "RIGHT/2" -> texts.right(first, given.get(1));
            case "LTRIM/1" -> texts.trim("LEADING", null, first);
            case "RTRIM/1" -> texts.trim("TRAILING", null, first);
            case "BTRIM/1" -> texts.trim("BOTH", null, first);
            case "REPLACE/3" -> texts.replace(first, given.get(1), given.get(2));
            default -> throw DialectErrors.unsupported("The function " + name + " with " + given.size() + " arguments");
        };
    }

    private TypedTerm arithmetic(
            TypedTerm left, String operator, TypedTerm right, Expression second, int parametersBefore) {
        PortableType model = !left.isLoose() ? left.type() : !right.isLoose() ? right.type() : PortableType.INTEGER;
        TypedTerm one = left.isLoose() ? compilation.coercion.toFamilyOf(model, left, operator) : left;
        TypedTerm other = right.isLoose() ? compilation.coercion.toFamilyOf(model, right, operator) : right;
        TypedTerm result = ArithmeticTranslator.apply(one, operator, other, compilation.usesCurrentRules());
        if ("/%".contains(operator) && !excludesZero(second)) {
            compilation.zeroDivisors.divides(one, other, compilation.parametersMet() > parametersBefore);
        }
        return result;
    }

    /** Whether it is {@code NULLIF(.., 0)}. */
    private static boolean excludesZero(Expression divisor) {
        return divisor instanceof Expression.Call call
                && call.function().equals("NULLIF")
                && call.arguments().get(1).equals(new Expression.Word("0"));
    }

    /** The arguments of COALESCE, each of which is reached only if those before it are NULL. */
    private List<TypedTerm> alternatives(List<Expression> arguments, ColumnScope columnScope) {
        List<TypedTerm> earlier = new ArrayList<>();
        return PortableExpressionTranslator.all(arguments, argument -> {
            TypedTerm next = compilation.zeroDivisors.where(
                    () -> TranslatedQuery.join(earlier.stream().map(term -> term.sql() + " IS NULL"), " AND "),
                    () -> compilation.terms.of(argument, columnScope));
            earlier.add(next);
            return next;
        });
    }

    private TypedTerm signed(String sign, TypedTerm given) {
        TypedTerm term = number(given);
        if (term.constant() != null && term.constant().value() instanceof Number value && sign.equals("-")) {
            return term.type().family() == PortableType.Family.FLOAT
                    ? compilation.constants.given(-value.doubleValue(), -1)
                    : compilation.constants.typed(
                            ArithmeticTranslator.negated(term).type(),
                            negated(term.type(), PortableConversions.decimal(value)));
        }
        return sign.equals("-") ? ArithmeticTranslator.negated(term) : ArithmeticTranslator.exact(term, "A sign");
    }

    private static Object negated(PortableType type, BigDecimal value) {
        return Objects.requireNonNull(PortableConversions.to(type.declared(), value.negate()));
    }

    private TypedTerm rounded(String name, TypedTerm term, @Nullable Long places) {
        if (places == null) {
            return compilation.constants.typed(
                    ArithmeticTranslator.exact(term, name).type(), null);
        }
        if (places < 0) {
            throw DialectErrors.unsupported(name + " to a negative number of places");
        }
        return ArithmeticTranslator.rounded(name, term, term.type().name(), (int)
                Math.min(places, term.type().scale()));
    }

    private TypedTerm coalesce(List<TypedTerm> given) {
        if (compilation.isOutsideUtc()
                && given.stream().allMatch(term -> term.constant() != null)
                && given.stream().anyMatch(term -> term.type().family() == PortableType.Family.TIMESTAMP)) {
            // As a constant, the result can be converted to the zone of a column that it is compared with, and that
            // column's index can still be used.
            List<TypedTerm> alike = compilation.coercion.inOneFamily("COALESCE", given);
            return compilation.converted(
                    alike.stream().map(TypedTerm::type).reduce(PortableType.NULL, PortableType::commonWith),
                    alike.stream()
                            .flatMap(term -> Stream.ofNullable(
                                    Objects.requireNonNull(term.constant()).value()))
                            .findFirst()
                            .orElse(null));
        }
        List<TypedTerm> all = compilation.coercion.alternatives("COALESCE", given, given.get(0));
        // HSQLDB nests a COALESCE of more than two arguments, and doubles its work with each, so that is written as a
        // CASE.
        String sql = all.size() == 2
                ? "COALESCE(" + all.get(0).sql() + ", " + all.get(1).sql() + ")"
                : "CASE "
                        + TranslatedQuery.join(
                                all.stream().map(term -> "WHEN " + term.sql() + " IS NOT NULL THEN " + term.sql()), " ")
                        + " END";
        return TypedTerm.cast(sql, all.get(0).type()).noLongerThan(all);
    }

    /**
     * Translates NULLIF. The result keeps the type of the first argument wherever the common type would change how it
     * is shown.
     */
    private TypedTerm nullIf(List<TypedTerm> given) {
        SqlType own = given.get(0).type().name();
        boolean widened = compilation.usesCurrentRules()
                && own != given.get(1).type().name()
                && Set.of(SqlType.DATE, SqlType.TIMESTAMP, SqlType.REAL).contains(own);
        if (widened || compilation.coercion.ignoresTrailingSpaces(given)) {
            List<TypedTerm> sides = compilation.coercion.compared("NULLIF", given);
            TypedTerm first = given.get(0).isLoose()
                    ? compilation.coercion.toFamilyOf(PortableType.text(0), given.get(0), "NULLIF")
                    : given.get(0);
            return TypedTerm.cast(
                            "CASE WHEN "
                                    + Predicates.isNotTrue(sides.get(0).sql() + " = "
                                            + sides.get(1).sql()) + " THEN " + first.sql() + " END",
                            typeBeside(first, given.get(1)))
                    .noLongerThan(List.of(first));
        }
        List<TypedTerm> both = compilation.coercion.unified("NULLIF", given);
        return TypedTerm.cast(
                        "NULLIF(" + both.get(0).sql() + ", " + both.get(1).sql() + ")",
                        both.get(0).type())
                .noLongerThan(both);
    }

    /**
     * The type of a NULLIF. As in PostgreSQL, a VARCHAR column that is compared with a CHAR ignores trailing spaces
     * from then on.
     */
    private static PortableType typeBeside(TypedTerm first, TypedTerm second) {
        PortableType own = first.type();
        return first.isColumn()
                        && own.name() == SqlType.VARCHAR
                        && second.type().ignoresTrailingSpaces()
                ? new PortableType(own.name(), own.size(), 0, false, true)
                : own;
    }

    /**
     * Translates GREATEST or LEAST as a CASE, which is NULL if any argument is. The engines' own functions disagree
     * about NULL.
     */
    private TypedTerm extreme(String name, List<TypedTerm> given) {
        if (given.size() > MAX_EXTREMES) {
            throw SqlError.limit("the arguments of " + name, MAX_EXTREMES);
        }
        List<TypedTerm> unified = compilation.coercion.unified(name, given);
        List<TypedTerm> results =
                compilation.usesCurrentRules() ? compilation.coercion.alternatives(name, given, given.get(0)) : unified;
        // Padding decides between texts that are otherwise equal, as in H2, so that equal choices are one group.
        List<TypedTerm> all = results.get(0).type().padded() ? results : unified;
        String beats = name.equals("GREATEST") ? " >= " : " <= ";
        Stream<String> whens = IntStream.range(0, all.size())
                .mapToObj(i -> "WHEN "
                        + TranslatedQuery.join(
                                all.stream().map(other -> all.get(i).sql() + beats + other.sql()), " AND ")
                        + " THEN " + results.get(i).sql());
        return TypedTerm.cast(
                        "CASE " + TranslatedQuery.join(whens, " ") + " END",
                        results.get(0).type())
                .noLongerThan(results);
    }

    private TypedTerm extract(String field, TypedTerm term) {
        PortableType.Family family = term.type().family();
        boolean dated = DATE_FIELDS.contains(field)
                && (family == PortableType.Family.DATE || family == PortableType.Family.TIMESTAMP);
        boolean timed = TIME_FIELDS.contains(field)
                && (family == PortableType.Family.TIME || family == PortableType.Family.TIMESTAMP);
        if (!dated && !timed) {
            throw DialectErrors.unsupported(
                    "Extracting " + field + " from " + term.type().name().sqlName());
        }
        String of = " FROM " + compilation.coercion.local(term).sql() + ")";
        String sql = "EXTRACT(" + field + of;
        if (field.equals("SECOND") && compilation.usesCurrentRules()) {
            // H2's seconds have no fraction, and PostgreSQL's microseconds include the seconds.
            return TypedTerm.cast(
                    "CAST(FLOOR(" + sql + ") AS BIGINT) + MOD(CAST(EXTRACT(MICROSECOND" + of
                            + " AS BIGINT), 1000000) * 0.000001",
                    PortableType.exact(SqlType.NUMERIC, 2, PortableType.MAX_SECOND_DIGITS));
        }
        return TypedTerm.cast(
                field.equals("SECOND") ? "FLOOR(" + sql + ")" : sql, new PortableType(SqlType.INTEGER, 4, 0));
    }

    /** Adds an amount of time to a constant date or timestamp. The service computes the result itself. */
    private TypedTerm moved(TypedTerm time, TypedTerm amount, String field) {
        PortableType.Family family = time.type().family();
        if (time.constant() == null
                || (family != PortableType.Family.DATE && family != PortableType.Family.TIMESTAMP)) {
            throw DialectErrors.unsupported(
                    "Adding time to anything but a constant date or timestamp",
                    "in a comparison, move it to the other side; otherwise add it in the application");
        }
        boolean stays = family == PortableType.Family.TIMESTAMP || DATE_FIELDS.contains(field);
        PortableType type =
                stays ? time.type() : new PortableType(SqlType.TIMESTAMP, 0, PortableType.MAX_SECOND_DIGITS);
        Object value = time.constant().value();
        Long count = value == null ? null : whole(compilation, amount, "The amount of time");
        return compilation.constants.typed(
                type,
                value == null || count == null ? null : DateTimeConversions.plus(type.declared(), value, count, field));
    }

    /**
     * The value of an integer argument that must be known before the statement runs. It is null for NULL, which release
     * 1.0.0 treated as 0.
     */
    static @Nullable Long whole(StatementCompilation compilation, TypedTerm term, String what) {
        TypedConstant constant =
                compilation.coercion.toFamilyOf(PortableType.BIGINT, term, what).constant();
        if (constant == null) {
            throw DialectErrors.unsupported(what + " from a column or a computation", "give a literal or a parameter");
        }
        Object given = Objects.requireNonNullElse(term.constant(), constant).value();
        Long number =
                (Long) PortableConversions.to(PortableType.BIGINT.declared(), given, compilation.context.semantics());
        return number != null || compilation.usesCurrentRules() ? number : Long.valueOf(0);
    }

    private TypedTerm number(TypedTerm term) {
        return term.isLoose()
                ? compilation.coercion.toFamilyOf(PortableType.INTEGER, term, "A function of numbers")
                : term;
    }
}
