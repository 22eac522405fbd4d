package io.quorate.sql.portable.translate.plan;

import io.quorate.sql.engine.StatementContext;
import io.quorate.sql.syntax.SqlError;

/**
 * Estimates the steps that an engine needs to parse and plan some SQL. For some constructs that work multiplies with
 * each level of nesting, so a short statement could otherwise occupy a replica for a very long time.
 */
public final class ParsingCost {
    private static final int MAX_LEVELS = 96;

    private ParsingCost() {}

    public static double steps(String sql) {
        double[] weights = new double[MAX_LEVELS + 1];
        weights[0] = 1;
        int level = 0;
        double total = 0;
        for (int i = 0; i < sql.length(); i++) {
            char c = sql.charAt(i);
            if (c == '(' || (c == ' ' && ends(sql, i, "CASE "))) {
                if (++level > MAX_LEVELS) {
                    throw SqlError.limit("nested or chained operations, as the engine gets them,", MAX_LEVELS);
                }
                weights[level] = weights[level - 1] * factor(sql, i);
            } else if (c == ')' || (c == ' ' && sql.startsWith(" END", i))) {
                level--;
            }
            total += weights[level];
        }
        return total / StatementContext.BYTES_PER_STEP;
    }

    /** How many times H2 or HSQLDB processes the content of the parenthesis or CASE that opens at this position. */
    private static int factor(String sql, int at) {
        if (sql.charAt(at) == ' ' || ends(sql, at, "NULLIF(")) {
            return 2;
        }
        return ends(sql, at, "COALESCE(") ? 3 : sql.startsWith("(SELECT ", at) ? 6 : 1;
    }

    private static boolean ends(String sql, int at, String word) {
        return sql.startsWith(word, at + 1 - word.length());
    }
}
