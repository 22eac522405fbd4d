package io.quorate.benchmarks.faulty.traffic;

/** The ways in which an {@link AttackerMain} misbehaves, as clients or as a follower. */
public enum AttackTactic {
    /** Sixty sessions take turns to send ten bundles of 3 kB a second, to the leader only. */
    LEADER_ONLY_SESSIONS(1),
    /** Four connections to each replica ask for one result of 15 MiB again and again. */
    ASK_AGAIN(1),
    /** It leaves 40 MB of results unacknowledged, and asks for ten checkpoints at a time. */
    CHECKPOINTS(1),
    /** It leaves 40 MB of results unacknowledged, and four identities ask for ten audits at a time each. */
    AUDITS(4),
    /** Ten sessions ask for 60 MiB of results each, at the same moment. */
    LARGE_RESULTS(1),
    /** Two identities hold as many bytes of unfinished frames as a replica lets them. */
    PARTIAL_FRAMES(2),
    /** It sends two commands of 3 MiB a second, which gives a faulty follower large batches to ask for. */
    LARGE_COMMANDS(1),
    /** A follower asks for the newest batch and for one that does not exist, in turn. */
    ALTERNATE_FETCHES(0),
    /** A follower gets the leader to send bundles inside its proposals, and then repeats its position. */
    REPEATED_POSITIONS(0),
    /** A follower asks for the newest batch again and again, on the connection for bulk. */
    BULK_FETCHES(0),
    /** A follower asks for the newest decision again and again, on the connection for bulk. */
    BULK_DECISIONS(0);

    private final int identities;

    AttackTactic(int identities) {
        this.identities = identities;
    }

    /** How many client identities it needs. */
    public int identities() {
        return identities;
    }

    /** Whether it takes the place of a follower, with that replica's credentials. */
    public boolean isFollower() {
        return identities == 0;
    }
}
