package io.quorate.sql.h2.memory;

import io.quorate.sql.h2.internals.H2Reflection;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.h2.command.Prepared;
import org.h2.command.dml.SetClauseList;
import org.h2.command.query.Query;
import org.h2.command.query.QueryOrderBy;
import org.h2.command.query.SelectUnion;
import org.h2.expression.Expression;
import org.h2.expression.aggregate.AbstractAggregate;
import org.h2.expression.aggregate.Aggregate;
import org.h2.expression.analysis.DataAnalysisOperation;
import org.h2.expression.analysis.Window;
import org.h2.expression.analysis.WindowFunction;
import org.h2.index.IndexCondition;
import org.h2.index.QueryExpressionIndex;
import org.h2.table.TableFilter;
import org.jspecify.annotations.Nullable;

/**
 * Walks the tree of a statement that H2 has prepared. H2's own visitors do not reveal the queries in it, so this
 * follows the fields of the nodes by reflection.
 */
final class PreparedTreeWalker {
    private static final List<Class<?>> NODES = List.of(
            Prepared.class,
            Expression.class,
            TableFilter.class,
            IndexCondition.class,
            QueryExpressionIndex.class,
            Window.class,
            QueryOrderBy.class);

    /**
     * The package of H2's nodes for INSERT, UPDATE and the like. They are matched by package, because some are not
     * public.
     */
    private static final String CHANGES = SetClauseList.class.getPackageName();

    private static final Field PARTITION = H2Reflection.field(Window.class, "partitionBy");
    private static final Field AGGREGATED = H2Reflection.field(AbstractAggregate.class, "args");
    private static final Field AGGREGATE_ORDER = H2Reflection.field(Aggregate.class, "orderByList");
    private static final Field WINDOWED = H2Reflection.field(WindowFunction.class, "args");

    /** The fields of a class of nodes that can lead to others, and none for any other class. */
    private static final ClassValue<List<Field>> BRANCHES = new ClassValue<>() {
        @Override
        protected List<Field> computeValue(Class<?> type) {
            List<Field> fields = new ArrayList<>();
            for (Class<?> owner = type; isNode(type) && owner != Object.class; owner = owner.getSuperclass()) {
                for (Field field : owner.getDeclaredFields()) {
                    if (!Modifier.isStatic(field.getModifiers())
                            && !field.getType().isPrimitive()) {
                        fields.add(H2Reflection.field(owner, field.getName()));
                    }
                }
            }
            return fields;
        }
    };

    private PreparedTreeWalker() {}

    /** Returns the nodes reachable from a root that are not yet in {@code seen}, and adds them to it. */
    static List<Object> nodes(Object root, Set<Object> seen) {
        List<Object> nodes = new ArrayList<>();
        Deque<Object> open = new ArrayDeque<>(List.of(root));
        while (!open.isEmpty()) {
            Object next = open.pop();
            List<Field> branches = BRANCHES.get(next.getClass());
            if (next instanceof Object[] array) {
                Stream.of(array).filter(Objects::nonNull).forEach(open::push);
            } else if (next instanceof List<?> list) {
                list.stream().filter(Objects::nonNull).forEach(open::push);
            } else if (!branches.isEmpty() && seen.add(next)) {
                nodes.add(next);
                branches.stream()
                        .flatMap(field -> Stream.ofNullable(H2Reflection.get(field, next)))
                        .forEach(open::push);
            }
        }
        return nodes;
    }

    /** The queries that a UNION or the like combines, or else the query itself. */
    static List<Query> parts(Query query) {
        List<Query> parts = new ArrayList<>();
        Deque<Query> open = new ArrayDeque<>(List.of(query));
        while (!open.isEmpty()) {
            Query next = open.pop();
            if (next instanceof SelectUnion union) {
                open.push(union.getRight());
                open.push(union.getLeft());
            } else {
                parts.add(next);
            }
        }
        return parts;
    }

    /** Replaces the arguments of an aggregate or a window function, and the keys of its order and its partition. */
    static void replaceOperands(DataAnalysisOperation function, UnaryOperator<Expression> change) {
        if (H2Reflection.get(function instanceof WindowFunction ? WINDOWED : AGGREGATED, function)
                instanceof Expression[] arguments) {
            Arrays.asList(arguments).replaceAll(change);
        }
        if (function instanceof Aggregate) {
            replaceKeys(H2Reflection.get(AGGREGATE_ORDER, function), change);
        }
        Window window = function.getOverCondition();
        if (window != null) {
            replaceKeys(window.getOrderBy(), change);
            if (H2Reflection.get(PARTITION, window) instanceof List<?> keys) {
                H2Reflection.set(
                        PARTITION,
                        window,
                        new ArrayList<>(keys.stream()
                                .map(key -> change.apply((Expression) key))
                                .toList()));
            }
        }
    }

    private static void replaceKeys(@Nullable Object order, UnaryOperator<Expression> change) {
        if (order instanceof List<?> keys) {
            keys.forEach(key -> ((QueryOrderBy) key).expression = change.apply(((QueryOrderBy) key).expression));
        }
    }

    private static boolean isNode(Class<?> type) {
        return !type.isArray()
                && !type.isEnum()
                && (type.getPackageName().equals(CHANGES)
                        || NODES.stream().anyMatch(node -> node.isAssignableFrom(type)));
    }
}
