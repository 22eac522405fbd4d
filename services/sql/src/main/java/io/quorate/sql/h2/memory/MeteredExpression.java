package io.quorate.sql.h2.memory;

import java.util.function.Consumer;
import org.h2.engine.SessionLocal;
import org.h2.expression.Expression;
import org.h2.expression.ExpressionVisitor;
import org.h2.table.ColumnResolver;
import org.h2.table.TableFilter;
import org.h2.value.TypeInfo;
import org.h2.value.Value;

/** Wraps one of H2's expressions, and passes each value that it yields to a meter. */
final class MeteredExpression extends Expression {
    final Expression inner;
    private final Consumer<Value> meter;

    MeteredExpression(Expression inner, Consumer<Value> meter) {
        this.inner = inner;
        this.meter = meter;
    }

    @Override
    public Value getValue(SessionLocal session) {
        Value value = inner.getValue(session);
        meter.accept(value);
        return value;
    }

    @Override
    public TypeInfo getType() {
        return inner.getType();
    }

    @Override
    public void mapColumns(ColumnResolver resolver, int level, int state) {
        inner.mapColumns(resolver, level, state);
    }

    @Override
    public Expression optimize(SessionLocal session) {
        return this;
    }

    @Override
    public void setEvaluatable(TableFilter filter, boolean evaluatable) {
        inner.setEvaluatable(filter, evaluatable);
    }

    @Override
    public StringBuilder getUnenclosedSQL(StringBuilder sql, int flags) {
        return inner.getSQL(sql, flags);
    }

    @Override
    public void updateAggregate(SessionLocal session, int stage) {
        inner.updateAggregate(session, stage);
    }

    @Override
    public boolean isEverything(ExpressionVisitor visitor) {
        return inner.isEverything(visitor);
    }

    @Override
    public int getCost() {
        return inner.getCost();
    }
}
