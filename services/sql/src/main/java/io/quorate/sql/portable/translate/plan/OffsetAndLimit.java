package io.quorate.sql.portable.translate.plan;

/** A query's OFFSET and LIMIT: how many rows it skips, and the most that it then returns. */
public record OffsetAndLimit(long offset, long most) {
    /** A limit of this or more counts as none, since no query that is admitted has so many rows. */
    public static final long NO_LIMIT = Integer.MAX_VALUE / 2;

    public static final OffsetAndLimit NONE = new OffsetAndLimit(0, Long.MAX_VALUE);

    public boolean isLimited() {
        return most < NO_LIMIT;
    }

    /** How many rows an engine must produce, counting those that are skipped. */
    public long reached() {
        return offset + most;
    }

    public String sql() {
        if (most == 0) {
            // HSQLDB treats a limit of 0 as no limit, so all rows are skipped instead.
            return new OffsetAndLimit(NO_LIMIT, 1).sql();
        }
        return (offset > 0 ? " OFFSET " + offset + " ROWS" : "")
                + (isLimited() ? " FETCH FIRST " + most + " ROWS ONLY" : "");
    }
}
