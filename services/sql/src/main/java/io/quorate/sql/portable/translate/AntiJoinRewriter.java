package io.quorate.sql.portable.translate;

import io.quorate.sql.portable.translate.dialect.TableIndexes;
import io.quorate.sql.schema.ColumnDefinition;
import io.quorate.sql.schema.TableDefinition;
import io.quorate.sql.schema.TableNameScope;
import io.quorate.sql.syntax.Expression;
import io.quorate.sql.syntax.FromItem;
import io.quorate.sql.syntax.QueryBody;
import io.quorate.sql.syntax.QueryExpression;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Rewrites a LEFT JOIN that keeps only the rows without a match (an anti-join) as NOT EXISTS, where no index could find
 * the matches. As a join it would be charged for every pair of rows, whereas NOT EXISTS takes one pass over each table.
 */
final class AntiJoinRewriter {
    private AntiJoinRewriter() {}

    /** Returns the SELECT with NOT EXISTS if its last join is such a join, and otherwise unchanged. */
    static QueryBody.Select rewritten(QueryBody.Select select, TableNameScope scope) {
        if (select.from().size() != 1
                || select.where() == null
                || !(select.from().get(0) instanceof FromItem.Join join)
                || !join.kind().equals("LEFT")
                || join.on() == null
                || !(join.right() instanceof FromItem.Named right)
                || !right.columns().isEmpty()
                || !(scope.meaning(right) instanceof TableNameScope.Stored stored)) {
            return select;
        }
        TableDefinition table = stored.table();
        List<ColumnDefinition> equated = conjuncts(join.on())
                .flatMap(test -> test instanceof Expression.Comparison both
                                && both.operator().equals("=")
                        ? Stream.of(both.left(), both.right())
                        : Stream.empty())
                .flatMap(side -> field(side, right, table).stream())
                .toList();
        boolean indexed = TableIndexes.of(table).stream()
                .anyMatch(index -> equated.contains(table.field(index.columns().get(0))));
        boolean unpartnered = conjuncts(select.where())
                .flatMap(test -> test instanceof Expression.Is is
                                && !is.negated()
                                && is.what().equals("NULL")
                        ? field(is.value(), right, table).stream()
                        : Stream.empty())
                .anyMatch(field -> !field.nullable() || equated.contains(field));
        if (indexed || !unpartnered) {
            return select;
        }
        List<String> others = scope.columns(join.left());
        // An unqualified name that both sides have is an error in a join, but in a subquery it would silently mean the
        // right side's column.
        Set<String> shared = new HashSet<>(others);
        shared.retainAll(table.columns());
        // The right table is replaced by a row of NULLs. That has no primary key, so grouping by the key would no
        // longer allow its other columns.
        boolean mayGroupByKey = table.primaryKey().isPresent()
                && !select.groups().stream().allMatch(key -> isOthersColumn(key, others, right));
        if (mayName(join.on(), shared) || mayGroupByKey) {
            return select;
        }
        List<QueryBody.Item> nulls = table.fields().stream()
                .<QueryBody.Item>map(field -> new QueryBody.Output(
                        new Expression.Cast(new Expression.Word("NULL"), field.type()), field.name()))
                .toList();
        FromItem absent = new FromItem.Derived(query(nulls, List.of(), null), right.alias(), List.of());
        QueryExpression partners =
                query(List.of(new QueryBody.Output(new Expression.Word("1"), "1")), List.of(right), join.on());
        Expression none =
                new Expression.Prefixed("NOT", new Expression.Prefixed("EXISTS", new Expression.Subquery(partners)));
        return new QueryBody.Select(
                select.distinct(),
                select.items(),
                List.of(new FromItem.Join(join.left(), "CROSS", absent, null, List.of())),
                new Expression.Connected("AND", List.of(none, select.where())),
                select.groups(),
                select.having());
    }

    /** Whether an entry of GROUP BY is certainly a column of some other table. */
    private static boolean isOthersColumn(Expression key, List<String> others, FromItem.Named source) {
        return key instanceof Expression.ColumnName name
                && (name.table() == null
                        ? others.contains(name.name())
                        : !source.alias().equals(name.table()));
    }

    /** Whether an expression may use one of these column names without a qualifier. */
    private static boolean mayName(Expression expression, Set<String> names) {
        if (expression instanceof Expression.ColumnName name) {
            return name.table() == null && names.contains(name.name());
        }
        return operands(expression)
                .map(operands -> operands.stream().anyMatch(operand -> mayName(operand, names)))
                .orElse(!names.isEmpty());
    }

    /** The operands of the kinds of expression that are usual in a join condition. It is empty for any other kind. */
    private static Optional<List<Expression>> operands(Expression expression) {
        if (expression instanceof Expression.Comparison test) {
            return Optional.of(List.of(test.left(), test.right()));
        }
        if (expression instanceof Expression.Arithmetic sum) {
            return Optional.of(List.of(sum.left(), sum.right()));
        }
        if (expression instanceof Expression.In test) {
            return Optional.of(List.of(test.value(), test.candidates()));
        }
        if (expression instanceof Expression.Between test) {
            return Optional.of(List.of(test.value(), test.low(), test.high()));
        }
        if (expression instanceof Expression.Connected all) {
            return Optional.of(all.terms());
        }
        if (expression instanceof Expression.Row row) {
            return Optional.of(row.values());
        }
        if (expression instanceof Expression.Is test) {
            return Optional.of(List.of(test.value()));
        }
        if (expression instanceof Expression.Prefixed prefixed) {
            return Optional.of(List.of(prefixed.value()));
        }
        boolean constant = expression instanceof Expression.Word
                || expression instanceof Expression.Text
                || expression instanceof Expression.Temporal
                || expression instanceof Expression.Now
                || expression instanceof Expression.Parameter;
        return constant ? Optional.of(List.of()) : Optional.empty();
    }

    private static QueryExpression query(List<QueryBody.Item> items, List<FromItem> from, @Nullable Expression where) {
        return new QueryExpression(
                List.of(),
                new QueryBody.Select(false, items, from, where, List.of(), null),
                List.of(),
                null,
                null,
                false);
    }

    private static Stream<Expression> conjuncts(Expression condition) {
        if (condition instanceof Expression.Row row && row.values().size() == 1) {
            return conjuncts(row.values().get(0));
        }
        return condition instanceof Expression.Connected all && all.connective().equals("AND")
                ? all.terms().stream().flatMap(AntiJoinRewriter::conjuncts)
                : Stream.of(condition);
    }

    /** The field of this table that an expression names, if it is a qualified column name. */
    private static Optional<ColumnDefinition> field(Expression value, FromItem.Named source, TableDefinition table) {
        return value instanceof Expression.ColumnName name && source.alias().equals(name.table())
                ? table.find(name.name())
                : Optional.empty();
    }
}
