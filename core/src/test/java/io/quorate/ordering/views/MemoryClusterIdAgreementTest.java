package io.quorate.ordering.views;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.crypto.Digest;
import io.quorate.message.PeerMessage;
import io.quorate.protocol.vote.ClusterFixture;
import java.util.List;
import org.junit.jupiter.api.Test;

class MemoryClusterIdAgreementTest {
    @Test
    void aMemberThatRestartsInMidFoundingBlocksNobody() {
        ClusterFixture cluster = ClusterFixture.ofFour();
        MemoryClusterIdAgreement founding = new MemoryClusterIdAgreement(cluster.host(1));
        founding.onTick();
        Digest own = cluster.sent(PeerMessage.Founding.class).get(0).nonce();
        List<Digest> settled = List.of(nonce(0), own, nonce(2), nonce(3));

        founding.onMessage(0, new PeerMessage.Founding(nonce(0), settled));
        founding.onMessage(2, new PeerMessage.Founding(nonce(2), List.of()));
        assertThat(founding.clusterId()).isNull();
        founding.onMessage(3, new PeerMessage.Founding(nonce(33), List.of()));

        assertThat(founding.clusterId()).isEqualTo(cluster.genesis.id(settled));
    }

    private static Digest nonce(int of) {
        return new Digest(1, of, 0, 0);
    }
}
