package io.quorate;

import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Optional;

/** What the replicas said of themselves at one moment. It is for operators: a faulty replica's own row may be false. */
public interface ClusterStatus {
    /** The number of the newest view that the client has verified. */
    long view();

    /** How many faulty replicas that view tolerates. */
    int f();

    /** The fewest voting replicas with which that view makes progress. With {@link #heavy} ones, it matters which. */
    int quorum();

    /** Whether that view makes progress with these replicas alone. Ids that have no vote count for nothing. */
    boolean isQuorum(Collection<Integer> ids);

    /** The ids of the members whose votes {@linkplain Administrator#weigh weigh more}, ascending; often none. */
    List<Integer> heavy();

    /**
     * The recent round trip from a replica to a member, in whole milliseconds, as the former says. Empty if either is
     * down, or has only just started.
     */
    Optional<Duration> roundTrip(int from, int to);

    /** The newest regency of that view. */
    long regency();

    /** The id of that regency's leader. */
    int leader();

    /** The {@linkplain Step#serviceVersion agreed version} of the service in that view. */
    int serviceVersion();

    /** One row for each member and learner, by ascending id. */
    List<ReplicaStatus> replicas();
}
