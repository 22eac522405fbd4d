package io.quorate;

import java.time.Duration;
import java.util.List;

/** Where one replica stands. */
public interface ReplicaStatus {
    /** What a replica is doing. */
    enum State {
        /** It takes full part. */
        VOTING,
        /** It follows the decisions but has no vote yet. */
        LEARNING,
        /** It is starting, or rebuilding its state. */
        RECOVERING,
        /** It did not answer. */
        DOWN
    }

    /** The replica's id. */
    int id();

    /** The host name or address at which it is advertised. */
    String host();

    /** The port at which it is advertised. */
    int port();

    /** The SHA-256 of the public key in its certificate, in hexadecimal. It tells one holder of an id from the next. */
    String fingerprint();

    /** Whether the view counts it in n, whatever it is doing. If not, it is a learner. */
    boolean hasVote();

    /** The newest {@linkplain Service#version version} that its service supports; 0 if it is down. */
    int serviceVersion();

    /** The name of its service's class; empty if it is down. */
    default String service() {
        return "";
    }

    /** What it is doing. */
    State state();

    /** The last instance that it knows to be decided; 0 if it is down. */
    long decided();

    /** The last instance that it has executed; 0 if it is down. */
    long executed();

    /** The instance of its newest checkpoint; 0 if it is down. */
    long checkpoint();

    /** What an operator should know, such as a state transfer's progress; empty if all is well. Not for parsing. */
    String note();

    /** What its service {@linkplain Service#memoryUsed counts} as in use, in bytes; 0 if it is down. */
    default long memoryUsed() {
        return 0;
    }

    /** The service's {@linkplain Step#memoryBudget budget} in bytes; 0 if it is down, or before the first request. */
    default long memoryBudget() {
        return 0;
    }

    /** The heap that it announces, in bytes; 0 if it is down. */
    default long heap() {
        return 0;
    }

    /** How far {@link Step#time} is ahead of {@link Step#date}, as it is after the clocks were set back. */
    default Duration timeAheadOfDate() {
        return Duration.ZERO;
    }

    /** Sentences on memory that is nearly full, a heap that is too small and clocks that jumped. Not for parsing. */
    default List<String> warnings() {
        return List.of();
    }

    /**
     * How this replica has contradicted its own vote, if that has been proven; otherwise empty. Whoever reports this has
     * checked both signatures itself. Not for parsing.
     */
    String evidence();
}
