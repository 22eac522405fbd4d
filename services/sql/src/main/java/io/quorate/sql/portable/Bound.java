package io.quorate.sql.portable;

import java.util.List;

/** The most rows that a query can give, the steps that it is charged before it runs, and the heap that an engine may need. */
public record Bound(double rows, double steps, double bytes) {
    /** What all replicas know alike of a table as one transaction sees it. */
    public interface Sizes {
        double rows(String table);

        double bytesPerRow(String table);

        /** At least the most rows that are equal in these columns. */
        double matches(String table, List<String> columns);

        /** At least the length of a column's longest value. */
        double longest(String table, String column);

        /** A figure, which is worked out only once however many others rest on it. */
        double once(Figure figure);

        /** Whether the rows that a query holds are to be counted, because their worst case does not fit in memory. */
        boolean countsRows();

        /** The one number that a query gives. It is charged, and refused, by its own bound. */
        double count(Question query, Bound bound);

        /** Whether the bound is to tell how long the query may take, and so makes no allowance for a lookup. */
        boolean judgesTime();

        /** Whether a brief query has a row. It costs no steps. */
        boolean hasRow(Question query);

        /** Whether some replica may keep the tables in its heap. */
        boolean areInHeap();
    }

    /** A number that follows from the sizes. */
    public interface Figure {
        double of(Sizes sizes);
    }

    /** Works out a query's bound. */
    public interface Estimate {
        Bound of(Sizes sizes);
    }
}
