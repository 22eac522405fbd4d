package io.quorate.sql.engine;

/** Ends a query that has no outcome here: it was stopped, or it is too long to run on the thread of ordered execution. */
public final class Unfinished extends RuntimeException {
    public Unfinished() {
        super(null, null, false, false);
    }
}
