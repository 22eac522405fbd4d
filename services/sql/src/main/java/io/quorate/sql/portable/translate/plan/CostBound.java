package io.quorate.sql.portable.translate.plan;

import java.util.List;

/**
 * The worst case of a query, worked out before it runs. Engines choose different plans, so their real work cannot be
 * counted alike. Every replica computes this bound from the same table sizes, and so charges or refuses the query
 * alike.
 *
 * @param rows the most rows that the query can return
 * @param steps the steps that it is charged
 * @param bytes the heap that an engine in this process may need for it
 */
public record CostBound(double rows, double steps, double bytes) {
    /**
     * The facts about the tables from which a bound is computed, as one transaction sees them. Those that decide a
     * charge or a refusal are the same on every replica.
     */
    public interface Sizes {
        double rows(String table);

        double bytesPerRow(String table);

        /** An upper bound on the number of rows that have the same values in these columns. */
        double matches(String table, List<String> columns);

        /** An upper bound on the length of a column's values. */
        double longest(String table, String column);

        /** Computes a figure and remembers it, so that it is computed only once however many others depend on it. */
        double once(Figure figure);

        /** Whether the rows that a query holds are to be counted, because their worst case does not fit in memory. */
        boolean countsRows();

        /** Runs a query that returns one number. That query is itself charged, or refused, by the given bound. */
        double count(SqlTemplate query, CostBound bound);

        /**
         * Whether the bound is wanted as an estimate of running time, in which case an index lookup gets no discount.
         */
        boolean judgesTime();

        /**
         * Runs a query that is known to be brief or already paid for, and returns whether it has a row. It costs no
         * steps.
         */
        boolean hasRow(SqlTemplate query);

        /** Whether some replica may keep the tables in its heap. */
        boolean areInHeap();
    }

    /** A number that is computed from the sizes of the tables when the statement runs. */
    public interface Figure {
        double of(Sizes sizes);
    }

    /** Works out a query's bound. */
    public interface Estimate {
        CostBound of(Sizes sizes);
    }
}
