package io.quorate.sql.syntax;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * The facts that the parsers collect about one statement as they go, such as its parameters and the tables and
 * sequences that it names.
 */
final class ParseFindings {
    /**
     * Limits the ANDs, because an engine may turn them into a tree that is as deep as they are many, and overflow its
     * stack.
     */
    private static final int MAX_CONJUNCTS = 1000;

    final List<Expression.ColumnName> columns = new ArrayList<>();
    final Set<String> sequences = new TreeSet<>();
    /** How often each name stands after FROM. */
    final Map<String, Integer> tables = new TreeMap<>();

    int parameters;
    int queries;

    /** Whether the statement uses the time, a random number or a sequence. */
    boolean varies;
    /** Whether the statement selects all the columns of something, with {@code *} or TABLE. */
    boolean starred;

    /**
     * How many row values, such as {@code (a, b)}, are not operands of a comparison. They are refused, because rows
     * nested in rows could grow without limit.
     */
    int looseRows;

    private int conjuncts;

    void conjunct() {
        if (++conjuncts > MAX_CONJUNCTS) {
            throw SqlError.limit("ANDs in a statement", MAX_CONJUNCTS);
        }
    }

    void requireRowsCompared() {
        if (looseRows > 0) {
            throw SqlError.refused("A row value outside a comparison");
        }
    }
}
