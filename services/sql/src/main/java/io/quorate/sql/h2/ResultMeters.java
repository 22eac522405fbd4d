package io.quorate.sql.h2;

import io.quorate.sql.engine.WorkingMemory;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.h2.command.Command;
import org.h2.command.query.Select;
import org.h2.command.query.SelectGroups;
import org.h2.engine.SessionLocal;
import org.h2.expression.Expression;
import org.h2.expression.ExpressionColumn;
import org.h2.expression.ExpressionVisitor;
import org.h2.expression.Parameter;
import org.h2.expression.ValueExpression;
import org.h2.expression.aggregate.AbstractAggregate;
import org.h2.expression.aggregate.Aggregate;
import org.h2.expression.aggregate.AggregateType;
import org.h2.expression.analysis.DataAnalysisOperation;
import org.h2.expression.analysis.Window;
import org.h2.index.RecursiveIndex;
import org.h2.table.ColumnResolver;
import org.h2.table.TableFilter;
import org.h2.value.TypeInfo;
import org.h2.value.Value;
import org.jspecify.annotations.Nullable;

/**
 * Puts meters into the tree that H2 has prepared, wherever a row, a group or a computed value is kept until a result is complete.
 * They change no plan and no value. What is kept is counted once and never given back, also if H2 runs a subquery again.
 */
final class ResultMeters {
    /** A row's entry in the list, the partition and the results of one window function. */
    private static final long WINDOW_BYTES = 160;

    /** A value's entry in an aggregate that keeps them all. */
    private static final long COLLECTED_BYTES = 64;

    /** LISTAGG also keeps its order and its separator, and copies each text twice on the way to its result. */
    private static final long LISTED_BYTES = 256;

    private static final int LISTED_COPIES = 3;
    private static final long VALUE_BYTES = 32;

    private static final Field CONDITION = Internals.field(Select.class, "condition");
    private static final Field GROUP_KEYS = Internals.field(Select.class, "groupIndex");
    private static final Field GROUP_DATA = Internals.field(Select.class, "groupData");
    private static final Field GROUPS =
            Internals.field(SelectGroups.getInstance(null, null, true, null).getClass(), "groupByData");
    private static final Field OWNER = Internals.field(DataAnalysisOperation.class, "select");
    private static final Field ARGUMENTS = Internals.field(AbstractAggregate.class, "args");

    private static final Field DISTINCT = Internals.field(AbstractAggregate.class, "distinct");

    private final Allocations allocations;
    private final Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());

    /** H2 parses a recursive query only when it first reads it. */
    private final List<RecursiveIndex> unparsed = new ArrayList<>();

    private @Nullable Command metered;

    ResultMeters(Allocations allocations) {
        this.allocations = allocations;
    }

    /** Meters whatever of the session's running statement has no meter yet. */
    void attach(SessionLocal session) {
        if (metered == null) {
            metered = session.getCurrentCommand();
            if (metered != null) {
                meter(metered);
            }
        }
        for (int i = unparsed.size() - 1; i >= 0; i--) {
            if (unparsed.get(i).getQuery() != null) {
                meter(unparsed.remove(i).getQuery());
            }
        }
    }

    private void meter(Object root) {
        List<Object> nodes = PreparedTree.nodes(root, seen);
        Map<Object, Long> perRow = new IdentityHashMap<>();
        for (Object node : nodes) {
            if (node instanceof DataAnalysisOperation function) {
                perRow.merge(Internals.get(OWNER, function), meter(function), Long::sum);
            } else if (node instanceof RecursiveIndex recursion && recursion.getQuery() == null) {
                unparsed.add(recursion);
            }
        }
        for (Object node : nodes) {
            if (node instanceof Select select) {
                new SelectMeter(select, perRow.getOrDefault(select, 0L)).install();
            }
        }
    }

    /** Meters the values that an aggregate or a window function keeps, and returns what else it keeps for each row. */
    private long meter(DataAnalysisOperation function) {
        Window window = function.getOverCondition();
        AggregateType type = function instanceof Aggregate aggregate ? aggregate.getAggregateType() : null;
        boolean collects =
                function instanceof AbstractAggregate && Boolean.TRUE.equals(Internals.get(DISTINCT, function));
        boolean lists = type == AggregateType.LISTAGG;
        if (window != null || collects || lists) {
            PreparedTree.replaceOperands(
                    function,
                    operand -> isShared(operand) && !lists
                            ? operand
                            : new Metered(
                                    operand, value -> allocations.hold(bytesOf(value) * (lists ? LISTED_COPIES : 1))));
        } else if ((type == AggregateType.MIN || type == AggregateType.MAX)
                && !isShared(function.getSubexpression(0))) {
            Expression[] arguments = (Expression[]) Objects.requireNonNull(Internals.get(ARGUMENTS, function));
            arguments[0] = new Metered(arguments[0], value -> allocations.hold(bytesOf(value) - VALUE_BYTES));
        }
        return window != null ? WINDOW_BYTES : lists ? LISTED_BYTES : collects ? COLLECTED_BYTES : 0;
    }

    /** Whether its values exist anyway, in a table, in another result or in the statement. */
    private static boolean isShared(Expression expression) {
        Expression bare = expression.getNonAliasExpression();
        return bare instanceof ExpressionColumn || bare instanceof ValueExpression || bare instanceof Parameter;
    }

    private static long bytesOf(Value value) {
        return VALUE_BYTES
                + switch (value.getValueType()) {
                    case Value.CHAR, Value.VARCHAR -> VALUE_BYTES + 2L * StoredValues.length(value);
                    case Value.NUMERIC, Value.DECFLOAT ->
                        VALUE_BYTES + value.getType().getPrecision() / 2;
                    default -> (long) StoredValues.length(value);
                };
    }

    /** Counts the rows or the groups of one SELECT, as its condition lets rows through. */
    private final class SelectMeter {
        private final Select select;
        private final long rowBytes;
        private final long groupBytes;
        private int groups;

        /** The computed keys of the last row, which are kept only if it turns out to have begun a group. */
        private long keyBytes;

        SelectMeter(Select select, long functionBytes) {
            int width = select.getExpressions().size();
            this.select = select;
            this.rowBytes = select.isGroupQuery()
                    ? (select.isWindowQuery() ? 0 : functionBytes)
                    : WorkingMemory.ROW_BYTES + WorkingMemory.COLUMN_BYTES * width + functionBytes;
            this.groupBytes = WorkingMemory.GROUP_BYTES
                    + WorkingMemory.GROUP_COLUMN_BYTES * width
                    + (select.isWindowQuery() ? functionBytes : 0);
        }

        void install() {
            Expression condition = select.getCondition();
            Internals.set(
                    CONDITION,
                    select,
                    new Metered(condition == null ? ValueExpression.TRUE : condition, this::onTested));
            int[] keys = (int[]) Objects.requireNonNullElse(Internals.get(GROUP_KEYS, select), new int[0]);
            List<Expression> columns = select.getExpressions();
            for (int i = 0; i < columns.size(); i++) {
                int place = i;
                if (!isShared(columns.get(i))) {
                    boolean isKey = IntStream.of(keys).anyMatch(key -> key == place);
                    columns.set(
                            i,
                            new Metered(
                                    columns.get(i),
                                    isKey
                                            ? value -> keyBytes += bytesOf(value)
                                            : value -> allocations.hold(bytesOf(value))));
                }
            }
        }

        private void onTested(Value met) {
            if (!met.isTrue()) {
                return;
            }
            int before = groups;
            groups = select.isGroupQuery() ? countGroups() : 0;
            allocations.hold(rowBytes + (groups > before ? (groups - before) * groupBytes + keyBytes : 0));
            keyBytes = 0;
        }

        private int countGroups() {
            Object data = Internals.get(GROUP_DATA, select);
            return data != null && Internals.get(GROUPS, data) instanceof Map<?, ?> all ? all.size() : 0;
        }
    }

    /** An expression that shows each of its values to a meter. */
    private static final class Metered extends Expression {
        private final Expression inner;
        private final Consumer<Value> meter;

        Metered(Expression inner, Consumer<Value> meter) {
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
}
