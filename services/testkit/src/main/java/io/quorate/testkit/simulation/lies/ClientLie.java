package io.quorate.testkit.simulation.lies;

/**
 * The kinds of lie that a faulty client tells. The constants' names appear in the output of {@code scripts/simulate}.
 */
public enum ClientLie {
    /** It sends different bundles under one number to different replicas. */
    SPLIT_BUNDLE,
    /** It sends a bundle to only some replicas. */
    PARTIAL_SEND,
    /** It signs a bundle or an OPEN with the wrong key, for some replicas or for all. */
    BAD_SIGNATURE,
    /** It skips numbers, or goes back to old ones. */
    GAP,
    /** It sends a bundle in another identity's session, or an OPEN in that name. */
    IMPERSONATION,
    /** It sends more of one kind of message than a queue may hold. */
    FLOOD,
    /** It dies after some replicas have its bundle. */
    DEATH_IN_MID_SEND
}
