package io.quorate.sql.portable;

import io.quorate.jdbc.protocol.SqlType;
import io.quorate.sql.engine.Draws;
import io.quorate.sql.syntax.Expression;
import io.quorate.sql.syntax.Functions;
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
 * arithmetic to {@link Numbers} and those of text to {@link Texts}.
 */
final class Calls {
    private static final Set<String> DATE_FIELDS = Set.of("YEAR", "QUARTER", "MONTH", "DAY");
    private static final Set<String> TIME_FIELDS = Set.of("HOUR", "MINUTE", "SECOND");
    private static final int MAX_EXTREMES = 8;
    private static final Expression BEYOND_BIGINT = new Expression.Word("9223372036854775808");

    private final Compilation compilation;
    private final Texts texts;

    Calls(Compilation compilation) {
        this.compilation = compilation;
        this.texts = new Texts(compilation);
    }

    /**
     * Refuses a random number or a sequence value in an expression that is evaluated for each row. How often an engine
     * evaluates such an expression depends on its plan.
     */
    static void requireSingle(String draw, Frame frame) {
        if (!frame.isSingle()) {
            throw Refusal.of(draw + " in an expression on rows", "it can be a whole value of INSERT or SET");
        }
    }

    Term of(Expression expression, Frame frame) {
        Terms terms = compilation.terms;
        int parametersBefore = compilation.parametersMet();
        if (expression instanceof Expression.Arithmetic sum) {
            Term left = terms.of(sum.left(), frame);
            if (sum.right() instanceof Expression.Interval interval && "+-".contains(sum.operator())) {
                Term amount = compilation.number(interval.amount().trim());
                return moved(left, sum.operator().equals("-") ? signed("-", amount) : amount, interval.fields());
            }
            return arithmetic(left, sum.operator(), terms.of(sum.right(), frame), sum.right(), parametersBefore);
        }
        if (expression instanceof Expression.Prefixed sign) {
            // Without its sign, the smallest BIGINT is too large for a BIGINT, so the two are read together.
            return compilation.isCorrected()
                            && sign.operator().equals("-")
                            && sign.value().equals(BEYOND_BIGINT)
                    ? compilation.number(Long.toString(Long.MIN_VALUE))
                    : signed(sign.operator(), terms.of(sign.value(), frame));
        }
        if (expression instanceof Expression.Extract extract) {
            return extract(extract.field(), terms.of(extract.value(), frame));
        }
        if (expression instanceof Expression.Trim trim) {
            return texts.trim(
                    trim.side(),
                    trim.characters() == null ? null : terms.of(trim.characters(), frame),
                    terms.of(trim.value(), frame));
        }
        if (!(expression instanceof Expression.Call call)) {
            throw Refusal.of("An interval that is not added to a constant");
        }
        List<Expression> arguments = call.arguments();
        if (call.function().equals("DATEADD") && arguments.size() == 3) {
            return moved(
                    terms.of(arguments.get(2), frame),
                    terms.of(arguments.get(1), frame),
                    ((Expression.Word) arguments.get(0)).sql());
        }
        if (call.function().startsWith("DATE")) {
            throw Refusal.of("The function " + call.function());
        }
        if (Functions.isRandom(call.function())) {
            requireSingle(call.function(), frame);
            Draws draws = compilation.draws();
            return compilation.constants.given(
                    call.function().equals("RAND") ? (Object) draws.fraction() : draws.uuid(), -1);
        }
        List<Term> given =
                call.function().equals("COALESCE") ? alternatives(arguments, frame) : terms.all(arguments, frame);
        if (call.function().equals("MOD") && given.size() == 2) {
            return arithmetic(given.get(0), "%", given.get(1), arguments.get(1), parametersBefore);
        }
        if (given.size() > 1
                && (call.function().equals("LOCATE") || call.function().equals("REPLACE"))) {
            frame.searches.add(
                    sizes -> given.get(0).longest(sizes) * given.get(1).longest(sizes));
        }
        if (given.size() == 1
                && (call.function().equals("UPPER") || call.function().equals("LOWER"))) {
            frame.searches.add(Texts.recasingCost(given.get(0), compilation.isCorrected()));
        }
        return function(call.function(), given);
    }

    private Term function(String name, List<Term> given) {
        Term first = given.isEmpty() ? null : given.get(0);
        if (first == null) {
            throw Refusal.of("The function " + name + " without arguments");
        }
        return switch (name) {
            case "COALESCE" -> coalesce(given);
            case "GREATEST", "LEAST" -> extreme(name, given);
            case "||", "CONCAT" -> texts.joined(given, name.equals("CONCAT"));
            default -> fixed(name, first, given);
        };
    }

    private Term fixed(String name, Term first, List<Term> given) {
        return switch (name + "/" + given.size()) {
            case "NULLIF/2" -> nullIf(given);
            case "ABS/1" -> Numbers.absolute(number(first));
            case "SIGN/1" -> Numbers.sign(Numbers.exact(number(first), name));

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
            default -> throw Refusal.of("The function " + name + " with " + given.size() + " arguments");
        };
    }

    private Term arithmetic(Term left, String operator, Term right, Expression second, int parametersBefore) {
        Type model = !left.isLoose() ? left.type() : !right.isLoose() ? right.type() : Type.INTEGER;
        Term one = left.isLoose() ? compilation.coercion.like(model, left, operator) : left;
        Term other = right.isLoose() ? compilation.coercion.like(model, right, operator) : right;
        Term result = Numbers.apply(one, operator, other, compilation.isCorrected());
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
    private List<Term> alternatives(List<Expression> arguments, Frame frame) {
        List<Term> earlier = new ArrayList<>();
        return Terms.all(arguments, argument -> {
            Term next = compilation.zeroDivisors.where(
                    () -> Relation.join(earlier.stream().map(term -> term.sql() + " IS NULL"), " AND "),
                    () -> compilation.terms.of(argument, frame));
            earlier.add(next);
            return next;
        });
    }

    private Term signed(String sign, Term given) {
        Term term = number(given);
        if (term.constant() != null && term.constant().value() instanceof Number value && sign.equals("-")) {
            return term.type().family() == Type.Family.FLOAT
                    ? compilation.constants.given(-value.doubleValue(), -1)
                    : compilation.constants.typed(
                            Numbers.negated(term).type(), negated(term.type(), Conversions.decimal(value)));
        }
        return sign.equals("-") ? Numbers.negated(term) : Numbers.exact(term, "A sign");
    }

    private static Object negated(Type type, BigDecimal value) {
        return Objects.requireNonNull(Conversions.to(type.declared(), value.negate()));
    }

    private Term rounded(String name, Term term, @Nullable Long places) {
        if (places == null) {
            return compilation.constants.typed(Numbers.exact(term, name).type(), null);
        }
        if (places < 0) {
            throw Refusal.of(name + " to a negative number of places");
        }
        return Numbers.rounded(name, term, term.type().name(), (int)
                Math.min(places, term.type().scale()));
    }

    private Term coalesce(List<Term> given) {
        if (compilation.isOutsideUtc()
                && given.stream().allMatch(term -> term.constant() != null)
                && given.stream().anyMatch(term -> term.type().family() == Type.Family.TIMESTAMP)) {
            // As a constant, the result can be converted to the zone of a column that it is compared with, and that
            // column's index can still be used.
            List<Term> alike = compilation.coercion.alike("COALESCE", given);
            return compilation.converted(
                    alike.stream().map(Term::type).reduce(Type.NULL, Type::or),
                    alike.stream()
                            .flatMap(term -> Stream.ofNullable(
                                    Objects.requireNonNull(term.constant()).value()))
                            .findFirst()
                            .orElse(null));
        }
        List<Term> all = compilation.coercion.alternatives("COALESCE", given, given.get(0));
        // HSQLDB nests a COALESCE of more than two arguments, and doubles its work with each, so that is written as a
        // CASE.
        String sql = all.size() == 2
                ? "COALESCE(" + all.get(0).sql() + ", " + all.get(1).sql() + ")"
                : "CASE "
                        + Relation.join(
                                all.stream().map(term -> "WHEN " + term.sql() + " IS NOT NULL THEN " + term.sql()), " ")
                        + " END";
        return Term.cast(sql, all.get(0).type()).within(all);
    }

    /**
     * Translates NULLIF. The result keeps the type of the first argument wherever the common type would change how it
     * is shown.
     */
    private Term nullIf(List<Term> given) {
        SqlType own = given.get(0).type().name();
        boolean widened = compilation.isCorrected()
                && own != given.get(1).type().name()
                && Set.of(SqlType.DATE, SqlType.TIMESTAMP, SqlType.REAL).contains(own);
        if (widened || compilation.coercion.ignoresTrailingSpaces(given)) {
            List<Term> sides = compilation.coercion.compared("NULLIF", given);
            Term first = given.get(0).isLoose()
                    ? compilation.coercion.like(Type.text(0), given.get(0), "NULLIF")
                    : given.get(0);
            return Term.cast(
                            "CASE WHEN "
                                    + Tests.isNotTrue(sides.get(0).sql() + " = "
                                            + sides.get(1).sql()) + " THEN " + first.sql() + " END",
                            typeBeside(first, given.get(1)))
                    .within(List.of(first));
        }
        List<Term> both = compilation.coercion.unified("NULLIF", given);
        return Term.cast(
                        "NULLIF(" + both.get(0).sql() + ", " + both.get(1).sql() + ")",
                        both.get(0).type())
                .within(both);
    }

    /**
     * The type of a NULLIF. As in PostgreSQL, a VARCHAR column that is compared with a CHAR ignores trailing spaces
     * from then on.
     */
    private static Type typeBeside(Term first, Term second) {
        Type own = first.type();
        return first.isColumn()
                        && own.name() == SqlType.VARCHAR
                        && second.type().ignoresTrailingSpaces()
                ? new Type(own.name(), own.size(), 0, false, true)
                : own;
    }

    /**
     * Translates GREATEST or LEAST as a CASE, which is NULL if any argument is. The engines' own functions disagree
     * about NULL.
     */
    private Term extreme(String name, List<Term> given) {
        if (given.size() > MAX_EXTREMES) {
            throw SqlError.limit("the arguments of " + name, MAX_EXTREMES);
        }
        List<Term> unified = compilation.coercion.unified(name, given);
        List<Term> results =
                compilation.isCorrected() ? compilation.coercion.alternatives(name, given, given.get(0)) : unified;
        // Padding decides between texts that are otherwise equal, as in H2, so that equal choices are one group.
        List<Term> all = results.get(0).type().padded() ? results : unified;
        String beats = name.equals("GREATEST") ? " >= " : " <= ";
        Stream<String> whens = IntStream.range(0, all.size())
                .mapToObj(i -> "WHEN "
                        + Relation.join(all.stream().map(other -> all.get(i).sql() + beats + other.sql()), " AND ")
                        + " THEN " + results.get(i).sql());
        return Term.cast(
                        "CASE " + Relation.join(whens, " ") + " END",
                        results.get(0).type())
                .within(results);
    }

    private Term extract(String field, Term term) {
        Type.Family family = term.type().family();
        boolean dated = DATE_FIELDS.contains(field) && (family == Type.Family.DATE || family == Type.Family.TIMESTAMP);
        boolean timed = TIME_FIELDS.contains(field) && (family == Type.Family.TIME || family == Type.Family.TIMESTAMP);
        if (!dated && !timed) {
            throw Refusal.of(
                    "Extracting " + field + " from " + term.type().name().sqlName());
        }
        String of = " FROM " + compilation.coercion.local(term).sql() + ")";
        String sql = "EXTRACT(" + field + of;
        if (field.equals("SECOND") && compilation.isCorrected()) {
            // H2's seconds have no fraction, and PostgreSQL's microseconds include the seconds.
            return Term.cast(
                    "CAST(FLOOR(" + sql + ") AS BIGINT) + MOD(CAST(EXTRACT(MICROSECOND" + of
                            + " AS BIGINT), 1000000) * 0.000001",
                    Type.exact(SqlType.NUMERIC, 2, Type.MAX_SECOND_DIGITS));
        }
        return Term.cast(field.equals("SECOND") ? "FLOOR(" + sql + ")" : sql, new Type(SqlType.INTEGER, 4, 0));
    }

    /** Adds an amount of time to a constant date or timestamp. The service computes the result itself. */
    private Term moved(Term time, Term amount, String field) {
        Type.Family family = time.type().family();
        if (time.constant() == null || (family != Type.Family.DATE && family != Type.Family.TIMESTAMP)) {
            throw Refusal.of(
                    "Adding time to anything but a constant date or timestamp",
                    "in a comparison, move it to the other side; otherwise add it in the application");
        }
        boolean stays = family == Type.Family.TIMESTAMP || DATE_FIELDS.contains(field);
        Type type = stays ? time.type() : new Type(SqlType.TIMESTAMP, 0, Type.MAX_SECOND_DIGITS);
        Object value = time.constant().value();
        Long count = value == null ? null : whole(compilation, amount, "The amount of time");
        return compilation.constants.typed(
                type, value == null || count == null ? null : Times.plus(type.declared(), value, count, field));
    }

    /**
     * The value of an integer argument that must be known before the statement runs. It is null for NULL, which release
     * 1.0.0 treated as 0.
     */
    static @Nullable Long whole(Compilation compilation, Term term, String what) {
        Constant constant = compilation.coercion.like(Type.BIGINT, term, what).constant();
        if (constant == null) {
            throw Refusal.of(what + " from a column or a computation", "give a literal or a parameter");
        }
        Object given = Objects.requireNonNullElse(term.constant(), constant).value();
        Long number = (Long) Conversions.to(Type.BIGINT.declared(), given, compilation.context.semantics());
        return number != null || compilation.isCorrected() ? number : Long.valueOf(0);
    }

    private Term number(Term term) {
        return term.isLoose() ? compilation.coercion.like(Type.INTEGER, term, "A function of numbers") : term;
    }
}
