package io.quorate.message;

import java.util.List;

/** Whether a replica votes and, if it does not, why. A constant's position is its byte on the wire. */
public enum ParticipationState {
    /** At its very first start, it waits to hear that the cluster has no history. */
    STARTING,
    /** It is restoring its state. */
    RECOVERING,
    /** It follows the decisions without voting, because it is a learner or has lost its votes. */
    LEARNING,
    VOTING;

    static final List<ParticipationState> ALL = List.of(values());
}
