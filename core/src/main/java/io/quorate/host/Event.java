package io.quorate.host;

/** Something worth counting, because it is rare or a sign of trouble. */
public enum Event {
    /** A message was dropped as invalid. */
    REJECTED_MESSAGE,
    /** A request or read was dropped because a queue was full. */
    SHED,
    FORWARDED,
    FETCHED_BATCH,
    CAUGHT_UP,
    NEW_REGENCY,
    BOUND_SYNC,
    FENCED,
    LOST_VOTES,
    REJOINED,
    /** This replica has left the cluster. */
    REMOVED,
    /** A view was learnt from a proof, ahead of the log. */
    LEARNT_VIEW,
    SESSION_EXPIRED,
    CHECKPOINTED,
    DAMAGED_CHECKPOINT,
    FILLED_GAP,
    TRANSFERRED,
    REJECTED_SENDER,
    EXECUTED_EARLY,
    /** A batch's results were sent before its decision. */
    REPLIED_TENTATIVELY,
    OVERTURNED,
    OUTVOTED,
    /** The leader was accused of being slow, though within the timeout. */
    SLOW_LEADER,
    /** A replica was proven to have signed two conflicting votes. */
    EQUIVOCATION,
    /** A sender's connection was left unread for a while, because it wasted this replica's time. */
    PAUSED_SENDER
}
