package io.quorate.testkit.simulation.attacks;

/**
 * The ways in which faulty parties try to slow down or stop the correct clients of a simulated cluster whose network is
 * healthy. The constants' names appear in the output of {@code scripts/simulate}. Their order decides which seed runs
 * which attack, and those that need a lying replica must come first.
 */
public enum SimulatedAttack {
    /** The leader ignores one identity, and may lie about its position. */
    CENSORING_LEADER,
    /**
     * The leader censors, and tries to keep the followers' timers from expiring, while a client keeps it supplied with
     * bundles.
     */
    STALLED_TIMERS,
    /** A follower asks again and again for the large batches that a faulty client causes. */
    BATCH_FETCHES,
    /** A follower pretends to have missed the proposals of large batches, so that the leader sends them again. */
    REPEATED_POSITIONS,
    /** A replica votes in future views and is replaced, and then another crashes. */
    FUTURE_VOTES,
    /** Many sessions send bundles that are too large to go inside a proposal, to the leader alone. */
    LEADER_ONLY_BUNDLES,
    /** Many sessions send each bundle to a different small subset of the replicas. */
    SCATTERED_BUNDLES,
    /** Several connections ask again and again for large results. */
    RESULT_FETCHES,
    /** Several connections send reads that are slow, or have large answers. */
    COSTLY_READS,
    /** Sessions leave large results unacknowledged, and ask for checkpoints. */
    CHECKPOINTS,
    /** Sessions leave large results unacknowledged, and ask for audits, which any identity may do. */
    AUDITS,
    /** Many sessions send slow commands. */
    SLOW_COMMANDS,
    /** Many sessions get large results in one batch, more than the replicas keep. */
    LARGE_RESULTS,
    /** Many sessions send large bundles that can never be ordered, more than the replicas keep. */
    FULL_POOL,
    /** Connections of two identities begin frames of all sizes, and never end them. */
    PARTIAL_FRAMES,
    /** The holder of a correct identity's replaced key floods in its name. */
    OLD_KEY;

    /**
     * Whether a correct client with costly calls would do the same. Replicas cannot tell the two apart, so such an
     * attacker is due an equal share of their time.
     */
    boolean isRealWork() {
        return this == SLOW_COMMANDS || this == COSTLY_READS;
    }

    /** Whether the attack needs a lying replica. The others need only a client's certificate. */
    boolean needsLiar() {
        return compareTo(FUTURE_VOTES) <= 0;
    }
}
