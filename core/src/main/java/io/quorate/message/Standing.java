package io.quorate.message;

import java.util.List;

/** How far a replica takes part in ordering. */
public enum Standing {
    /** At its very first start, it waits to hear that the cluster has no history. */
    STARTING,
    /** It is restoring its state. */
    RECOVERING,
    /** It lost its votes, and follows decisions until it has rejoined. */
    LEARNING,
    VOTING;

    static final List<Standing> ALL = List.of(values());
}
