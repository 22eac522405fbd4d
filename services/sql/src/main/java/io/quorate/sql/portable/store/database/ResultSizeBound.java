package io.quorate.sql.portable.store.database;

/**
 * A bound on the size of a result: its rows, and the characters and bytes of one row. It decides whether the result is
 * fetched in parts.
 */
public record ResultSizeBound(double rows, double rowLength) {
    public static final ResultSizeBound SMALL = new ResultSizeBound(2, 0);
    private static final int FETCH_ROWS = 1000;
    private static final int FETCH_LENGTH = 1 << 19;

    /** How many rows a driver may hold at a time, or 0 for all. */
    int fetchSize() {
        int most = (int) Math.max(1, Math.min(FETCH_ROWS, FETCH_LENGTH / Math.max(1, rowLength)));
        return rows > most ? most : 0;
    }
}
