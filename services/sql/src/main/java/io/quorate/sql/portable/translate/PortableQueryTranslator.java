package io.quorate.sql.portable.translate;

import io.quorate.sql.portable.translate.dialect.DialectErrors;
import io.quorate.sql.portable.translate.plan.OffsetAndLimit;
import io.quorate.sql.portable.translate.plan.QueryPlan;
import io.quorate.sql.portable.translate.plan.TranslatedQuery;
import io.quorate.sql.portable.translate.plan.TypedTerm;
import io.quorate.sql.schema.TableDefinition;
import io.quorate.sql.schema.TableNameScope;
import io.quorate.sql.syntax.Expression;
import io.quorate.sql.syntax.QueryBody;
import io.quorate.sql.syntax.QueryExpression;
import io.quorate.sql.syntax.SqlError;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Translates whole queries and subqueries: their ORDER BY and limits, and VALUES. It hands each SELECT to
 * {@link SelectTranslator}, and each set operation to {@link SetOperationTranslator}.
 */
final class PortableQueryTranslator {
    /** H2 and HSQLDB plan a subquery in FROM anew for each one around it. */
    private static final int MAX_DERIVED_DEPTH = 6;

    /** What becomes of a query's order. */
    private enum Use {
        /** A client sees it. */
        RESULT,
        /** The query that has it in FROM keeps it. */
        SOURCE,
        /** The UNION ALL that it is a part of keeps it. */
        BRANCH,
        /** It only decides which rows a limit leaves. */
        SET;

        boolean keepsOrder() {
            return this == SOURCE || this == BRANCH;
        }
    }

    private final StatementCompilation compilation;
    private @Nullable TableDefinition locked;
    private int @Nullable [] copied;
    private int derivedDepth;

    PortableQueryTranslator(StatementCompilation compilation) {
        this.compilation = compilation;
    }

    QueryPlan.Outermost outermost(QueryExpression query, long maxRows) {
        TranslatedQuery rows = query(
                query,
                new TableNameScope(compilation.schema),
                null,
                Use.RESULT,
                maxRows > 0 ? maxRows : OffsetAndLimit.NO_LIMIT);
        return new QueryPlan.Outermost(rows.sql(), rows.outputs(), rows.estimate(), locked, false, copied);
    }

    /** Translates a query within an expression. It must have this many columns, unless that is 0. */
    TranslatedQuery subquery(QueryExpression query, ColumnScope around, int columns) {
        return noted(query(query, around.scope, around, Use.SET, OffsetAndLimit.NO_LIMIT), around, columns);
    }

    /** Translates EXISTS as a test that is true if the query has a row, and otherwise false or unknown. */
    TypedTerm exists(QueryExpression query, ColumnScope around) {
        TranslatedQuery rows;
        if (compilation.usesCurrentRules() && query.isOnlyBody() && query.body() instanceof QueryBody.Select body) {
            SelectTranslator select = compilation.deeper(
                    () -> SelectTranslator.of(compilation, new ColumnScope(around.scope, around), body, List.of()));
            TypedTerm membership = select.asMembership();
            if (membership != null) {
                around.namedAfterGrouping |= around.grouping != null && around.isUsedBy(membership.sql());
                around.subqueries.add(new ColumnScope.Inner(select.estimate(), false));
                return membership;
            }
            rows = noted(select.relation(false, false, OffsetAndLimit.NONE), around, 0);
        } else {
            rows = subquery(query, around, 0);
        }
        return TypedTerm.test("EXISTS (" + rows.sql() + ")");
    }

    private static TranslatedQuery noted(TranslatedQuery rows, ColumnScope around, int columns) {
        if (columns > 0 && rows.outputs().size() != columns) {
            throw new SqlError("21S02", "This subquery must have one column.");
        }
        String sql = rows.sql();
        around.namedAfterGrouping |= around.grouping != null && around.isUsedBy(sql);
        // HSQLDB runs an EXISTS again for each row, whatever it names.
        around.subqueries.add(new ColumnScope.Inner(
                rows.estimate(), columns == 0 || around.isUsedBy(sql) || around.isOuterUsedBy(sql)));
        return rows;
    }

    TranslatedQuery derived(QueryExpression query, TableNameScope scope) {
        if (++derivedDepth > MAX_DERIVED_DEPTH) {
            throw SqlError.limit("views and subqueries within one another in FROM", MAX_DERIVED_DEPTH);
        }
        TranslatedQuery rows = query(
                query,
                scope,
                new ColumnScope(scope, null),
                compilation.usesCurrentRules() ? Use.SOURCE : Use.SET,
                OffsetAndLimit.NO_LIMIT);
        derivedDepth--;
        return rows;
    }

    private TranslatedQuery query(
            QueryExpression query, TableNameScope outside, @Nullable ColumnScope around, Use use, long maxRows) {
        boolean shows = use == Use.RESULT;
        TableNameScope scope = outside.inside(query);
        boolean ordered = shows || query.isCut();
        if (!ordered && query.order().isEmpty()) {
            return body(query.body(), scope, around, use);
        }
        if (!compilation.usesCurrentRules()
                && query.order().isEmpty()
                && query.body() instanceof QueryExpression inner
                && !inner.order().isEmpty()) {
            throw SqlError.refused("ORDER BY inside parentheses with only LIMIT or WITH outside", "move it out");
        }
        QueryBody.Select body =
                query.body() instanceof QueryBody.Select select ? select : QueryBody.selectAll(query.body());
        SelectTranslator select = compilation.deeper(
                () -> SelectTranslator.of(compilation, new ColumnScope(scope, around), body, query.order()));
        if (query.forUpdate()) {
            locked = select.addKey();
        }
        if (shows && !query.isCut()) {
            copied = select.copied();
        }
        long offset = count(query.offset(), 0, scope);
        long most = Math.min(maxRows, count(query.fetch(), OffsetAndLimit.NO_LIMIT, scope));
        if (use == Use.SOURCE && !query.isCut()) {
            select.flagZeroDivisors();
        }
        return select.relation(ordered && most > 0, use.keepsOrder() && most > 0, new OffsetAndLimit(offset, most));
    }

    private long count(@Nullable Expression count, long otherwise, TableNameScope scope) {
        Long rows = count == null
                ? null
                : FunctionTranslator.whole(
                        compilation, compilation.terms.of(count, new ColumnScope(scope, null)), "A limit");
        if (rows == null) {
            return otherwise;
        }
        if (rows < 0) {
            throw new SqlError("22023", "LIMIT and OFFSET cannot be negative.");
        }
        return Math.min(rows, OffsetAndLimit.NO_LIMIT);
    }

    private TranslatedQuery body(QueryBody body, TableNameScope scope, @Nullable ColumnScope around, Use use) {
        return compilation.deeper(() -> {
            if (body instanceof QueryBody.Select select) {
                SelectTranslator rows =
                        SelectTranslator.of(compilation, new ColumnScope(scope, around), select, List.of());
                if (use == Use.SOURCE) {
                    rows.flagZeroDivisors();
                }
                return rows.relation(false, use.keepsOrder(), OffsetAndLimit.NONE);
            }
            if (body instanceof QueryBody.Combination both) {
                if (use.keepsOrder() && scope.inheritsOrder(both)) {
                    return SetOperationTranslator.oneAfterAnother(
                            compilation,
                            SetOperationTranslator.branches(both).stream()
                                    .map(branch -> body(branch, scope, around, Use.BRANCH))
                                    .toList());
                }
                TranslatedQuery left = body(both.left(), scope, around, Use.SET);
                return SetOperationTranslator.of(
                        compilation, left, both.operator(), body(both.right(), scope, around, Use.SET));
            }
            return body instanceof QueryBody.Values values
                    ? values(values, scope)
                    : query((QueryExpression) body, scope, around, use, OffsetAndLimit.NO_LIMIT);
        });
    }

    private TranslatedQuery values(QueryBody.Values values, TableNameScope scope) {
        ColumnScope columnScope = new ColumnScope(scope, new ColumnScope(scope, null));
        int width = values.rows().get(0).values().size();
        if (values.rows().stream().anyMatch(row -> row.values().size() != width)) {
            throw new SqlError("21S02", "Each row of VALUES must have as many values.");
        }
        String alias = compilation.alias();
        List<List<TypedTerm>> columns = new ArrayList<>();
        List<TranslatedQuery.Output> outputs = new ArrayList<>();
        for (int i = 0; i < width; i++) {
            int column = i;
            columns.add(compilation.coercion.unified(
                    "VALUES",
                    compilation.terms.all(
                            values.rows().stream()
                                    .map(row -> row.values().get(column))
                                    .toList(),
                            columnScope)));
            outputs.add(new TranslatedQuery.Output(
                    "C" + (i + 1),
                    TypedTerm.of(alias + ".v" + i, columns.get(i).get(0).type())));
        }
        if (!columnScope.subqueries.isEmpty()) {
            throw DialectErrors.unsupported("A subquery in VALUES, other than those of INSERT,");
        }
        Stream<String> rows = IntStream.range(0, values.rows().size())
                .mapToObj(row -> "("
                        + TranslatedQuery.join(
                                columns.stream().map(column -> column.get(row).sql()), ", ") + ")");
        String from = " FROM (VALUES " + TranslatedQuery.join(rows, ", ") + ") " + alias
                + IntStream.range(0, width).mapToObj(i -> "v" + i).collect(Collectors.joining(", ", " (", ")"));
        return new TranslatedQuery(
                outputs,
                conversions -> "SELECT "
                        + TranslatedQuery.list(IntStream.range(0, width)
                                .mapToObj(i ->
                                        conversions.get(i).apply(outputs.get(i).term()))
                                .toList())
                        + from,
                sizes -> columnScope.once(sizes, values.rows().size()),
                values.rows().size() == 1,
                List.of(),
                List.of());
    }
}
