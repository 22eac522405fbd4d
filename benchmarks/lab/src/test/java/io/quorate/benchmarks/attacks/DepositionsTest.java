package io.quorate.benchmarks.attacks;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;

class DepositionsTest {
    private final Depositions depositions = new Depositions(2, 1, 3);

    @Test
    void leadersThatCameAndWentBetweenTwoSightingsAreCounted() {
        depositions.onStatus(2, 6, 0);

        assertThat(depositions.counts()).isEqualTo(Map.of(3, 2, 0, 1, 1, 1, 2, 1));
        assertThat(depositions.leader()).isZero();
    }

    @Test
    void aSightingFromReplicasThatLagChangesNothing() {
        depositions.onStatus(2, 2, 0);
        depositions.onStatus(2, 1, 3);
        depositions.onStatus(1, 9, 1);
        depositions.onStatus(2, 2, 0);

        assertThat(depositions.counts()).isEqualTo(Map.of(3, 1));
    }

    @Test
    void aNewViewCountsOnlyIfItHasAnotherLeader() {
        depositions.onStatus(3, 0, 3);
        assertThat(depositions.counts()).isEmpty();

        depositions.onStatus(4, 0, 1);
        assertThat(depositions.counts()).isEqualTo(Map.of(3, 1));
    }
}
