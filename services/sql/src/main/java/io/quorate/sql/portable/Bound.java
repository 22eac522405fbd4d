package io.quorate.sql.portable;

import java.util.List;

/** The most rows that a query can give, and the steps that it is charged before it runs. */
public record Bound(double rows, double steps) {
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
