package io.quorate.benchmarks.harness;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class ReplicaLogTextTest {
    private static final String EARLIER = """
            1970-01-01T00:00:10Z INFO Checkpointer: Replica 2 checkpointed instance 7: 5000 bytes in 300 ms
            The store was restored in 11 ms
            """;
    private static final String LATER = """
            1970-01-01T00:00:11Z INFO Receiver: Replica 2 is fetching replica 1's checkpoint of instance 9: 0 of 80 bytes
            The store was restored in 12 ms
            1970-01-01T00:00:12.500Z INFO Receiver: Replica 2 has a vouched state of instance 9, after 1500 ms
            """;

    @Test
    void aCheckpointBeganItsDurationBeforeItWasLogged() {
        assertThat(new ReplicaLogText(EARLIER + LATER).checkpoints())
                .containsExactly(new ReplicaLogText.Pause(2, 9700, 300, 5000));
    }

    @Test
    void onlyWhatFollowsAnEarlierReadingCounts() {
        ReplicaLogText log = new ReplicaLogText(EARLIER + LATER).since(new ReplicaLogText(EARLIER));
        assertThat(log.restoreMillis()).containsExactly(12L);
        assertThat(log.transferMillis()).containsExactly(1500L);
        assertThat(log.fetchedBytes()).isEqualTo(80);
        assertThat(new ReplicaLogText(EARLIER).fetchedBytes()).isZero();
    }
}
