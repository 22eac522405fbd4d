package io.quorate.testkit.simulation;

import io.quorate.crypto.Digest;
import io.quorate.message.ReplyMessage;
import io.quorate.message.Standing;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Keeps track of whether what was done to one replica still counts toward the f faults that a cluster tolerates. */
final class FaultAccount {
    private static final long NONE = -1;

    private final Stage stage;
    private final int replica;
    private final Set<Digest> plantedCheckpoints = new HashSet<>();
    /** The instance that it must execute, with its votes, to be over a loss. A first start may turn out to be one. */
    private long lostAt;
    /** The instance that it must checkpoint, after a restart, to need nothing that a flipped bit may have hit. */
    private long damagedAt = NONE;

    private boolean restartedSinceDamage;
    private boolean planted;

    /** A learner starts with nothing to lose, and is no fault until something is done to it. */
    FaultAccount(Stage stage, int replica, boolean member) {
        this.lostAt = member ? stage.decisions.highest() : NONE;
        this.stage = stage;
        this.replica = replica;
    }

    Set<Digest> plantedCheckpoints() {
        return plantedCheckpoints;
    }

    void onLoss() {
        lostAt = stage.decisions.highest();
    }

    void onDamage() {
        damagedAt = stage.decisions.highest() + 1;
        restartedSinceDamage = false;
    }

    boolean hasUnseenDamage() {
        return damagedAt != NONE && !restartedSinceDamage;
    }

    void onPlanted() {
        planted = true;
        stage.checkpoints.excuse(replica, Long.MAX_VALUE);
    }

    boolean isPlanted() {
        return planted;
    }

    void onStart() {
        restartedSinceDamage = true;
    }

    /** Drops what the running process shows to be over, and says whether anything is left. */
    boolean remains(@Nullable ReplicaProcess process) {
        if (process != null && process.storage.holdsVotes()) {
            ReplyMessage.StatusReport status = process.status();
            if (status.standing() == Standing.VOTING) {
                if (status.executed() >= lostAt) {
                    lostAt = NONE;
                }
                if (restartedSinceDamage && status.checkpoint() >= damagedAt) {
                    damagedAt = NONE;
                }
                if (planted && !holdsPlantedState(process)) {
                    planted = false;
                    stage.checkpoints.excuse(replica, stage.decisions.highest());
                }
            }
        }
        return lostAt != NONE || damagedAt != NONE || planted;
    }

    private boolean holdsPlantedState(ReplicaProcess process) {
        return stage.histories.length(process.service.state()) < 0
                || process.storage.checkpoints().list().stream()
                        .anyMatch(kept -> plantedCheckpoints.contains(kept.digest()));
    }
}
