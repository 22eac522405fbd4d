package io.quorate;

import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Optional;

/**
 * What the replicas reported about themselves at one moment. It is meant for operators, and a faulty replica's own row
 * may be false.
 *
 * <p>A view is a numbered list of the cluster's replicas, which changes when one is added, removed or otherwise
 * changed. A regency is the term of one leader within a view.
 */
public interface ClusterStatus {
    /** The number of the newest view that the client has verified. */
    long view();

    /** How many faulty replicas that view tolerates. */
    int f();

    /**
     * The smallest number of voting replicas with which that view can make progress. If some are {@link #heavy}, it
     * matters which ones they are.
     */
    int quorum();

    /** Whether these replicas alone are enough for that view to make progress. Ids that have no vote are ignored. */
    boolean isQuorum(Collection<Integer> ids);

    /** The ids of the members whose votes {@linkplain Administrator#weigh weigh more}, ascending; often none. */
    List<Integer> heavy();

    /**
     * The recent round-trip time from a replica to a member, in whole milliseconds, as reported by {@code from}. It is
     * empty if either is down or has only just started.
     */
    Optional<Duration> roundTrip(int from, int to);

    /** The newest regency of that view. It grows with each change of leader. */
    long regency();

    /** The id of that regency's leader. */
    int leader();

    /** The {@linkplain Step#serviceVersion agreed version} of the service in that view. */
    int serviceVersion();

    /** One row for each member and learner, by ascending id. */
    List<ReplicaStatus> replicas();
}
