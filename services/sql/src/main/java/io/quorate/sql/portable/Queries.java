package io.quorate.sql.portable;

import io.quorate.sql.schema.Scope;
import io.quorate.sql.schema.Table;
import io.quorate.sql.syntax.Body;
import io.quorate.sql.syntax.Expression;
import io.quorate.sql.syntax.Query;
import io.quorate.sql.syntax.SqlError;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Translates whole queries and subqueries: their ORDER BY and limits, and VALUES. It hands each SELECT to
 * {@link Select}, and each set operation to {@link Combinations}.
 */
final class Queries {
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

    private final Compilation compilation;
    private @Nullable Table locked;
    private int @Nullable [] copied;
    private int derivedDepth;

    Queries(Compilation compilation) {
        this.compilation = compilation;
    }

    Plan.Outermost outermost(Query query, long maxRows) {
        Relation rows =
                query(query, new Scope(compilation.schema), null, Use.RESULT, maxRows > 0 ? maxRows : Cut.NO_LIMIT);
        return new Plan.Outermost(rows.sql(), rows.outputs(), rows.estimate(), locked, false, copied);
    }

    /** Translates a query within an expression. It must have this many columns, unless that is 0. */
    Relation subquery(Query query, Frame around, int columns) {
        return noted(query(query, around.scope, around, Use.SET, Cut.NO_LIMIT), around, columns);
    }

    /** Translates EXISTS as a test that is true if the query has a row, and otherwise false or unknown. */
    Term exists(Query query, Frame around) {
        Relation rows;
        if (compilation.isCorrected() && query.isOnlyBody() && query.body() instanceof Body.Select body) {
            Select select =
                    compilation.deeper(() -> Select.of(compilation, new Frame(around.scope, around), body, List.of()));
            Term membership = select.asMembership();
            if (membership != null) {
                around.namedAfterGrouping |= around.grouping != null && around.isUsedBy(membership.sql());
                around.subqueries.add(new Frame.Inner(select.estimate(), false));
                return membership;
            }
            rows = noted(select.relation(false, false, Cut.NONE), around, 0);
        } else {
            rows = subquery(query, around, 0);
        }
        return Term.test("EXISTS (" + rows.sql() + ")");
    }

    private static Relation noted(Relation rows, Frame around, int columns) {
        if (columns > 0 && rows.outputs().size() != columns) {
            throw new SqlError("21S02", "This subquery must have one column.");
        }
        String sql = rows.sql();
        around.namedAfterGrouping |= around.grouping != null && around.isUsedBy(sql);
        // HSQLDB runs an EXISTS again for each row, whatever it names.
        around.subqueries.add(
                new Frame.Inner(rows.estimate(), columns == 0 || around.isUsedBy(sql) || around.isOuterUsedBy(sql)));
        return rows;
    }

    Relation derived(Query query, Scope scope) {
        if (++derivedDepth > MAX_DERIVED_DEPTH) {
            throw SqlError.limit("views and subqueries within one another in FROM", MAX_DERIVED_DEPTH);
        }
        Relation rows = query(
                query, scope, new Frame(scope, null), compilation.isCorrected() ? Use.SOURCE : Use.SET, Cut.NO_LIMIT);
        derivedDepth--;
        return rows;
    }

    private Relation query(Query query, Scope outside, @Nullable Frame around, Use use, long maxRows) {
        boolean shows = use == Use.RESULT;
        Scope scope = outside.inside(query);
        boolean ordered = shows || query.isCut();
        if (!ordered && query.order().isEmpty()) {
            return body(query.body(), scope, around, use);
        }
        if (!compilation.isCorrected()
                && query.order().isEmpty()
                && query.body() instanceof Query inner
                && !inner.order().isEmpty()) {
            throw SqlError.refused("ORDER BY inside parentheses with only LIMIT or WITH outside", "move it out");
        }
        Body.Select body = query.body() instanceof Body.Select select ? select : Body.selectAll(query.body());
        Select select = compilation.deeper(() -> Select.of(compilation, new Frame(scope, around), body, query.order()));
        if (query.forUpdate()) {
            locked = select.addKey();
        }
        if (shows && !query.isCut()) {
            copied = select.copied();
        }
        long offset = count(query.offset(), 0, scope);
        long most = Math.min(maxRows, count(query.fetch(), Cut.NO_LIMIT, scope));
        if (use == Use.SOURCE && !query.isCut()) {
            select.flagZeroDivisors();
        }
        return select.relation(ordered && most > 0, use.keepsOrder() && most > 0, new Cut(offset, most));
    }

    private long count(@Nullable Expression count, long otherwise, Scope scope) {
        Long rows = count == null
                ? null
                : Calls.whole(compilation, compilation.terms.of(count, new Frame(scope, null)), "A limit");
        if (rows == null) {
            return otherwise;
        }
        if (rows < 0) {
            throw new SqlError("22023", "LIMIT and OFFSET cannot be negative.");
        }
        return Math.min(rows, Cut.NO_LIMIT);
    }

    private Relation body(Body body, Scope scope, @Nullable Frame around, Use use) {
        return compilation.deeper(() -> {
            if (body instanceof Body.Select select) {
                Select rows = Select.of(compilation, new Frame(scope, around), select, List.of());
                if (use == Use.SOURCE) {
                    rows.flagZeroDivisors();
                }
                return rows.relation(false, use.keepsOrder(), Cut.NONE);
            }
            if (body instanceof Body.Combination both) {
                if (use.keepsOrder() && scope.inheritsOrder(both)) {
                    return Combinations.oneAfterAnother(
                            compilation,
                            Combinations.branches(both).stream()
                                    .map(branch -> body(branch, scope, around, Use.BRANCH))
                                    .toList());
                }
                Relation left = body(both.left(), scope, around, Use.SET);
                return Combinations.of(compilation, left, both.operator(), body(both.right(), scope, around, Use.SET));
            }
            return body instanceof Body.Values values
                    ? values(values, scope)
                    : query((Query) body, scope, around, use, Cut.NO_LIMIT);
        });
    }

    private Relation values(Body.Values values, Scope scope) {
        Frame frame = new Frame(scope, new Frame(scope, null));
        int width = values.rows().get(0).values().size();
        if (values.rows().stream().anyMatch(row -> row.values().size() != width)) {
            throw new SqlError("21S02", "Each row of VALUES must have as many values.");
        }
        String alias = compilation.alias();
        List<List<Term>> columns = new ArrayList<>();
        List<Relation.Output> outputs = new ArrayList<>();
        for (int i = 0; i < width; i++) {
            int column = i;
            columns.add(compilation.coercion.unified(
                    "VALUES",
                    compilation.terms.all(
                            values.rows().stream()
                                    .map(row -> row.values().get(column))
                                    .toList(),
                            frame)));
            outputs.add(new Relation.Output(
                    "C" + (i + 1),
                    Term.of(alias + ".v" + i, columns.get(i).get(0).type())));
        }
        if (!frame.subqueries.isEmpty()) {
            throw Refusal.of("A subquery in VALUES, other than those of INSERT,");
        }
        Stream<String> rows = IntStream.range(0, values.rows().size())
                .mapToObj(row -> "("
                        + Relation.join(
                                columns.stream().map(column -> column.get(row).sql()), ", ") + ")");
        String from = " FROM (VALUES " + Relation.join(rows, ", ") + ") " + alias
                + IntStream.range(0, width).mapToObj(i -> "v" + i).collect(Collectors.joining(", ", " (", ")"));
        return new Relation(
                outputs,
                conversions -> "SELECT "
                        + Relation.list(IntStream.range(0, width)
                                .mapToObj(i ->
                                        conversions.get(i).apply(outputs.get(i).term()))
                                .toList())
                        + from,
                sizes -> frame.once(sizes, values.rows().size()),
                values.rows().size() == 1,
                List.of(),
                List.of());
    }
}
