package io.quorate.testkit.simulation.lies;

/**
 * The kinds of lie that a faulty replica tells. The constants' names appear in the output of {@code scripts/simulate},
 * and their order decides which lies a seed picks.
 */
public enum Lie {
    /** As the leader, it sends two batches, each with its own votes. */
    EQUIVOCATION,
    /** It votes at once for whatever each peer proposes or votes for. */
    DOUBLE_VOTE,
    /** Two honest copies share its identity, and each peer talks to one of them. */
    TWINS,
    /** It keeps some kinds of message from some parties. */
    SILENCE,
    /** It changes one byte of a message, and signs it again. */
    MUTATION,
    /** It sends old messages again, its own and others'. */
    REPLAY,
    /** It offers certificates made of real votes on something else, or of too few. */
    MIXED_EVIDENCE,
    /** Its STOPDATA hides or invents a lock or a decision. */
    FALSE_STOPDATA,
    /** As a new leader, it tampers with the SYNC, or proposes another batch than the one that the SYNC requires. */
    FORGED_SYNC,
    /** As the leader, it proposes an old bundle again. */
    REPEATED_REQUEST,
    /** It proposes and forwards bundles that their senders never signed. */
    FORGED_REQUEST,
    /** As the leader, it proposes a batch that does not follow from the log. */
    BROKEN_BATCH,
    /** It gives clients wrong results and sessions, and says that their sessions have expired. */
    FORGED_REPLY,
    /** It answers reads from the oldest state that any replica has. */
    STALE_READ,
    /** It lies to replicas that fetch state. */
    FORGED_CHECKPOINT,
    /** It lies about its view, regency, progress, speed, results and settings. */
    FALSE_POSITION,
    /** It asks for the next regency all the time. */
    FALSE_COMPLAINT,
    /** It accuses correct replicas of equivocation. */
    FALSE_ACCUSATION,
    /** It asks to rejoin all the time, which ends views. */
    NEEDLESS_REJOIN,
    /**
     * It offers the proof of a view in which it is the only member, and signs changes as if it were an administrator.
     */
    FORGED_VIEW,
    /** It ignores the bundles of one client's identity. */
    CENSORSHIP,
    /** Its clock jumps back and forth, by up to a day. */
    FALSE_CLOCK,
    /** As the leader, it holds back each proposal for most of the timeout. */
    SLOW_LEADER,
    /** It sends more of one kind of message than a queue may hold. */
    FLOOD,
    /** As the leader, it censors, and keeps most followers one decision behind a few, so that they seem to lag. */
    STALLED_TIMERS,
    /** It votes and proposes for the coming instances in a view or regency that has yet to begin. */
    FUTURE_VOTES,
    /** It asks for a large batch again and again. */
    BATCH_FETCHES,
    /** It repeats its position while a large proposal is open, as if it had missed that. */
    REPEATED_POSITIONS
}
