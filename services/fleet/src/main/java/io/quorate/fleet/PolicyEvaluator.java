package io.quorate.fleet;

import io.quorate.ClusterStatus;
import io.quorate.ReplicaStatus;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Decides which step a {@link Policy} calls for next. It is given the cluster's status again and again, and remembers
 * since when each member has been down. It changes nothing itself.
 */
final class PolicyEvaluator {
    /**
     * One step to take.
     *
     * @param adds whether to add a replica
     * @param leaving the member to remove, after any new replica has gained its vote
     * @param scheduled whether the step is a periodic rejuvenation
     */
    record Move(boolean adds, Optional<ReplicaStatus> leaving, boolean scheduled, String reason) {}

    private final Policy policy;
    private final Map<Integer, Instant> downSince = new HashMap<>();

    PolicyEvaluator(Policy policy) {
        this.policy = policy;
    }

    /**
     * Returns the members in the order in which to remove them: those proven faulty, then those that are not voting,
     * then the rest. Within each group the oldest comes first and the leader last.
     */
    static List<ReplicaStatus> inRemovalOrder(ClusterStatus status) {
        return status.replicas().stream()
                .filter(ReplicaStatus::hasVote)
                .sorted(Comparator.<ReplicaStatus, Boolean>comparing(
                                row -> row.evidence().isEmpty())
                        .thenComparing(FleetStepRunner::votes)
                        .thenComparing(row -> row.id() == status.leader()))
                .toList();
    }

    Optional<Move> next(ClusterStatus status, Instant now, Instant rejuvenated) {
        List<ReplicaStatus> members = inRemovalOrder(status);
        if (!status.isQuorum(members.stream()
                .filter(FleetStepRunner::votes)
                .map(ReplicaStatus::id)
                .toList())) {
            // It may be the fleet that is cut off, and nothing could be changed anyway.
            downSince.clear();
            return Optional.empty();
        }
        List<Integer> down = members.stream()
                .filter(row -> row.state() == ReplicaStatus.State.DOWN)
                .map(ReplicaStatus::id)
                .toList();
        downSince.keySet().retainAll(down);
        down.forEach(id -> downSince.putIfAbsent(id, now));

        int surplus = policy.size == null ? 0 : members.size() - policy.size;
        for (ReplicaStatus row : members) {
            String fault = faultOf(row, now);
            if (!fault.isEmpty()) {
                return Optional.of(new Move(surplus <= 0, Optional.of(row), false, "Replica " + row.id() + fault));
            }
        }
        if (surplus != 0) {
            return Optional.of(new Move(
                    surplus < 0,
                    Optional.of(members.get(0)).filter(row -> surplus > 0),
                    false,
                    "There are " + members.size() + " members, not " + policy.size + "."));
        }
        Duration period = policy.period;
        if (period == null || now.isBefore(rejuvenated.plus(period.dividedBy(members.size())))) {
            return Optional.empty();
        }
        // Ids only grow, so the lowest is the oldest. The leader is not spared here, or it would never be rejuvenated.
        ReplicaStatus oldest = Collections.min(members, Comparator.comparingInt(ReplicaStatus::id));
        return Optional.of(new Move(true, Optional.of(oldest), true, "It is replica " + oldest.id() + "'s turn."));
    }

    private String faultOf(ReplicaStatus row, Instant now) {
        if (!row.evidence().isEmpty()) {
            return " is faulty: " + row.evidence() + ".";
        }
        Instant since = downSince.get(row.id());
        return since == null || policy.downFor == null || now.isBefore(since.plus(policy.downFor))
                ? ""
                : " has been down for " + Duration.between(since, now).toSeconds() + " s.";
    }
}
