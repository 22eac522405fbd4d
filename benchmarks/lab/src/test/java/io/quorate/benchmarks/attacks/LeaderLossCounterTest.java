package io.quorate.benchmarks.attacks;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;

class LeaderLossCounterTest {
    private final LeaderLossCounter leaderLosses = new LeaderLossCounter(2, 1, 3);

    @Test
    void leadersThatCameAndWentBetweenTwoSightingsAreCounted() {
        leaderLosses.onStatus(2, 6, 0);

        assertThat(leaderLosses.counts()).isEqualTo(Map.of(3, 2, 0, 1, 1, 1, 2, 1));
        assertThat(leaderLosses.leader()).isZero();
    }

    @Test
    void aSightingFromReplicasThatLagChangesNothing() {
        leaderLosses.onStatus(2, 2, 0);
        leaderLosses.onStatus(2, 1, 3);
        leaderLosses.onStatus(1, 9, 1);
        leaderLosses.onStatus(2, 2, 0);

        assertThat(leaderLosses.counts()).isEqualTo(Map.of(3, 1));
    }

    @Test
    void aNewViewCountsOnlyIfItHasAnotherLeader() {
        leaderLosses.onStatus(3, 0, 3);
        assertThat(leaderLosses.counts()).isEmpty();

        leaderLosses.onStatus(4, 0, 1);
        assertThat(leaderLosses.counts()).isEqualTo(Map.of(3, 1));
    }
}
