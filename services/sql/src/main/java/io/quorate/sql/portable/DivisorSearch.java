package io.quorate.sql.portable;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns the divisions of one SELECT into questions about its rows and groups, for {@link ZeroDivisors}. */
final class DivisorSearch {
    private final Compilation compilation;
    private final String joined;
    private final String from;
    private int divisions;

    /**
     * @param joined the FROM of the SELECT
     * @param from the same, with its WHERE
     */
    DivisorSearch(Compilation compilation, String joined, String from) {
        this.compilation = compilation;
        this.joined = joined;
        this.from = from;
    }

    /** FROM, and WHERE with those of two conditions that are not empty. */
    static String where(String joined, String one, String other) {
        String both = Relation.join(Stream.of(one, other).filter(condition -> !condition.isEmpty()), " AND ");
        return both.isEmpty() ? joined : joined + " WHERE " + both;
    }

    /** How many of its divisions might be by zero. To find out costs about as much again for each. */
    int divisions() {
        return divisions;
    }

    /** Notes that the statement fails if a row that passes a test meets a condition, whatever WHERE says of that row. */
    void inJoinedRows(String test, String zeroDivisor) {
        compilation.zeroDivisors.addIfAnyRow(where(joined, test, zeroDivisor));
        divisions++;
    }

    /** Notes that the statement fails if one of its rows meets any of these conditions. */
    void inRows(List<String> zeroDivisors) {
        if (!zeroDivisors.isEmpty()) {
            compilation.zeroDivisors.addIfAnyRow(
                    from + (from.equals(joined) ? " WHERE " : " AND ") + ZeroDivisors.either(zeroDivisors));
            divisions += zeroDivisors.size();
        }
    }

    /** The same for the first rows in an order. */
    void inFirstRows(List<String> zeroDivisors, String orderBy, long rows) {
        String alias = compilation.alias();
        compilation.zeroDivisors.addIfAnyRow(
                " FROM (SELECT " + Relation.list(List.of(ZeroDivisors.asFlag(zeroDivisors)))
                        + from + orderBy + new Cut(0, rows).sql() + ") " + alias
                        + " WHERE " + alias + "." + Relation.name(0) + " = 1");
        divisions += zeroDivisors.size();
    }

    /** The same for the groups that pass a test. A division within a key has been sought in the rows. */
    void inGroups(Grouping grouping, List<String> zeroDivisors, @Nullable Term test) {
        List<String> own = zeroDivisors.stream().filter(grouping::covers).toList();
        if (!own.isEmpty()) {
            Term condition =
                    Term.test("@*@ >= 0 AND " + (test == null ? "" : test.sql() + " AND ") + ZeroDivisors.either(own));
            compilation.zeroDivisors.addIfAnyGroup(grouping.around(from) + " HAVING "
                    + grouping.over(condition).sql());
            divisions += own.size();
        }
    }

    /** A column that leaves the search to the query around this one. */
    Term flag(List<String> zeroDivisors) {
        Term flag = compilation.charged(ZeroDivisors.asFlag(zeroDivisors));
        divisions += zeroDivisors.size();
        return flag;
    }
}
