package io.quorate.accounting;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.crypto.Digest;
import io.quorate.crypto.SignatureVerifier;
import io.quorate.host.ReplicaNetwork;
import io.quorate.ledger.Ledger;
import io.quorate.membership.Member;
import io.quorate.message.PeerMessage;
import io.quorate.message.PeerMessage.BatchParts;
import io.quorate.message.TransferMessage.Chunk;
import io.quorate.message.TransferMessage.FetchChunk;
import io.quorate.protocol.batch.Batch;
import io.quorate.protocol.batch.Bundle;
import io.quorate.protocol.batch.SessionId;
import io.quorate.protocol.limits.ProtocolLimits;
import io.quorate.protocol.vote.ClusterFixture;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The accounts that replica 1 of four keeps of its peers. */
class PeerAccountsTest {
    private final ClusterFixture cluster = ClusterFixture.ofFour();
    private final ReplicaAccounts accounts = ReplicaAccounts.open(cluster.host(1));
    private final PeerAccounts peers = accounts.peers();
    private final ReplicaNetwork network = accounts.host().network();
    private final Batch large = cluster.batch(
            new Ledger(cluster.view, 0),
            1,
            cluster.requests(new SessionId(0, 0), 0, "x".repeat(3 * ProtocolLimits.MIB)));
    private final Chunk chunk = new Chunk(Digest.ZERO, 0, new byte[Chunk.BYTES]);

    @BeforeEach
    void link() {
        network.link(cluster.view.members());
    }

    private int answered(int peer, int questions) {
        cluster.sent.clear();
        for (int i = 0; i < questions; i++) {
            peers.answering(peer, () -> network.send(peer, new BatchParts(large.header(), large.bundles())));
        }
        return cluster.sent.size();
    }

    @Test
    void aPeerThatAsksWithoutEndGetsAFewLargeAnswersAndAllSmallOnes() {
        assertThat(answered(2, 1000)).isBetween(1, 8);
        assertThat(answered(3, 1)).isOne();
        peers.answering(2, () -> network.send(2, new PeerMessage.Pong(0, 0)));
        assertThat(cluster.sent(PeerMessage.Pong.class)).hasSize(1);
        assertThat(cluster.isPaused(2)).isFalse();
    }

    @Test
    void aPeerThatGoesOnAskingForAnswersThatAreRefusedIsPaused() {
        answered(2, 1500);
        answered(3, 20);
        List.of(2, 3).forEach(peer -> peers.onMessage(peer, new PeerMessage.Ping(0)));
        assertThat(cluster.isPaused(2)).isTrue();
        assertThat(cluster.isPaused(3)).isFalse();
    }

    @Test
    void aPeerMayFetchEveryBatchOnceFromItsProposer() {
        for (int instance = 0; instance < 100; instance++) {
            assertThat(answered(2, 1)).isOne();
            peers.onDecided(cluster.decision(large));
        }
    }

    @Test
    void aFloodOfValidMessagesPausesItsSender() {
        IntStream.range(0, 10_000).forEach(i -> peers.onMessage(2, new PeerMessage.Ping(i)));
        assertThat(cluster.isPaused(2)).isTrue();
        assertThat(cluster.isPaused(3)).isFalse();
    }

    @Test
    void theSignaturesThatACheapMessageHasCheckedAreCharged() {
        SignatureVerifier key = peers.counting(ClusterFixture.SCHEME)
                .verifier(ClusterFixture.key(2).publicPart());
        for (int i = 0; i < 1400; i++) {
            peers.answering(2, () -> IntStream.range(0, 5).forEach(check -> key.verify(new byte[0], new byte[0])));
        }
        assertThat(cluster.isPaused(2)).isTrue();
    }

    @Test
    void aReplicaNeverForwardsSoMuchThatItsPeersPauseIt() {
        ForwardBudget budget = new ForwardBudget(cluster.host(2));
        Bundle bundle = cluster.requests(new SessionId(0, 0), 0, "x".repeat(16 * ProtocolLimits.MIB));
        int forwarded = 0;
        for (int tick = 0; tick < 1200; tick++, cluster.now += 50) {
            if (budget.tryForward(bundle)) {
                forwarded++;
                peers.onMessage(2, new PeerMessage.Forward(bundle));
            }
            assertThat(cluster.isPaused(2)).isFalse();
        }
        assertThat(forwarded).isGreaterThan(10);
    }

    @Test
    void invalidMessagesAreChargedToTheirSender() {
        IntStream.range(0, 2000).forEach(i -> accounts.host().reject(2));
        assertThat(cluster.isPaused(2)).isTrue();
    }

    @Test
    void onlyChunksThatWereNotAskedForAreCharged() {
        for (int i = 0; i < 1000; i++) {
            network.send(2, new FetchChunk(Digest.ZERO, 0));
            peers.onMessage(2, chunk);
            peers.onMessage(3, chunk);
        }
        assertThat(cluster.isPaused(2)).isFalse();
        assertThat(cluster.isPaused(3)).isTrue();
    }

    @Test
    void historyIsServedAtOnceForOneRecoveryAndSlowlyAfterIt() {
        long bytes = 0;
        for (; peers.mayReadHistory(2); bytes += Chunk.BYTES) {
            network.send(2, chunk);
        }
        assertThat(bytes).isBetween(127L * ProtocolLimits.MIB, 129L * ProtocolLimits.MIB);
        cluster.now += 100;
        assertThat(peers.mayReadHistory(2)).isTrue();
    }

    @Test
    void aDebtStaysWithItsKeysAndNotWithItsId() {
        answered(2, 1000);
        network.link(cluster.view.members());
        assertThat(answered(2, 1)).isZero();

        network.link(List.of(
                new Member(2, "localhost", 1, Digest.ZERO, ClusterFixture.key(9).publicPart())));
        assertThat(answered(2, 1)).isOne();
    }
}
