package io.quorate.sql.differential;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The calls and bracketed expressions of a generated statement, each as a query of its own. */
final class StatementParts {
    private static final Pattern BRACKET = Pattern.compile("\\w*\\(|\\)");
    private static final Pattern QUALIFIER = Pattern.compile("\\b(a\\d+|[pqh])\\.");
    private static final String ALL_ROWS = "(SELECT * FROM p UNION ALL SELECT * FROM q UNION ALL SELECT * FROM h)";

    private StatementParts() {}

    /** Each gives its expression for every pair of rows. One whose part is no expression on rows fails. */
    static List<String> queries(String sql) {
        List<String> queries = new ArrayList<>();
        Deque<Integer> starts = new ArrayDeque<>();
        for (Matcher bracket = BRACKET.matcher(sql); bracket.find(); ) {
            if (!bracket.group().equals(")")) {
                starts.push(bracket.start());
            } else {
                String part = sql.substring(starts.pop(), bracket.end());
                if (!part.contains("SELECT ")) {
                    queries.add("SELECT " + onTwoRows(part) + " FROM " + ALL_ROWS + " x, " + ALL_ROWS + " y");
                }
            }
        }
        return queries;
    }

    private static String onTwoRows(String part) {
        Matcher first = QUALIFIER.matcher(part);
        String own = first.find() ? first.group() : "";
        return QUALIFIER.matcher(part).replaceAll(each -> each.group().equals(own) ? "x." : "y.");
    }
}
