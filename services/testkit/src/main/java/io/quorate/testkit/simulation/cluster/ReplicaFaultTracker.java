package io.quorate.testkit.simulation.cluster;

import io.quorate.crypto.Digest;
import io.quorate.message.ParticipationState;
import io.quorate.message.ReplyMessage;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Tracks whether one replica still counts toward the f faults that the cluster tolerates, after it lost data, had a bit
 * flipped or had a wrong state planted. Each such fault lasts until the replica has visibly recovered from it. Without
 * this record the simulator could exceed f faults, and then report a failure that the protocol never promised to
 * prevent.
 */
final class ReplicaFaultTracker {
    private static final long NONE = -1;

    private final SimulationContext context;
    private final int replica;
    private final Set<Digest> plantedCheckpoints = new HashSet<>();
    /**
     * After a loss of data, the instance that the replica must execute as a voter to have recovered, or {@code NONE}. A
     * member's first start counts as a loss, because it may have to rejoin.
     */
    private long lostAt;
    /**
     * After a bit flip, the instance that the replica must checkpoint, after a restart, so that it no longer needs the
     * damaged files. Otherwise {@code NONE}.
     */
    private long damagedAt = NONE;

    private boolean restartedSinceDamage;
    private boolean planted;

    /** A learner has no votes to lose, so it starts without a fault. A member counts as faulty until it first votes. */
    ReplicaFaultTracker(SimulationContext context, int replica, boolean member) {
        this.lostAt = member ? context.decisions.highest() : NONE;
        this.context = context;
        this.replica = replica;
    }

    Set<Digest> plantedCheckpoints() {
        return plantedCheckpoints;
    }

    void onLoss() {
        lostAt = context.decisions.highest();
    }

    void onDamage() {
        damagedAt = context.decisions.highest() + 1;
        restartedSinceDamage = false;
    }

    boolean hasUnseenDamage() {
        return damagedAt != NONE && !restartedSinceDamage;
    }

    void onPlanted() {
        planted = true;
        context.checkpoints.excuse(replica, Long.MAX_VALUE);
    }

    boolean isPlanted() {
        return planted;
    }

    void onStart() {
        restartedSinceDamage = true;
    }

    /** Clears the faults from which the running process has recovered, and returns whether any remain. */
    boolean remains(@Nullable SimulatedReplicaProcess process) {
        if (process != null && process.storage.holdsVotes()) {
            ReplyMessage.StatusReport status = process.status();
            if (status.standing() == ParticipationState.VOTING) {
                if (status.executed() >= lostAt) {
                    lostAt = NONE;
                }
                if (restartedSinceDamage && status.checkpoint() >= damagedAt) {
                    damagedAt = NONE;
                }
                if (planted && !holdsPlantedState(process)) {
                    planted = false;
                    context.checkpoints.excuse(replica, context.decisions.highest());
                }
            }
        }
        return lostAt != NONE || damagedAt != NONE || planted;
    }

    private boolean holdsPlantedState(SimulatedReplicaProcess process) {
        return context.stateTree.length(process.service.state()) < 0
                || process.storage.checkpoints().list().stream()
                        .anyMatch(kept -> plantedCheckpoints.contains(kept.digest()));
    }
}
