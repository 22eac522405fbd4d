package io.quorate.protocol.batch;

import java.util.List;

/** The kinds of ordered request. A constant's position is its byte on the wire and in the log. */
public enum RequestKind {
    COMMAND,
    /** A query that is ordered because it could not be answered as an unordered read. */
    QUERY,
    /**
     * Asks each replica to digest its whole state after this batch. The result is the instance, in eight bytes, or 0 if
     * the client is to ask again later.
     */
    AUDIT,
    /** As {@link #AUDIT}, but without the clients' results, and keep that state for a backup to fetch. */
    CHECKPOINT,
    /** Carries an {@link IdentityKeyUpdate}. Only an administrator's session may send it. */
    ADMINISTER,

    /** Carries the {@link RequestSlot}s of parked commands whose answers the client has received or no longer wants. */
    RELEASE,
    /** Carries the {@link RequestSlot}s of parked commands that are to end now, unless they have been answered. */
    END_WAIT;

    static final List<RequestKind> ALL = List.of(values());
}
