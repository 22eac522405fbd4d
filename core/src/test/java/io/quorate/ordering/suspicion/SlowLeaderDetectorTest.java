package io.quorate.ordering.suspicion;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.accounting.ReplicaAccounts;
import io.quorate.host.ReplicaHost;
import io.quorate.ledger.Ledger;
import io.quorate.message.PeerMessage;
import io.quorate.ordering.peers.PeerLatencies;
import io.quorate.ordering.pending.PendingBundles;
import io.quorate.protocol.batch.Batch;
import io.quorate.protocol.batch.RequestBundle;
import io.quorate.protocol.batch.SessionId;
import io.quorate.protocol.vote.ClusterFixture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SlowLeaderDetectorTest {
    private final ClusterFixture cluster = ClusterFixture.ofFour();
    private final ReplicaHost host = cluster.host(1);
    private final Ledger ledger = new Ledger(cluster.view, 0);
    private final SessionId ada = cluster.session(ledger, "ada");
    private final SessionId bob = cluster.session(ledger, "bob");
    private final PendingBundles pending =
            new PendingBundles(ReplicaAccounts.open(host), cluster.signatures, ledger, () -> cluster.now);
    private final PeerLatencies latencies = new PeerLatencies(host);
    private final SlowLeaderDetector slowLeaders = new SlowLeaderDetector(host, pending, latencies);

    private long[] trips = {};

    private void roundTrips(long... millis) {
        trips = millis;
        int[] peers = {0, 2, 3};
        for (int i = 0; i < millis.length; i++) {
            latencies.onMeasured(peers[i], millis[i], 0);
        }
    }

    private RequestBundle submit(SessionId session) {
        RequestBundle bundle = cluster.requests(session, ledger.session(session).next());
        pending.onSubmitted(bundle);
        slowLeaders.watch(0);
        return bundle;
    }

    private boolean decideAfter(long millis, RequestBundle bundle) {
        cluster.now += millis;
        roundTrips(trips);
        Batch batch = cluster.decide(ledger, bundle).batch();
        slowLeaders.onDecided(batch, 0);
        pending.onDecided(batch);
        slowLeaders.watch(0);
        return slowLeaders.onTick(false, 0);
    }

    private boolean isAccusedWithin(int seconds, LongSupplier instanceMillis) {
        for (long end = cluster.now + seconds * 1000L; cluster.now < end; ) {
            RequestBundle bundle = submit(ada);
            if (decideAfter(instanceMillis.getAsLong(), bundle)) {
                return true;
            }
        }
        return false;
    }

    @Test
    void aLeaderJustInsideTheTimeoutIsAccusedEvenIfItClaimsToBeFarAway() {
        roundTrips(900, 1, 1);
        assertThat(isAccusedWithin(6, () -> 900)).isTrue();
    }

    /** Each bundle is decided here after 500 ms, and peers vouch for that decision after so many. */
    private boolean isAccusedIfVouchedAfter(long millis) {
        boolean accused = false;
        for (int round = 0; round < 20; round++) {
            RequestBundle bundle = submit(ada);
            cluster.now += millis;
            slowLeaders.onTick(false, ledger.instance() + 1);
            accused |= decideAfter(500 - millis, bundle);
        }
        return accused;
    }

    @Test
    void aReplicaThatLagsBlamesTheLeaderOnlyForTheTimeUntilItsPeersDecided() {
        roundTrips(1, 1, 1);
        assertThat(isAccusedIfVouchedAfter(2)).isFalse();
        assertThat(isAccusedIfVouchedAfter(450)).isTrue();
    }

    @Test
    void aLeaderIsJudgedByTheNetwork() {
        roundTrips(200, 200, 200);
        assertThat(isAccusedWithin(60, () -> 400)).isFalse();
        IntStream.range(0, 100).forEach(i -> roundTrips(1, 1, 1));
        assertThat(isAccusedWithin(6, () -> 30)).isTrue();
    }

    @Test
    void aNearPeerThatHasStoppedIsNotCountedOn() {
        roundTrips(1, 100, 1);
        assertThat(isAccusedWithin(2, () -> 2)).isFalse();
        roundTrips(1, 100);
        assertThat(isAccusedWithin(30, () -> 200)).isFalse();
    }

    @Test
    void aNearFollowerThatAnswersPingsAndLeavesTheVotingToAFarOneDeposesNobody() {
        roundTrips(30, 1, 190);
        assertThat(isAccusedWithin(60, () -> 300)).isFalse();
    }

    @Test
    void occasionalPausesArePaidOff() {
        roundTrips(10, 10, 10);
        AtomicInteger instance = new AtomicInteger();
        assertThat(isAccusedWithin(30, () -> instance.incrementAndGet() % 100 == 0 ? 900 : 15))
                .isFalse();
    }

    @Test
    void aClientThatKeepsItsBundlesFromTheLeaderDeposesNobody() {
        roundTrips(1, 1, 1);
        LongSupplier untilHandedOver =
                () -> cluster.sent.removeIf(sent -> sent.message() instanceof PeerMessage.Forward) ? 2 : 1000;
        assertThat(isAccusedWithin(120, untilHandedOver)).isFalse();
    }

    @Test
    void aLeaderThatIsQuickForEveryoneButOneClientIsAccused() {
        roundTrips(5, 5, 5);
        boolean accused = false;
        for (int round = 0; round < 10; round++) {
            RequestBundle starved = submit(ada);
            IntStream.range(0, 50).forEach(i -> decideAfter(10, submit(bob)));
            accused |= decideAfter(10, starved);
        }
        assertThat(accused).isTrue();
    }

    @Test
    void theAllowanceGrowsIfEveryLeaderSeemsSlow() {
        roundTrips(5, 5, 5);
        int accused = 0;
        for (; accused < 10 && isAccusedWithin(30, () -> 60); accused++) {
            slowLeaders.onNewLeader();
        }
        assertThat(accused).isEqualTo(3);
    }
}
