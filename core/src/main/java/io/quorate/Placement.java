package io.quorate;

import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * A choice of leader and vote weights, with the latency that the replicas' measured round trips predict for it. Each
 * latency is the median over imagined clients, one located at each member. It includes only network delay, and assumes
 * one call at a time.
 */
public interface Placement {
    /** The id of the member that is to lead. */
    int leader();

    /** The ids of the members that are to {@linkplain Administrator#weigh weigh more}, ascending; may be none. */
    List<Integer> heavy();

    /** The predicted latency of a command. */
    Duration commandLatency();

    /** The predicted latency of a query while no command is in progress. */
    Duration queryLatency();

    /**
     * The predicted latency of a command with the present leader and weights. It is empty if that leader reaches no
     * quorum.
     */
    Optional<Duration> presentCommandLatency();
}
