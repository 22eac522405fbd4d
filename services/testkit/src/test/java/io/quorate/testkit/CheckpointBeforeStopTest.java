package io.quorate.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.Client;
import org.junit.jupiter.api.Test;

/** A replica that is closed after long work comes back without doing that work again. */
class CheckpointBeforeStopTest {
    @Test
    void closingAReplicaCheckpointsWhatWouldTakeLongToReplay() {
        try (LocalCluster cluster = LocalCluster.builder(Tally::new).replicas(1).start()) {
            Client client = cluster.client().withTimeout(Waits.PATIENT);
            // The bar is the time that the last checkpoint took, which a busy machine may have made long.
            Waits.until("a stop takes a checkpoint", () -> {
                long count = Tally.number(client.invoke(new byte[] {Tally.SLOW}));
                cluster.restart(0);
                Waits.untilVoting(cluster);
                assertThat(Tally.read(client)).isEqualTo(count);
                return cluster.replica(0).status().checkpoint() > 0;
            });
        }
    }
}
