package io.quorate.ordering.pending;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.accounting.ReplicaAccounts;
import io.quorate.crypto.Digest;
import io.quorate.crypto.SignatureVerifier;
import io.quorate.host.CountedEvent;
import io.quorate.host.ReplicaSettings;
import io.quorate.ledger.BatchRules;
import io.quorate.ledger.Ledger;
import io.quorate.message.PeerMessage.Forward;
import io.quorate.protocol.batch.Bundle;
import io.quorate.protocol.batch.IdentityKeyUpdate;
import io.quorate.protocol.batch.OpenSessionBundle;
import io.quorate.protocol.batch.RequestBundle;
import io.quorate.protocol.batch.SessionId;
import io.quorate.protocol.limits.ProtocolLimits;
import io.quorate.protocol.vote.ClusterFixture;
import io.quorate.storage.MemoryStorage;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PendingBundlesTest {
    private static final long TIMEOUT = 1000;

    private final ClusterFixture cluster = ClusterFixture.ofFour();
    private final Ledger ledger = new Ledger(cluster.view, 0);
    private final SessionId ada = cluster.session(ledger, "ada");
    private final SessionId bob = cluster.session(ledger, "bob");
    private PendingBundles pending = pending(ReplicaSettings.DEFAULTS);

    private PendingBundles pending(ReplicaSettings settings) {
        return new PendingBundles(
                ReplicaAccounts.open(cluster.host(1, settings, new MemoryStorage())),
                cluster.signatures,
                ledger,
                () -> cluster.now);
    }

    private void dropSignatures() {
        ReplicaSettings base = ReplicaSettings.DEFAULTS;
        pending = pending(new ReplicaSettings(
                false,
                base.maxRequestBytes(),
                TIMEOUT,
                base.clockToleranceMillis(),
                false,
                base.checkpointing(),
                base.transferring(),
                false,
                Set.of(),
                base.heap()));
    }

    private List<Bundle> proposal() {
        BatchRules rules = new BatchRules(ledger);
        pending.fill(rules);
        return rules.build(cluster.genesis.id(), 1, cluster.now).bundles();
    }

    private boolean overdueAfter(long millis) {
        cluster.now += millis;
        return pending.isOverdue(TIMEOUT);
    }

    private RequestBundle unsigned(SessionId session) {
        return RequestBundle.of(cluster.genesis.id(), null, session, 0, 0, false, List.of());
    }

    @Test
    void aRequestThatTheAgreedHeapHasNoRoomForIsNeitherProposedNorVotedFor() {
        RequestBundle admittedBefore = cluster.requests(ada, 0, "x".repeat(4 * ProtocolLimits.MIB + 1));
        RequestBundle fits = cluster.requests(bob, 0, "x".repeat(4 * ProtocolLimits.MIB));
        assertThat(pending.onSubmitted(admittedBefore)).isTrue();

        cluster.decide(ledger, cluster.announcements(256L * ProtocolLimits.MIB));

        assertThat(pending.isAuthentic(admittedBefore)).isFalse();
        assertThat(pending.onSubmitted(fits)).isTrue();
        assertThat(proposal()).containsExactly(fits);
        assertThat(pending.onSubmitted(admittedBefore)).isFalse();
        assertThat(pending.find(admittedBefore.digest())).isNull();
    }

    @Test
    void sessionsAreServedInTurn() {
        List<RequestBundle> adas =
                List.of(cluster.requests(ada, 0), cluster.requests(ada, 1), cluster.requests(ada, 2));
        RequestBundle bobs = cluster.requests(bob, 0);
        adas.forEach(pending::onSubmitted);
        pending.onSubmitted(bobs);
        assertThat(proposal()).containsExactly(adas.get(0), bobs, adas.get(1), adas.get(2));
    }

    private List<RequestBundle> submitInSessionsOf(String identity, int count, String... payloads) {
        List<RequestBundle> bundles = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            // A session is known by its key, and these are never proposed with a signature check.
            OpenSessionBundle open = OpenSessionBundle.of(
                    cluster.genesis.id(),
                    identity,
                    ClusterFixture.key(2000),
                    ClusterFixture.key(i).publicPart(),
                    60_000,
                    ProtocolLimits.MIB);
            cluster.decide(ledger, open);
            bundles.add(cluster.requests(ledger.sessionClaimedBy(open.claim()).id(), 0, payloads));
        }
        bundles.forEach(pending::onSubmitted);
        return bundles;
    }

    @Test
    void manySessionsGainAnIdentityNoTurns() {
        dropSignatures();
        List<RequestBundle> eves = submitInSessionsOf("eve", 300);
        RequestBundle bobs = cluster.requests(bob, 0);
        pending.onSubmitted(bobs);

        assertThat(proposal()).startsWith(eves.get(0), bobs, eves.get(1));
        pending.onDecided(cluster.decide(ledger, eves.get(0)).batch());
        assertThat(pending.front()).isEqualTo(bobs.digest());
    }

    @Test
    void manySessionsCannotKeepAnotherIdentityOutOfAFullPool() {
        dropSignatures();
        submitInSessionsOf("eve", 110, "x".repeat(ProtocolLimits.MIB));
        assertThat(cluster.events).contains(CountedEvent.SHED);

        assertThat(pending.onSubmitted(cluster.requests(bob, 0, "x".repeat(ProtocolLimits.MIB))))
                .isTrue();
    }

    @Test
    void aForwardedBundleIsServedFirstByALeaderAndMovesNothingAtAFollower() {
        dropSignatures();
        List<RequestBundle> eves = submitInSessionsOf("eve", 3);
        pending.onForwarded(0, eves.get(2), false);
        assertThat(pending.front()).isEqualTo(eves.get(0).digest());
        pending.onForwarded(2, eves.get(2), true);
        assertThat(proposal()).startsWith(eves.get(2));
    }

    @Test
    void aBadSignatureIsNeverProposedAndHoldsUpNobody() {
        RequestBundle good = cluster.requests(bob, 0);
        pending.onSubmitted(unsigned(ada));
        pending.onSubmitted(good);
        assertThat(proposal()).containsExactly(good);
    }

    @Test
    void aCheckAheadPassesNoForgeryAndHoldsOnlyForItsOwnKeyAndCluster() {
        assertThat(pending.isAuthentic(cluster.requests(ada, 0))).isTrue();
        RequestBundle forged = unsigned(ada);
        RequestBundle good = cluster.requests(ada, 0);
        assertThat(pending.checkAhead(forged)).isFalse();
        assertThat(pending.checkAhead(good)).isTrue();
        assertThat(pending.isAuthentic(forged)).isFalse();
        assertThat(pending.isAuthentic(good)).isTrue();

        AtomicInteger checks = new AtomicInteger();
        SignatureVerifier once = (message, signature) -> checks.incrementAndGet() == 1;
        assertThat(good.signed().isSignedBy((message, signature) -> false, cluster.genesis.id()))
                .isFalse();
        assertThat(good.signed().isSignedBy(once, cluster.genesis.id())).isTrue();
        assertThat(good.signed().isSignedBy(once, cluster.genesis.id())).isTrue();
        assertThat(good.signed().isSignedBy(once, Digest.ZERO)).isFalse();
    }

    @Test
    void aFollowerSkipsTheCheckOnlyForBytesFromTheClientItself() {
        pending.onForwarded(0, unsigned(ada), false);
        assertThat(pending.isAuthentic(unsigned(ada))).isFalse();
        assertThat(pending.isAuthentic(cluster.requests(ada, 0))).isTrue();
        pending.onSubmitted(unsigned(ada));
        assertThat(pending.isAuthentic(unsigned(ada))).isTrue();
    }

    @Test
    void anIgnoredBundleIsForwardedAfterOneTimeoutAndOverdueAfterTwo() {
        pending.onSubmitted(cluster.requests(ada, 0));
        assertThat(overdueAfter(0)).isFalse();
        assertThat(overdueAfter(TIMEOUT)).isFalse();
        assertThat(cluster.sent(Forward.class)).hasSize(1);
        assertThat(overdueAfter(TIMEOUT)).isTrue();
    }

    @Test
    void aLongQueueThatMovesIsNeverOverdue() {
        List<RequestBundle> queue = IntStream.range(0, 10)
                .mapToObj(i -> cluster.requests(cluster.session(ledger, "c" + i), 0))
                .toList();
        queue.forEach(pending::onSubmitted);
        for (RequestBundle served : queue) {
            assertThat(overdueAfter(0) || overdueAfter(TIMEOUT - 1)).isFalse();
            pending.onDecided(cluster.decide(ledger, served).batch());
        }
        assertThat(cluster.sent).isEmpty();
    }

    @Test
    void bundlesParkedBehindAGapMakeRoomForOtherSessions() {
        String large = "x".repeat(ProtocolLimits.MIB);
        for (String name : List.of("eve", "mal")) {
            SessionId parking = cluster.session(ledger, name);
            IntStream.range(1, 32).forEach(number -> pending.onSubmitted(cluster.requests(parking, number, large)));
        }
        assertThat(cluster.events).contains(CountedEvent.SHED);
        IntStream.range(0, 3).forEach(number -> pending.onSubmitted(cluster.requests(ada, number)));
        assertThat(proposal()).hasSize(3);
    }

    @Test
    void aBundleThatMustWaitItsTurnEvictsNoneThatIsNext() {
        String large = "x".repeat(16 * ProtocolLimits.MIB);
        List<RequestBundle> next = Stream.of("a", "b", "c")
                .map(name -> cluster.requests(cluster.session(ledger, name), 0, large))
                .toList();
        next.forEach(pending::onSubmitted);
        pending.onSubmitted(cluster.requests(ada, 1));
        assertThat(next).allMatch(bundle -> pending.find(bundle.digest()) != null);
    }

    @Test
    void anAdministratorsBundleIsVerifiedInEitherModeFromWhomeverItComes() {
        dropSignatures();
        SessionId admin = cluster.session(ledger, IdentityKeyUpdate.ADMINISTRATOR);
        pending.onSubmitted(unsigned(admin));
        assertThat(pending.isAuthentic(unsigned(admin))).isFalse();
        assertThat(pending.isAuthentic(cluster.requests(admin, 0))).isTrue();
    }

    @Test
    void withoutSignaturesOneReplicaCannotMakeUpARequest() {
        dropSignatures();
        pending.onForwarded(2, unsigned(ada), false);
        pending.onForwarded(2, unsigned(ada), false);
        assertThat(proposal()).isEmpty();
        pending.onForwarded(3, unsigned(ada), false);
        assertThat(proposal()).hasSize(1);
    }

    @Test
    void withoutSignaturesABundleThatFewReplicasHoldDeposesNobody() {
        dropSignatures();
        pending.onSubmitted(unsigned(ada));
        pending.onForwarded(2, unsigned(ada), false);
        assertThat(overdueAfter(0) || overdueAfter(TIMEOUT) || overdueAfter(TIMEOUT))
                .isFalse();
        pending.onForwarded(3, unsigned(ada), false);
        assertThat(overdueAfter(TIMEOUT)).isTrue();
    }
}
