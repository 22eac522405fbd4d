package io.quorate.benchmarks.attacks;

/**
 * Which of a cluster's four replicas is faulty, if any. Cases with the same value run on one cluster, so that it is
 * warmed up only once.
 */
enum FaultyReplicaRole {
    NONE(-1),
    /** The attacker holds this replica's credentials. It dials its peers, and accepts no connections. */
    FOLLOWER(3),
    /** This replica runs as a censor, and is handed the lead before each trial. */
    LEADER(0);

    final int id;

    FaultyReplicaRole(int id) {
        this.id = id;
    }
}
