package io.quorate;

import java.util.List;

/** What the replicas said of themselves at one moment. It is for operators: a faulty replica's own row may be false. */
public interface ClusterStatus {
    /** The number of the newest view that the client has verified. */
    long view();

    /** How many faulty replicas that view tolerates. */
    int f();

    /** How many voting replicas that view needs to make progress. */
    int quorum();

    /** The newest regency of that view. */
    long regency();

    /** The id of that regency's leader. */
    int leader();

    /** The {@linkplain Step#serviceVersion agreed version} of the service in that view. */
    int serviceVersion();

    /** One row for each member and learner, by ascending id. */
    List<ReplicaStatus> replicas();
}
