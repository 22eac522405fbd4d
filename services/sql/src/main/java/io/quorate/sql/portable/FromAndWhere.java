package io.quorate.sql.portable;

import io.quorate.sql.syntax.Expression;
import io.quorate.sql.syntax.Source;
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
    final Sources sources;
    final Join join;
    final DivisorSearch search;

    /** The text of the FROM clause alone. */
    final String joined;

    /** The text of the FROM clause followed by the WHERE clause. */
    final String from;

    /** Whether there is one table, and the condition only gives a constant for each column of its primary key. */
    final boolean byKeyAlone;

    FromAndWhere(Compilation compilation, Frame frame, List<Source> tables, @Nullable Expression where) {
        this.sources = new Sources(compilation, frame);
        this.joined = " FROM " + sources.write(tables);
        int mark = compilation.zeroDivisors.mark();
        int firstConjunct = frame.conjuncts.size();
        String filter =
                where == null ? "" : compilation.terms.filter(where, frame).sql();
        String postponed = Relation.join(sources.postponed.stream(), " AND ");
        this.from = DivisorSearch.where(joined, postponed, filter);
        this.search = new DivisorSearch(compilation, joined, from);
        for (String condition : compilation.zeroDivisors.takeOfRowsSince(mark)) {
            search.inJoinedRows(postponed, condition);
        }
        for (String condition : sources.postponedZeroDivisors) {
            search.inJoinedRows(
                    Frame.Conjunct.withoutDivisions(frame.conjuncts.subList(firstConjunct, frame.conjuncts.size())),
                    condition);
        }
        Route route = new Route(frame, sources);
        compilation.context.afford(route.steps());
        this.join = new Join(compilation.constants, frame, sources.members, route.all());
        List<Constant> start = route.soughtStart();
        boolean whole = !start.isEmpty()
                && start.size() == sources.members.get(0).primaryKey().size();
        for (Sources.Member member : sources.members) {
            if (member.table() != null) {
                compilation.reads(new Plan.Read(member.table().name(), start, whole));
            }
        }
        List<@Nullable Expression> tests =
                where instanceof Expression.Connected all ? all.terms() : Collections.singletonList(where);
        this.byKeyAlone = whole
                && tests.size() == start.size()
                && tests.stream().allMatch(Expression.Comparison.class::isInstance);
    }

    /** Records the conditions under which the ON clauses of a join divide by zero, and returns the cost of testing them. */
    static Bound.Estimate seekZeroDivisors(Compilation compilation, Frame frame, Source joined) {
        FromAndWhere rows = new FromAndWhere(compilation, frame, List.of(joined), null);
        return sizes -> {
            Bound found = rows.join.bound(sizes, rows.from.length(), 0);
            return new Bound(1, found.steps() * rows.search.divisions(), found.bytes());
        };
    }
}
