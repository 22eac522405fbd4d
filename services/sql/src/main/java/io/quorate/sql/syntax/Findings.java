package io.quorate.sql.syntax;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** What the parsers note about one statement as they go. */
final class Findings {
    /** An engine may turn the terms of a condition into a tree as deep as they are many. */
    private static final int MAX_CONJUNCTS = 1000;

    final List<Expression.ColumnName> columns = new ArrayList<>();
    final Set<String> sequences = new TreeSet<>();
    /** How often each name stands after FROM. */
    final Map<String, Integer> tables = new TreeMap<>();

    int parameters;
    int queries;

    boolean varies;
    boolean starred;

    /** Row values that no comparison has taken. Rows within rows could grow without bound. */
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
