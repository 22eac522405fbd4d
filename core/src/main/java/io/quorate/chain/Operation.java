package io.quorate.chain;

import java.util.List;

/** What an ordered request asks for. */
public enum Operation {
    COMMAND,
    /** A read that could not be settled without ordering. */
    QUERY,
    /** Digest the whole state after this batch. The result is the instance, in eight bytes, or 0 for "ask again later". */
    AUDIT,
    /** As {@link #AUDIT}, but without the clients' results, and keep that state for a backup to fetch. */
    CHECKPOINT,
    /** An {@link Order}, which only an administrator's session may give. */
    ADMINISTER,

    /** A list of {@link Slot}s of parked commands, whose answers the client has or no longer wants. */
    RELEASE,
    /** A list of {@link Slot}s of parked commands that are to end now, unless they have been answered. */
    END_WAIT;

    static final List<Operation> ALL = List.of(values());
}
