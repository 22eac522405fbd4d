package io.quorate.sql.portable;

import io.quorate.jdbc.protocol.SqlType;
import io.quorate.sql.schema.Schema;
import io.quorate.sql.syntax.DataType;
import io.quorate.sql.syntax.Expression;
import io.quorate.sql.syntax.Query;
import io.quorate.sql.syntax.SqlError;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Translates an expression into a typed {@link Term}. It handles columns, literals, CASE, CAST and scalar subqueries
 * itself, and passes predicates to {@link Tests}, and operators and functions to {@link Calls}.
 */
final class Terms {
    private static final int NAMES_PER_STEP = 32;
    private final Compilation compilation;
    private final Tests tests;
    private final Calls calls;

    Terms(Compilation compilation) {
        this.compilation = compilation;
        this.tests = new Tests(compilation);
        this.calls = new Calls(compilation);
    }

    Term of(Expression expression, Frame frame) {
        return compilation.charged(uncharged(expression, frame));
    }

    private Term uncharged(Expression expression, Frame frame) {
        if (expression instanceof Expression.ColumnName column) {
            compilation.context.spend(frame.width() / NAMES_PER_STEP);
            return compilation.zeroDivisors.read(frame.column(column.table(), column.name()));
        }
        if (expression instanceof Expression.Parameter parameter) {
            return compilation.parameter(parameter.index());
        }
        return compilation.deeper(() -> {
            Term constant = constant(expression, frame);
            return constant != null ? constant : composite(expression, frame);
        });
    }

    List<Term> all(List<Expression> expressions, Frame frame) {
        return all(expressions, expression -> of(expression, frame));
    }

    static List<Term> all(List<Expression> expressions, Function<Expression, Term> translation) {
        List<Term> terms = new ArrayList<>(expressions.size());
        long chars = 0;
        for (Expression expression : expressions) {
            terms.add(translation.apply(expression));
            chars += terms.get(terms.size() - 1).sql().length();
            if (chars > Term.MAX_CHARS) {
                throw SqlError.limit("the characters of a statement as its engine gets it", Term.MAX_CHARS);
            }
        }
        return terms;
    }

    Term condition(Expression expression, Frame frame) {
        return compilation.coercion.like(Type.BOOLEAN, of(expression, frame), "A condition");
    }

    /** Translates a WHERE or ON condition, and records its conjuncts and equalities in the scope for the cost bound. */
    Term filter(Expression expression, Frame frame) {
        return tests.filter(expression, frame);
    }

    Term equal(Supplier<Term> left, Supplier<Term> right, Frame frame) {
        return tests.equal(left, right, frame);
    }

    private @Nullable Term constant(Expression expression, Frame frame) {
        Constants constants = compilation.constants;
        if (expression instanceof Expression.Text text) {
            return constants.given(text.value(), -1);
        }
        if (expression instanceof Expression.Word word) {
            return word(word.sql());
        }
        if (expression instanceof Expression.Temporal literal) {
            int scale = literal.type() == SqlType.DATE ? 0 : Type.MAX_SECOND_DIGITS;
            return converted(new DataType(literal.type(), 0, scale, List.of()), literal.text());
        }
        if (expression instanceof Expression.Now now) {
            DataType type = now.type();
            return converted(
                    type.type() == SqlType.TIME_WITH_TIME_ZONE
                            ? new DataType(SqlType.TIME, 0, type.scale(), List.of())
                            : type,
                    compilation.draws().time().atOffset(ZoneOffset.UTC));
        }
        if (expression instanceof Expression.NextValue draw) {
            if (!compilation.schema.sequences().containsKey(draw.sequence())) {
                throw Schema.noSequence(draw.sequence());
            }
            Calls.requireSingle("NEXT VALUE", frame);
            return constants.typed(Type.BIGINT, compilation.draws().next(Schema.counter(draw.sequence())));
        }
        return null;
    }

    private Term word(String word) {
        return switch (word) {
            case "NULL" -> compilation.constants.given(null, -1);
            case "TRUE", "FALSE" -> compilation.constants.given(word.equals("TRUE"), -1);
            case "DEFAULT" -> throw SqlError.invalid("DEFAULT can stand only for a whole value in VALUES or SET.");
            default ->
                word.startsWith("X")
                        ? compilation.constants.given(HexFormat.of().parseHex(word, 2, word.length() - 1), -1)
                        : compilation.number(word);
        };
    }

    private Term composite(Expression expression, Frame frame) {
        if (expression instanceof Expression.Row row) {
            if (row.values().size() != 1) {
                throw Refusal.of("A row value here");
            }
            return of(row.values().get(0), frame);
        }
        if (expression instanceof Expression.NewText text) {
            return of(text.value(), frame);
        }
        if (expression instanceof Expression.Cast cast) {
            return cast(of(cast.value(), frame), cast.type());
        }
        if (expression instanceof Expression.Case choice) {
            return cases(choice, frame);
        }
        if (expression instanceof Expression.Aggregate aggregate) {
            if (frame.grouping == null) {
                throw new SqlError("42803", "The aggregate " + aggregate.function() + " cannot stand here.");
            }
            return frame.grouping.aggregate(aggregate);
        }
        if (expression instanceof Expression.Subquery subquery) {
            return scalar(subquery.query(), frame);
        }
        Term test = tests.of(expression, frame);
        if (test != null) {
            return test;
        }
        Term result = calls.of(expression, frame);
        if (result.type().family() == Type.Family.TEXT && result.constant() == null) {
            frame.texts.add(result::longest);
        }
        return result;
    }

    private Term scalar(Query query, Frame frame) {
        Relation rows = compilation.queries.subquery(query, frame, 1);
        if (!rows.single()) {
            // Whether an engine comes to a second row, and fails, would depend on its plan.
            throw Refusal.of(
                    "A subquery that stands for one value but might give several",
                    "use an aggregate, a unique key or LIMIT 1");
        }
        Term value = rows.outputs().get(0).term();
        return Term.cast("(" + rows.sql() + ")", value.type()).within(List.of(value));
    }

    private Term cases(Expression.Case choice, Frame frame) {
        ZeroDivisors divisors = compilation.zeroDivisors;
        List<ZeroDivisors.Part> branches = new ArrayList<>();
        Function<Expression, Term> branch = result -> {
            branches.add(divisors.apart(() -> of(result, frame)));
            return branches.get(branches.size() - 1).term();
        };
        List<Term> results = all(choice.results(), branch);
        results.add(
                choice.otherwise() == null ? compilation.constants.given(null, -1) : branch.apply(choice.otherwise()));
        // PostgreSQL looks at ELSE first for the type of the whole.
        Term leading = results.get(results.get(results.size() - 1).isLoose() ? 0 : results.size() - 1);
        List<Term> unified = compilation.coercion.alternatives("CASE", results, leading);
        Term subject = choice.subject() == null ? null : of(choice.subject(), frame);
        List<Term> conditions = new ArrayList<>();
        Stream<String> whens = IntStream.range(0, choice.tests().size()).mapToObj(i -> {
            Expression test = choice.tests().get(i);
            Term when = divisors.where(
                    () -> noneHolds(conditions),
                    () -> subject == null ? condition(test, frame) : tests.compare(subject, "=", of(test, frame)));
            divisors.addWhere(
                    () -> (i == 0 ? "" : noneHolds(conditions) + " AND ") + when.sql(),
                    branches.get(i).conditions());
            conditions.add(when);
            return "WHEN " + when.sql() + " THEN " + unified.get(i).sql();
        });
        Term last = unified.get(unified.size() - 1);
        Term chosen = Term.cast("CASE " + Relation.join(whens, " ") + " ELSE " + last.sql() + " END", last.type())
                .within(unified);
        if (last.type().padded()) {
            frame.texts.add(chosen::longest);
        }
        if (choice.otherwise() != null) {
            divisors.addWhere(
                    () -> noneHolds(conditions),
                    branches.get(branches.size() - 1).conditions());
        }
        return chosen;
    }

    static String noneHolds(List<Term> conditions) {
        return conditions.isEmpty()
                ? ""
                : Tests.isNotTrue(Relation.join(conditions.stream().map(Term::sql), " OR "));
    }

    private Term cast(Term term, DataType declared) {
        Type to = Type.of(declared);
        Type from = term.type();
        Constant constant = term.constant();
        if (declared.bare() && compilation.isCorrected()) {
            if (constant != null && constant.value() != null) {
                return compilation.constants.given(Conversions.decimal(constant.value()), -1);
            }
            if (from.family() == Type.Family.EXACT) {
                return term.widened(
                        Type.exact(SqlType.NUMERIC, from.whole(), from.scale()).computedFrom(from));
            }
        }
        if (constant != null || from.family() == Type.Family.NULL) {
            if (constant != null && constant.parameter >= 0) {
                compilation.expect(constant.parameter, to);
            }
            Object value = constant == null ? null : constant.value();
            return converted(
                    declared,
                    value instanceof String text && declared.isText()
                            ? text.substring(0, Math.min(text.length(), to.size()))
                            : value);
        }
        if (to.family() == Type.Family.EXACT && from.family() == Type.Family.EXACT) {
            return Numbers.rounded("ROUND", term, to.name(), to.scale());
        }
        if (declared.isText()) {
            return Texts.cut(Texts.of(term), to, compilation.isCorrected());
        }
        boolean narrows = from.family() == to.family()
                && (to.scale() < from.scale()
                        || to.size() < from.size()
                        || to.name() == SqlType.REAL
                        || to.name() == SqlType.BINARY
                        || !declared.labels().isEmpty());
        if (from.family() == Type.Family.TIMESTAMP && to.family() == Type.Family.DATE) {
            return Term.cast(compilation.coercion.local(term).sql(), to);
        }
        if (narrows || from.family() == Type.Family.TEXT || to.name() == SqlType.REAL) {
            throw Refusal.of(
                    "Casting a column from " + from.name().sqlName() + " to " + declared.sql(),
                    "it could fail or round");
        }
        return compilation.coercion.like(to, term, "CAST").widened(to);
    }

    private Term converted(DataType type, @Nullable Object value) {
        return compilation.converted(Type.of(type), type, value);
    }
}
