package io.quorate.sql.engine;

/**
 * Aborts a query that has been stopped, or that is too long to run on the thread of ordered execution. Unlike a SQL
 * error it is not the query's outcome, and the query may be run again elsewhere.
 */
public final class QueryStoppedException extends RuntimeException {
    public QueryStoppedException() {
        super(null, null, false, false);
    }
}
