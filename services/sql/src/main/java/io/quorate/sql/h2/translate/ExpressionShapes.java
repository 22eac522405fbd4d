package io.quorate.sql.h2.translate;

import io.quorate.sql.h2.translate.ConversionGuards.ShapedTerm;
import io.quorate.sql.h2.translate.ValueShape.Kind;
import io.quorate.sql.schema.TableNameScope;
import io.quorate.sql.syntax.DeclaredType;
import io.quorate.sql.syntax.Expression;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Infers the {@link ValueShape} of each expression in one SELECT or change, and records the {@link ConversionGuards} that its operands
 * need.
 */
final class ExpressionShapes {
    private static final ValueShape TRUTH = ValueShape.of(Kind.BOOLEAN);

    private final StatementShapes statement;
    private final ConversionGuards guards;
    private final OperationShapes operations;
    private final List<ValueShape> parameters;
    private final TableNameScope scope;
    private final ShapeScope shapeScope;

    /** How many IN, OR and NOT operators enclose the current expression. */
    private int listDepth;

    ExpressionShapes(StatementShapes statement, TableNameScope scope, ShapeScope shapeScope) {
        this.statement = statement;
        this.guards = statement.guards;
        this.operations = statement.operations;
        this.parameters = statement.parameters;
        this.scope = scope;
        this.shapeScope = shapeScope;
    }

    ShapedTerm of(Expression expression) {
        if (expression instanceof Expression.Row row && row.values().size() == 1) {
            return statement.deeper(() -> of(row.values().get(0)));
        }
        ValueShape shape = statement.known.get(expression);
        if (shape == null) {
            shape = statement.deeper(() -> shape(expression));
            statement.known.put(expression, shape);
        }
        return new ShapedTerm(shape, List.of(expression), false);
    }

    void condition(@Nullable Expression condition) {
        if (condition != null) {
            guards.convert(of(condition), Kind.BOOLEAN);
        }
    }

    private List<ShapedTerm> all(List<Expression> expressions) {
        List<ShapedTerm> terms = new ArrayList<>(expressions.size());
        for (Expression expression : expressions) {
            terms.add(of(expression));
        }
        return terms;
    }

    private ValueShape shape(Expression expression) {
        if (expression instanceof Expression.ColumnName column) {
            return column(column);
        }
        if (expression instanceof Expression.Word word) {
            return repeated(word, ValueShape.of(word));
        }
        if (expression instanceof Expression.Text text) {
            return repeated(text, ValueShape.of(Kind.TEXT, text.value().length()));
        }
        if (expression instanceof Expression.Parameter parameter) {
            return parameter.index() < parameters.size()
                    ? repeated(parameter, parameters.get(parameter.index()))
                    : new ValueShape(Kind.NONE, 0, Set.of(parameter.index()), false);
        }
        if (expression instanceof Expression.Subquery subquery) {
            return repeated(
                    subquery,
                    statement
                            .columns(subquery.query(), scope, shapeScope)
                            .get(0)
                            .shape());
        }
        if (expression instanceof Expression.Temporal literal) {
            SafeConversions.moment(literal.text());
            return ValueShape.of(DeclaredType.of(literal.type()));
        }
        if (expression instanceof Expression.Now now) {
            return ValueShape.of(now.type());
        }
        if (expression instanceof Expression.NextValue) {
            return ValueShape.of(Kind.BIGINT);
        }
        return expression instanceof Expression.Interval ? ValueShape.of(Kind.OTHER) : operation(expression);
    }

    private ValueShape operation(Expression expression) {
        if (expression instanceof Expression.Arithmetic sum) {
            return operations.arithmetic(of(sum.left()), sum.operator(), of(sum.right()));
        }
        if (expression instanceof Expression.Call call) {
            return operations.call(call, call.function(), all(call.arguments()));
        }
        if (expression instanceof Expression.Cast cast) {
            return operations.cast(of(cast.value()), cast.type());
        }
        if (expression instanceof Expression.NewText text) {
            return ValueShape.of(Kind.TEXT, of(text.value()).shape().size());
        }
        if (expression instanceof Expression.Trim trim) {
            return operations.trimmed(
                    all(trim.characters() == null ? List.of(trim.value()) : List.of(trim.value(), trim.characters())));
        }
        if (expression instanceof Expression.Extract extract) {
            operations.moment(of(extract.value()));
            return ValueShape.of(extract.field().equals("EPOCH") ? Kind.DECIMAL : Kind.INTEGER);
        }
        if (expression instanceof Expression.Case choice) {
            return cases(choice);
        }
        if (expression instanceof Expression.Aggregate aggregate) {
            return aggregate(aggregate);
        }
        if (expression instanceof Expression.Prefixed signed
                && signed.operator().length() == 1) {
            return operations.signed(of(signed.value()));
        }
        int list = mayBecomeList(expression) ? 1 : 0;
        listDepth += list;
        predicate(expression);
        listDepth -= list;
        return TRUTH;
    }

    /**
     * Whether H2 may turn the comparisons inside this test into an IN list. It does so for equalities joined by OR, and
     * NOT can turn an AND into an OR.
     */
    private static boolean mayBecomeList(Expression test) {
        return test instanceof Expression.In
                || test instanceof Expression.RowIn
                || (test instanceof Expression.Comparison comparison
                        && comparison.right() instanceof Expression.Quantified)
                || (test instanceof Expression.Connected connected
                        && connected.connective().equals("OR"))
                || (test instanceof Expression.Prefixed prefixed
                        && prefixed.operator().equals("NOT"));
    }

    private void predicate(Expression expression) {
        if (expression instanceof Expression.Comparison test) {
            compare(test, test.left(), List.of(test.right()));
        } else if (expression instanceof Expression.Between test) {
            compare(test, test.value(), List.of(test.low(), test.high()));
        } else if (expression instanceof Expression.RowIn test) {
            compare(test, test.row(), test.candidates());
        } else if (expression instanceof Expression.In test) {
            compare(
                    test,
                    test.value(),
                    test.candidates() instanceof Expression.Subquery rows
                            ? List.of(new Expression.Quantified(false, rows.query()))
                            : ((Expression.Row) test.candidates()).values());
        } else if (expression instanceof Expression.Connected connected) {
            connected.terms().forEach(this::condition);
        } else if (expression instanceof Expression.Like like) {
            all(List.of(like.value(), like.pattern(), like.escape())).forEach(term -> guards.convert(term, Kind.TEXT));
            guards.read(of(like.pattern()), ValueShape.KEY);
        } else if (expression instanceof Expression.Is test) {
            fields(test.value())
                    .forEach(term -> guards.convert(term, test.what().equals("NULL") ? term.kind() : Kind.BOOLEAN));
        } else if (expression instanceof Expression.Prefixed test) {
            if (test.operator().equals("NOT")) {
                condition(test.value());
            } else {
                statement.columns(((Expression.Subquery) test.value()).query(), scope, shapeScope);
            }
        } else {
            fields(expression);
        }
    }

    private void compare(Expression test, Expression value, List<Expression> others) {
        List<List<ShapedTerm>> rows = new ArrayList<>(List.of(fields(value)));
        others.forEach(other -> rows.add(fields(other)));
        boolean bySubquery = others.size() == 1 && others.get(0) instanceof Expression.Quantified;
        for (List<ShapedTerm> terms : StatementShapes.byColumn(rows)) {
            guards.compare(terms, test instanceof Expression.In && !bySubquery);
            if (bySubquery) {
                guards.among(test, terms.get(0), terms.get(1), statement.clocksChange);
            }
            if (isEqualityWithAll(test)) {
                guards.equalToAll(terms.get(0));
            }
            if (listDepth > 0 && statement.clocksChange) {
                (bySubquery ? terms.subList(0, 1) : terms).forEach(term -> guards.hideClockTime(term, terms));
            }
        }
    }

    private static boolean isEqualityWithAll(Expression test) {
        return test instanceof Expression.Comparison comparison
                && comparison.right() instanceof Expression.Quantified rows
                && rows.all()
                && comparison.operator().equals("=");
    }

    /** The values of a row, or the one value of anything else. */
    private List<ShapedTerm> fields(Expression expression) {
        if (expression instanceof Expression.Row row) {
            return row.values().size() == 1
                    ? statement.deeper(() -> fields(row.values().get(0)))
                    : all(row.values());
        }
        if (expression instanceof Expression.Quantified rows) {
            return statement.columns(rows.query(), scope, shapeScope);
        }
        if (expression instanceof Expression.Subquery row
                && scope.columns(row.query()).size() > 1) {
            List<ShapedTerm> columns = statement.columns(row.query(), scope, shapeScope);
            guards.noteSubqueryColumns(columns);
            return columns;
        }
        return List.of(of(expression));
    }

    private ValueShape column(Expression.ColumnName column) {
        ShapeScope.Named own = shapeScope.own(column);
        if (own != null) {
            shapeScope.carry(own);
            return own.shape();
        }
        ValueShape labelled = shapeScope.labelled(column);
        return labelled != null ? labelled : repeated(column, shapeScope.outside(column));
    }

    /**
     * Charges for a long literal, parameter or outer column in the select list, since H2 puts it into every row of the
     * result.
     */
    private ValueShape repeated(Expression expression, ValueShape shape) {
        if (shapeScope.carrying) {
            guards.read(new ShapedTerm(shape, List.of(expression), false), ValueShape.KEY);
        }
        return shape;
    }

    private ValueShape cases(Expression.Case choice) {
        if (choice.subject() == null) {
            choice.tests().forEach(this::condition);
        } else {
            compare(choice, choice.subject(), choice.tests());
        }
        List<ShapedTerm> results = all(choice.results());
        if (choice.otherwise() != null) {
            results.add(of(choice.otherwise()));
        }
        return guards.unify(results);
    }

    private ValueShape aggregate(Expression.Aggregate call) {
        shapeScope.aggregates = true;
        List<Expression> keys = new ArrayList<>();
        call.order().forEach(key -> keys.add(key.value()));
        Expression.Window window = call.window();
        if (window != null) {
            keys.addAll(window.partition());
            window.order().forEach(key -> keys.add(key.value()));
        }
        all(keys).forEach(key -> guards.read(key, ValueShape.KEY));
        condition(call.filter());
        return operations.aggregate(call, all(call.arguments()));
    }
}
