package io.quorate.sql.portable;

/** OFFSET and LIMIT: how many rows a query skips, and the most that it then gives. */
record Cut(long offset, long most) {
    /** No query that is admitted has so many rows. */
    static final long NO_LIMIT = Integer.MAX_VALUE / 2;

    static final Cut NONE = new Cut(0, Long.MAX_VALUE);

    boolean isLimited() {
        return most < NO_LIMIT;
    }

    /** The rows up to the last that it gives. */
    long reached() {
        return offset + most;
    }

    String sql() {
        if (most == 0) {
            // HSQLDB takes a limit of 0 for none.
            return new Cut(NO_LIMIT, 1).sql();
        }
        return (offset > 0 ? " OFFSET " + offset + " ROWS" : "")
                + (isLimited() ? " FETCH FIRST " + most + " ROWS ONLY" : "");
    }
}
