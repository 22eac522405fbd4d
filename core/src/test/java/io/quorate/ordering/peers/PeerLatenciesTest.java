package io.quorate.ordering.peers;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.FaultModel;
import io.quorate.message.PeerMessage;
import io.quorate.message.RoundTrip;
import io.quorate.ordering.suspicion.LeaderTimeouts;
import io.quorate.protocol.vote.ClusterFixture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PeerLatenciesTest {
    private final ClusterFixture cluster = ClusterFixture.ofFour();
    private final PeerLatencies latencies = new PeerLatencies(cluster.host(0));

    private long nonceFor(int peer) {
        return cluster.sent.stream()
                .filter(sent -> sent.to() == peer)
                .map(sent -> ((PeerMessage.Ping) sent.message()).nonce())
                .reduce((first, second) -> second)
                .orElseThrow();
    }

    /** Replicas 1, 2 and so on answer after these times, which ascend. */
    private void measure(int rounds, int... millis) {
        for (int round = 0; round < rounds; round++) {
            cluster.now += 1000;
            latencies.onTick();
            long sentMillis = cluster.now;
            for (int i = 0; i < millis.length; i++) {
                cluster.now = sentMillis + millis[i];
                latencies.onPong(i + 1, new PeerMessage.Pong(nonceFor(i + 1), 0));
            }
        }
        latencies.onTick();
    }

    @Test
    void theTimeoutFollowsTheNetworkAndNeverFallsBelowTheSetting() {
        measure(9, 100, 400, 500);
        assertThat(latencies.roundTrips())
                .containsExactly(new RoundTrip(1, 100), new RoundTrip(2, 400), new RoundTrip(3, 500));
        assertThat(latencies.timeoutMillis()).isEqualTo(2400);
        measure(5, 1, 1, 1);
        assertThat(latencies.timeoutMillis()).isEqualTo(1000);
    }

    @Test
    void regenciesThatDecideNothingDoubleTheSettingAndNotTheMeasure() {
        LeaderTimeouts timeouts = new LeaderTimeouts(cluster.host(0), new PeerProgress(cluster.host(0)), latencies);
        measure(9, 400, 400, 400);
        assertThat(timeouts.timeoutMillis()).isEqualTo(2400);
        IntStream.range(0, 10).forEach(regency -> timeouts.onNewRegency(true));
        assertThat(timeouts.timeoutMillis()).isEqualTo(64_000);
    }

    @Test
    void neitherOneSlowPeerNorAFewSlowAnswersRaiseIt() {
        measure(9, 1, 1, 9000);
        measure(4, 900, 900, 9000);
        assertThat(latencies.timeoutMillis()).isEqualTo(1000);
    }

    @Test
    void aPeerCannotAnswerAPingThatItHasNotSeen() {
        for (int round = 0; round < 9; round++) {
            cluster.now += 1000;
            latencies.onTick();
            latencies.onPong(3, new PeerMessage.Pong(cluster.now, 0));
            latencies.onPong(3, new PeerMessage.Pong(nonceFor(1), 0));
            cluster.now += 300;
            latencies.onPong(3, new PeerMessage.Pong(nonceFor(3), 0));
            cluster.now += 500;
            latencies.onPong(3, new PeerMessage.Pong(nonceFor(3), 0));
            latencies.onPong(3, new PeerMessage.Pong(nonceFor(3), 0));
        }
        latencies.onTick();
        assertThat(latencies.roundTrips()).containsExactly(new RoundTrip(3, 300));
    }

    @Test
    void whereNobodyMayFailTheLeadersOwnDistanceCounts() {
        ClusterFixture pair = new ClusterFixture(FaultModel.BYZANTINE, 2);
        PeerLatencies follower = new PeerLatencies(pair.host(1));
        follower.onMeasured(0, 28, 2000);
        assertThat(follower.stepMillis(0)).isEqualTo(30);
    }

    @Test
    void aPeerThatFallsSilentLeavesTheMatrix() {
        measure(9, 1, 2, 3);
        measure(7, 1, 2);
        assertThat(latencies.roundTrips()).extracting(RoundTrip::peer).containsExactly(1, 2);
    }
}
