package io.quorate.execution.service;

/**
 * Identifies the ordered request on which the service failed, so that an administrator can have it skipped. It is
 * attached to the failure as a suppressed exception.
 */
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

    /** Whether the request only read the state, so that skipping it changes no state. */
    public boolean isQuery() {
        return query;
    }
}
