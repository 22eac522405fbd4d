package io.quorate.sql.portable.translate;

import io.quorate.sql.portable.translate.plan.OffsetAndLimit;
import io.quorate.sql.portable.translate.plan.TranslatedQuery;
import io.quorate.sql.portable.translate.plan.TypedTerm;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Turns the conditions under which one SELECT divides by zero into subqueries that look for such a row or group, and
 * adds those to the statement's {@link ZeroDivisorConditions}.
 */
final class ZeroDivisorSearch {
    private final StatementCompilation compilation;
    private final String joined;
    private final String from;
    private int divisions;

    /**
     * @param joined the FROM clause of the SELECT
     * @param from the same, followed by its WHERE clause
     */
    ZeroDivisorSearch(StatementCompilation compilation, String joined, String from) {
        this.compilation = compilation;
        this.joined = joined;
        this.from = from;
    }

    /** Appends a WHERE clause with whichever of the two conditions are not empty. */
    static String where(String joined, String one, String other) {
        String both = TranslatedQuery.join(Stream.of(one, other).filter(condition -> !condition.isEmpty()), " AND ");
        return both.isEmpty() ? joined : joined + " WHERE " + both;
    }

    /** How many divisions must be searched for. Each search costs about as much as the SELECT itself. */
    int divisions() {
        return divisions;
    }

    /**
     * Notes that the statement fails if a joined row passes the test and meets the condition, whether or not WHERE
     * keeps that row.
     */
    void inJoinedRows(String test, String zeroDivisor) {
        compilation.zeroDivisors.addIfAnyRow(where(joined, test, zeroDivisor));
        divisions++;
    }

    /** Notes that the statement fails if one of its rows meets any of these conditions. */
    void inRows(List<String> zeroDivisors) {
        if (!zeroDivisors.isEmpty()) {
            compilation.zeroDivisors.addIfAnyRow(
                    from + (from.equals(joined) ? " WHERE " : " AND ") + ZeroDivisorConditions.either(zeroDivisors));
            divisions += zeroDivisors.size();
        }
    }

    /** Notes that the statement fails if one of its first rows in this order meets any of these conditions. */
    void inFirstRows(List<String> zeroDivisors, String orderBy, long rows) {
        String alias = compilation.alias();
        compilation.zeroDivisors.addIfAnyRow(
                " FROM (SELECT " + TranslatedQuery.list(List.of(ZeroDivisorConditions.asFlag(zeroDivisors)))
                        + from + orderBy + new OffsetAndLimit(0, rows).sql() + ") " + alias
                        + " WHERE " + alias + "." + TranslatedQuery.name(0) + " = 1");
        divisions += zeroDivisors.size();
    }

    /**
     * Notes that the statement fails if a group that passes the test meets any of these conditions. A division inside a
     * grouping key is skipped, since the rows have been searched for it.
     */
    void inGroups(GroupByTranslator grouping, List<String> zeroDivisors, @Nullable TypedTerm test) {
        List<String> own = zeroDivisors.stream().filter(grouping::covers).toList();
        if (!own.isEmpty()) {
            TypedTerm condition = TypedTerm.test(
                    "@*@ >= 0 AND " + (test == null ? "" : test.sql() + " AND ") + ZeroDivisorConditions.either(own));
            compilation.zeroDivisors.addIfAnyGroup(grouping.around(from) + " HAVING "
                    + grouping.over(condition).sql());
            divisions += own.size();
        }
    }

    /** Makes a column that is 1 where any of these conditions holds, which leaves the search to the enclosing query. */
    TypedTerm flag(List<String> zeroDivisors) {
        TypedTerm flag = compilation.charged(ZeroDivisorConditions.asFlag(zeroDivisors));
        divisions += zeroDivisors.size();
        return flag;
    }
}
