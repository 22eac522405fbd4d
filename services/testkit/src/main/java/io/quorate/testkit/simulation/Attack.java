package io.quorate.testkit.simulation;

/** A way in which faulty parties try to slow or stop the correct clients, while the network is calm. */
public enum Attack {
    /** The leader ignores one identity, and may lie about its position. */
    CENSORING_LEADER,
    /** The leader censors, and aims at the followers' timers, while a client keeps it supplied with bundles. */
    STALLED_TIMERS,
    /** A follower asks again and again for the large batches that a client brings about. */
    BATCH_FETCHES,
    /** A follower pretends to have missed the proposals of such batches. */
    REPEATED_POSITIONS,
    /** A replica votes in future views and is replaced, and then another crashes. */
    FUTURE_VOTES,
    /** Many sessions send bundles that are too large to go inside a proposal, to the leader alone. */
    LEADER_ONLY_BUNDLES,
    /** Many sessions send each bundle to another few of the replicas. */
    SCATTERED_BUNDLES,
    /** Several connections ask again and again for large results. */
    RESULT_FETCHES,
    /** Several connections send reads that are slow, or have large answers. */
    COSTLY_READS,
    /** Sessions leave large results unacknowledged, and ask for checkpoints. */
    CHECKPOINTS,
    /** Likewise with audits, which any identity may ask for. */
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

    /** Whether a correct client with costly calls would do the same, so that it is due an equal share. */
    boolean isRealWork() {
        return this == SLOW_COMMANDS || this == COSTLY_READS;
    }

    /** Whether it takes a lying replica. The others take only a client's certificate. */
    boolean needsLiar() {
        return compareTo(FUTURE_VOTES) <= 0;
    }
}
