package io.quorate.host;

/**
 * The things that a replica counts because they are rare or a sign of trouble. The metrics report the counts, and the
 * simulator uses them to see which paths its runs reach.
 */
public enum CountedEvent {
    /** A message was dropped as invalid. */
    REJECTED_MESSAGE,
    /** A request or read was dropped because a queue was full. */
    SHED,
    /** A bundle that had waited too long was forwarded to all replicas. */
    FORWARDED,
    /** A peer was asked for missing parts of a batch. */
    FETCHED_BATCH,
    /** A decision was fetched from a peer, and not reached by votes. */
    CAUGHT_UP,
    NEW_REGENCY,
    /** A new regency had to begin with a batch that an earlier one had locked. */
    BOUND_SYNC,
    /** This replica restarted, and may not vote in the next instance. */
    FENCED,
    /** This replica found that it has no record of how it last voted. */
    LOST_VOTES,
    REJOINED,
    /** This replica has left the cluster. */
    REMOVED,
    /** A view was learnt from a proof, ahead of the log. */
    LEARNT_VIEW,
    SESSION_EXPIRED,
    CHECKPOINTED,
    DAMAGED_CHECKPOINT,
    /** Execution fetched from a peer a decision that its own log lacks. */
    FILLED_GAP,
    /** A state transfer was completed. */
    TRANSFERRED,
    /** A state transfer gave up on the peer that sent its checkpoint. */
    REJECTED_SENDER,
    /** A locked batch was executed before its decision. */
    EXECUTED_EARLY,
    /** A batch's results were sent before its decision. */
    REPLIED_TENTATIVELY,
    /** The early execution of a batch was undone. */
    OVERTURNED,
    /** This replica's results were found to differ from those of its peers. */
    OUTVOTED,
    /** The leader was accused of being slow, though within the timeout. */
    SLOW_LEADER,
    /** A replica was proven to have signed two conflicting votes. */
    EQUIVOCATION,
    /** A sender's connection was left unread for a while, because it wasted this replica's time. */
    PAUSED_SENDER
}
