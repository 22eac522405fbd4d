package io.quorate.execution;

/** Says which ordered request the service failed on. It travels as a suppressed exception of that failure. */
public final class FailedRequest extends Exception {
    private final long instance;
    private final long position;
    private final boolean query;

    FailedRequest(long instance, long position, boolean query) {
        super("instance " + instance + ", position " + position, null, false, false);
        this.instance = instance;
        this.position = position;
        this.query = query;
    }

    public long instance() {
        return instance;
    }

    public long position() {
        return position;
    }

    /** Whether it only read the state, so that skipping it undoes nothing. */
    public boolean isQuery() {
        return query;
    }
}
