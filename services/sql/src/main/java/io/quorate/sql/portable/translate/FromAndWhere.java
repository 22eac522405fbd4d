package io.quorate.sql.portable.translate;

import io.quorate.sql.portable.translate.plan.CostBound;
import io.quorate.sql.portable.translate.plan.QueryPlan;
import io.quorate.sql.portable.translate.plan.TranslatedQuery;
import io.quorate.sql.portable.translate.plan.TypedConstant;
import io.quorate.sql.syntax.Expression;
import io.quorate.sql.syntax.FromItem;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The translated FROM and WHERE clauses of one SELECT, which decide the rows that the rest of it works on.
 *
 * <p>Creating one puts the tables' columns in scope, records the divisions by zero that its conditions might meet, and tells the
 * compilation which rows of which tables the statement reads.
 */
final class FromAndWhere {
    final FromTranslator sources;
    final JoinCostEstimator joinCost;
    final ZeroDivisorSearch search;

    /** The text of the FROM clause alone. */
    final String joined;

    /** The text of the FROM clause followed by the WHERE clause. */
    final String from;

    /** Whether there is one table, and the condition only gives a constant for each column of its primary key. */
    final boolean byKeyAlone;

    FromAndWhere(
            StatementCompilation compilation,
            ColumnScope columnScope,
            List<FromItem> tables,
            @Nullable Expression where) {
        this.sources = new FromTranslator(compilation, columnScope);
        this.joined = " FROM " + sources.write(tables);
        int mark = compilation.zeroDivisors.mark();
        int firstConjunct = columnScope.conjuncts.size();
        String filter = where == null
                ? ""
                : compilation.terms.filter(where, columnScope).sql();
        String postponed = TranslatedQuery.join(sources.postponed.stream(), " AND ");
        this.from = ZeroDivisorSearch.where(joined, postponed, filter);
        this.search = new ZeroDivisorSearch(compilation, joined, from);
        for (String condition : compilation.zeroDivisors.takeOfRowsSince(mark)) {
            search.inJoinedRows(postponed, condition);
        }
        for (String condition : sources.postponedZeroDivisors) {
            search.inJoinedRows(
                    ColumnScope.Conjunct.withoutDivisions(
                            columnScope.conjuncts.subList(firstConjunct, columnScope.conjuncts.size())),
                    condition);
        }
        JoinFanOut route = new JoinFanOut(columnScope, sources);
        compilation.context.afford(route.steps());
        this.joinCost = new JoinCostEstimator(compilation.constants, columnScope, sources.members, route.all());
        List<TypedConstant> start = route.soughtStart();
        boolean whole = !start.isEmpty()
                && start.size() == sources.members.get(0).primaryKey().size();
        for (FromTranslator.Member member : sources.members) {
            if (member.table() != null) {
                compilation.reads(new QueryPlan.Read(member.table().name(), start, whole));
            }
        }
        List<@Nullable Expression> tests =
                where instanceof Expression.Connected all ? all.terms() : Collections.singletonList(where);
        this.byKeyAlone = whole
                && tests.size() == start.size()
                && tests.stream().allMatch(Expression.Comparison.class::isInstance);
    }

    /** Records the conditions under which the ON clauses of a join divide by zero, and returns the cost of testing them. */
    static CostBound.Estimate seekZeroDivisors(
            StatementCompilation compilation, ColumnScope columnScope, FromItem joined) {
        FromAndWhere rows = new FromAndWhere(compilation, columnScope, List.of(joined), null);
        return sizes -> {
            CostBound found = rows.joinCost.bound(sizes, rows.from.length(), 0);
            return new CostBound(1, found.steps() * rows.search.divisions(), found.bytes());
        };
    }
}
