package io.quorate.sql.portable.translate;

import io.quorate.jdbc.protocol.SqlType;
import io.quorate.sql.portable.translate.dialect.DialectErrors;
import io.quorate.sql.portable.translate.dialect.PortableConversions;
import io.quorate.sql.portable.translate.dialect.PortableType;
import io.quorate.sql.portable.translate.plan.ConstantPool;
import io.quorate.sql.portable.translate.plan.TranslatedQuery;
import io.quorate.sql.portable.translate.plan.TypedConstant;
import io.quorate.sql.portable.translate.plan.TypedTerm;
import io.quorate.sql.schema.DatabaseSchema;
import io.quorate.sql.syntax.DeclaredType;
import io.quorate.sql.syntax.Expression;
import io.quorate.sql.syntax.QueryExpression;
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
 * Translates an expression into a typed {@link TypedTerm}. It handles columns, literals, CASE, CAST and scalar subqueries
 * itself, and passes predicates to {@link Predicates}, and operators and functions to {@link FunctionTranslator}.
 */
final class PortableExpressionTranslator {
    private static final int NAMES_PER_STEP = 32;
    private final StatementCompilation compilation;
    private final Predicates predicates;
    private final FunctionTranslator functions;

    PortableExpressionTranslator(StatementCompilation compilation) {
        this.compilation = compilation;
        this.predicates = new Predicates(compilation);
        this.functions = new FunctionTranslator(compilation);
    }

    TypedTerm of(Expression expression, ColumnScope columnScope) {
        return compilation.charged(uncharged(expression, columnScope));
    }

    private TypedTerm uncharged(Expression expression, ColumnScope columnScope) {
        if (expression instanceof Expression.ColumnName column) {
            compilation.context.spend(columnScope.width() / NAMES_PER_STEP);
            return compilation.zeroDivisors.read(columnScope.column(column.table(), column.name()));
        }
        if (expression instanceof Expression.Parameter parameter) {
            return compilation.parameter(parameter.index());
        }
        return compilation.deeper(() -> {
            TypedTerm constant = constant(expression, columnScope);
            return constant != null ? constant : composite(expression, columnScope);
        });
    }

    List<TypedTerm> all(List<Expression> expressions, ColumnScope columnScope) {
        return all(expressions, expression -> of(expression, columnScope));
    }

    static List<TypedTerm> all(List<Expression> expressions, Function<Expression, TypedTerm> translation) {
        List<TypedTerm> terms = new ArrayList<>(expressions.size());
        long chars = 0;
        for (Expression expression : expressions) {
            terms.add(translation.apply(expression));
            chars += terms.get(terms.size() - 1).sql().length();
            if (chars > TypedTerm.MAX_CHARS) {
                throw SqlError.limit("the characters of a statement as its engine gets it", TypedTerm.MAX_CHARS);
            }
        }
        return terms;
    }

    TypedTerm condition(Expression expression, ColumnScope columnScope) {
        return compilation.coercion.toFamilyOf(PortableType.BOOLEAN, of(expression, columnScope), "A condition");
    }

    /** Translates a WHERE or ON condition, and records its conjuncts and equalities in the scope for the cost bound. */
    TypedTerm filter(Expression expression, ColumnScope columnScope) {
        return predicates.filter(expression, columnScope);
    }

    TypedTerm equal(Supplier<TypedTerm> left, Supplier<TypedTerm> right, ColumnScope columnScope) {
        return predicates.equal(left, right, columnScope);
    }

    private @Nullable TypedTerm constant(Expression expression, ColumnScope columnScope) {
        ConstantPool constants = compilation.constants;
        if (expression instanceof Expression.Text text) {
            return constants.given(text.value(), -1);
        }
        if (expression instanceof Expression.Word word) {
            return word(word.sql());
        }
        if (expression instanceof Expression.Temporal literal) {
            int scale = literal.type() == SqlType.DATE ? 0 : PortableType.MAX_SECOND_DIGITS;
            return converted(new DeclaredType(literal.type(), 0, scale, List.of()), literal.text());
        }
        if (expression instanceof Expression.Now now) {
            DeclaredType type = now.type();
            return converted(
                    type.type() == SqlType.TIME_WITH_TIME_ZONE
                            ? new DeclaredType(SqlType.TIME, 0, type.scale(), List.of())
                            : type,
                    compilation.draws().time().atOffset(ZoneOffset.UTC));
        }
        if (expression instanceof Expression.NextValue draw) {
            if (!compilation.schema.sequences().containsKey(draw.sequence())) {
                throw DatabaseSchema.noSequence(draw.sequence());
            }
            FunctionTranslator.requireSingle("NEXT VALUE", columnScope);
            return constants.typed(
                    PortableType.BIGINT, compilation.draws().next(DatabaseSchema.counter(draw.sequence())));
        }
        return null;
    }

    private TypedTerm word(String word) {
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

    private TypedTerm composite(Expression expression, ColumnScope columnScope) {
        if (expression instanceof Expression.Row row) {
            if (row.values().size() != 1) {
                throw DialectErrors.unsupported("A row value here");
            }
            return of(row.values().get(0), columnScope);
        }
        if (expression instanceof Expression.NewText text) {
            return of(text.value(), columnScope);
        }
        if (expression instanceof Expression.Cast cast) {
            return cast(of(cast.value(), columnScope), cast.type());
        }
        if (expression instanceof Expression.Case choice) {
            return cases(choice, columnScope);
        }
        if (expression instanceof Expression.Aggregate aggregate) {
            if (columnScope.grouping == null) {
                throw new SqlError("42803", "The aggregate " + aggregate.function() + " cannot stand here.");
            }
            return columnScope.grouping.aggregate(aggregate);
        }
        if (expression instanceof Expression.Subquery subquery) {
            return scalar(subquery.query(), columnScope);
        }
        TypedTerm test = predicates.of(expression, columnScope);
        if (test != null) {
            return test;
        }
        TypedTerm result = functions.of(expression, columnScope);
        if (result.type().family() == PortableType.Family.TEXT && result.constant() == null) {
            columnScope.texts.add(result::longest);
        }
        return result;
    }

    private TypedTerm scalar(QueryExpression query, ColumnScope columnScope) {
        TranslatedQuery rows = compilation.queries.subquery(query, columnScope, 1);
        if (!rows.single()) {
            // Whether an engine comes to a second row, and fails, would depend on its plan.
            throw DialectErrors.unsupported(
                    "A subquery that stands for one value but might give several",
                    "use an aggregate, a unique key or LIMIT 1");
        }
        TypedTerm value = rows.outputs().get(0).term();
        return TypedTerm.cast("(" + rows.sql() + ")", value.type()).noLongerThan(List.of(value));
    }

    private TypedTerm cases(Expression.Case choice, ColumnScope columnScope) {
        ZeroDivisorConditions divisors = compilation.zeroDivisors;
        List<ZeroDivisorConditions.Part> branches = new ArrayList<>();
        Function<Expression, TypedTerm> branch = result -> {
            branches.add(divisors.apart(() -> of(result, columnScope)));
            return branches.get(branches.size() - 1).term();
        };
        List<TypedTerm> results = all(choice.results(), branch);
        results.add(
                choice.otherwise() == null ? compilation.constants.given(null, -1) : branch.apply(choice.otherwise()));
        // PostgreSQL looks at ELSE first for the type of the whole.
        TypedTerm leading = results.get(results.get(results.size() - 1).isLoose() ? 0 : results.size() - 1);
        List<TypedTerm> unified = compilation.coercion.alternatives("CASE", results, leading);
        TypedTerm subject = choice.subject() == null ? null : of(choice.subject(), columnScope);
        List<TypedTerm> conditions = new ArrayList<>();
        Stream<String> whens = IntStream.range(0, choice.tests().size()).mapToObj(i -> {
            Expression test = choice.tests().get(i);
            TypedTerm when = divisors.where(
                    () -> noneHolds(conditions),
                    () -> subject == null
                            ? condition(test, columnScope)
                            : predicates.compare(subject, "=", of(test, columnScope)));
            divisors.addWhere(
                    () -> (i == 0 ? "" : noneHolds(conditions) + " AND ") + when.sql(),
                    branches.get(i).conditions());
            conditions.add(when);
            return "WHEN " + when.sql() + " THEN " + unified.get(i).sql();
        });
        TypedTerm last = unified.get(unified.size() - 1);
        TypedTerm chosen = TypedTerm.cast(
                        "CASE " + TranslatedQuery.join(whens, " ") + " ELSE " + last.sql() + " END", last.type())
                .noLongerThan(unified);
        if (last.type().padded()) {
            columnScope.texts.add(chosen::longest);
        }
        if (choice.otherwise() != null) {
            divisors.addWhere(
                    () -> noneHolds(conditions),
                    branches.get(branches.size() - 1).conditions());
        }
        return chosen;
    }

    static String noneHolds(List<TypedTerm> conditions) {
        return conditions.isEmpty()
                ? ""
                : Predicates.isNotTrue(TranslatedQuery.join(conditions.stream().map(TypedTerm::sql), " OR "));
    }

    private TypedTerm cast(TypedTerm term, DeclaredType declared) {
        PortableType to = PortableType.of(declared);
        PortableType from = term.type();
        TypedConstant constant = term.constant();
        if (declared.bare() && compilation.usesCurrentRules()) {
            if (constant != null && constant.value() != null) {
                return compilation.constants.given(PortableConversions.decimal(constant.value()), -1);
            }
            if (from.family() == PortableType.Family.EXACT) {
                return term.widened(PortableType.exact(SqlType.NUMERIC, from.whole(), from.scale())
                        .computedFrom(from));
            }
        }
        if (constant != null || from.family() == PortableType.Family.NULL) {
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
        if (to.family() == PortableType.Family.EXACT && from.family() == PortableType.Family.EXACT) {
            return ArithmeticTranslator.rounded("ROUND", term, to.name(), to.scale());
        }
        if (declared.isText()) {
            return TextFunctionTranslator.cut(TextFunctionTranslator.of(term), to, compilation.usesCurrentRules());
        }
        boolean narrows = from.family() == to.family()
                && (to.scale() < from.scale()
                        || to.size() < from.size()
                        || to.name() == SqlType.REAL
                        || to.name() == SqlType.BINARY
                        || !declared.labels().isEmpty());
        if (from.family() == PortableType.Family.TIMESTAMP && to.family() == PortableType.Family.DATE) {
            return TypedTerm.cast(compilation.coercion.local(term).sql(), to);
        }
        if (narrows || from.family() == PortableType.Family.TEXT || to.name() == SqlType.REAL) {
            throw DialectErrors.unsupported(
                    "Casting a column from " + from.name().sqlName() + " to " + declared.sql(),
                    "it could fail or round");
        }
        return compilation.coercion.toFamilyOf(to, term, "CAST").widened(to);
    }

    private TypedTerm converted(DeclaredType type, @Nullable Object value) {
        return compilation.converted(PortableType.of(type), type, value);
    }
}
