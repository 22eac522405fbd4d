package io.quorate.sql.store;

/** The most rows that a result can have, and the most characters and bytes in one of them. */
record Extent(double rows, double rowLength) {
    static final Extent SMALL = new Extent(2, 0);
    private static final int FETCH_ROWS = 1000;
    private static final int FETCH_LENGTH = 1 << 19;

    /** How many rows a driver may hold at a time, or 0 for all. */
    int fetchSize() {
        int most = (int) Math.max(1, Math.min(FETCH_ROWS, FETCH_LENGTH / Math.max(1, rowLength)));
        return rows > most ? most : 0;
    }
}
