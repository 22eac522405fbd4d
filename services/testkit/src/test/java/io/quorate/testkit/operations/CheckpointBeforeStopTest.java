package io.quorate.testkit.operations;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.Client;
import io.quorate.testkit.LocalCluster;
import io.quorate.testkit.fixtures.CountingService;
import io.quorate.testkit.fixtures.Polling;
import org.junit.jupiter.api.Test;

/** A replica that is closed after long work comes back without doing that work again. */
class CheckpointBeforeStopTest {
    @Test
    void closingAReplicaCheckpointsWhatWouldTakeLongToReplay() {
        try (LocalCluster cluster =
                LocalCluster.builder(CountingService::new).replicas(1).start()) {
            Client client = cluster.client().withTimeout(Polling.PATIENT);
            // The bar is the time that the last checkpoint took, which a busy machine may have made long.
            Polling.until("a stop takes a checkpoint", () -> {
                long count = CountingService.number(client.invoke(new byte[] {CountingService.SLOW}));
                cluster.restart(0);
                Polling.untilVoting(cluster);
                assertThat(CountingService.read(client)).isEqualTo(count);
                return cluster.replica(0).status().checkpoint() > 0;
            });
        }
    }
}
