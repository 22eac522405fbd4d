package io.quorate;

import java.time.Duration;
import java.util.List;

/**
 * The status of one replica. An instance is one run of consensus, which decides one batch of requests; instances are
 * numbered in order.
 */
public interface ReplicaStatus {
    /** What a replica is doing. */
    enum State {
        /** It is a member, and votes. */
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

    /**
     * The SHA-256 of the public key in its certificate, in hexadecimal. It distinguishes replicas that have had the
     * same id.
     */
    String fingerprint();

    /** Whether it is a member of the view, even if it is down or recovering. If not, it is a learner. */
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

    /**
     * Warnings for an operator, about memory that is nearly full, a heap that is too small, or clocks that have jumped.
     * They are not meant to be parsed.
     */
    default List<String> warnings() {
        return List.of();
    }

    /**
     * Describes two contradictory votes that this replica has signed, which prove it faulty. It is empty if there is no
     * such proof. The client or replica that reports it has verified both signatures itself. It is not meant to be
     * parsed.
     */
    String evidence();
}
