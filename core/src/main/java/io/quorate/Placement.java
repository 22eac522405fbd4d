package io.quorate;

import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * A leader and weights, with the latency that the replicas' measured round trips predict for them. Each latency is the
 * median over one client beside each member. It counts the network alone, and one call at a time.
 */
public interface Placement {
    /** The id of the member that is to lead. */
    int leader();

    /** The ids of the members that are to {@linkplain Administrator#weigh weigh more}, ascending; may be none. */
    List<Integer> heavy();

    /** Of a command. */
    Duration commandLatency();

    /** Of a query that meets no command. */
    Duration queryLatency();

    /** Of a command with the present leader and weights; empty if that leader reaches no quorum. */
    Optional<Duration> presentCommandLatency();
}
