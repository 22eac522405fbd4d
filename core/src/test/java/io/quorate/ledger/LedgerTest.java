package io.quorate.ledger;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quorate.codec.ByteReader;
import io.quorate.crypto.Digest;
import io.quorate.crypto.Signer;
import io.quorate.protocol.batch.Batch;
import io.quorate.protocol.batch.BatchHeader;
import io.quorate.protocol.batch.Bundle;
import io.quorate.protocol.batch.ClientRequest;
import io.quorate.protocol.batch.IdentityKeyUpdate;
import io.quorate.protocol.batch.OpenSessionBundle;
import io.quorate.protocol.batch.RejoinBundle;
import io.quorate.protocol.batch.RequestBundle;
import io.quorate.protocol.batch.RequestKind;
import io.quorate.protocol.batch.SessionId;
import io.quorate.protocol.vote.ClusterFixture;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LedgerTest {
    private final ClusterFixture cluster = ClusterFixture.ofFour();
    private final Ledger ledger = new Ledger(cluster.view, 0);
    private final SessionId session = cluster.session(ledger, "ada");

    private boolean allows(Bundle... bundles) {
        return BatchRules.allow(ledger, cluster.batch(ledger, 0, bundles));
    }

    @Test
    void bundlesComeOnceEachAndInTheirSessionsOrder() {
        RequestBundle first = cluster.requests(session, 0, "a");
        RequestBundle second = cluster.requests(session, 1, "b");
        assertThat(allows(first, second)).isTrue();
        assertThat(allows(second)).isFalse();
        assertThat(allows(first, first)).isFalse();

        cluster.decide(ledger, first);
        assertThat(allows(first)).isFalse();
        assertThat(allows(second)).isTrue();
    }

    @Test
    void nothingFollowsTheBundleThatClosesASession() {
        RequestBundle close = RequestBundle.of(cluster.genesis.id(), null, session, 0, 0, true, List.of());
        assertThat(allows(close, cluster.requests(session, 1, "late"))).isFalse();
    }

    @Test
    void aReplayedOpenGivesASessionThatNoOldBundleFits() {
        assertThat(allows(cluster.open("ada"))).isFalse();
        cluster.now += 61_000;
        cluster.decide(ledger);
        assertThat(ledger.session(session)).isNull();

        assertThat(cluster.session(ledger, "ada")).isNotEqualTo(session);
        assertThat(allows(cluster.requests(session, 0, "old"))).isFalse();
    }

    @Test
    void aBundleKeepsItsSessionThoughTheClusterWasDownForLongerThanItsTimeout() {
        cluster.now += 3_600_000;
        cluster.decide(ledger, cluster.requests(session, 0, "a"));
        assertThat(ledger.session(session).next()).isEqualTo(1);
    }

    @Test
    void timeNeverGoesBack() {
        cluster.decide(ledger, cluster.announcements(1L << 30));
        long before = ledger.agreedMillis();
        cluster.now--;
        cluster.decide(ledger);
        assertThat(ledger.agreedMillis()).isEqualTo(before);
    }

    @Test
    void aRejoinMustNameTheViewThatItEndsAndTheHeaderTheOneThatItStarts() {
        RejoinBundle rejoin = RejoinBundle.of(cluster.genesis.id(), ClusterFixture.key(2), 2, 0, Digest.ZERO);
        assertThat(allows(rejoin)).isFalse();
        assertThat(BatchRules.allow(
                        ledger, RejoinBundle.of(cluster.genesis.id(), ClusterFixture.key(2), 2, 1, Digest.ZERO)))
                .isFalse();

        BatchRules rules = new BatchRules(ledger);
        assertThat(rules.add(rejoin)).isTrue();
        Batch batch = rules.build(cluster.genesis.id(), 3, cluster.now);
        assertThat(BatchRules.allow(ledger, batch)).isTrue();
        assertThat(batch.header().nextView()).isEqualTo(cluster.view.renewed(2, 3));
    }

    @Test
    void aRejoinIsAloneInItsBatch() {
        RejoinBundle rejoin = RejoinBundle.of(cluster.genesis.id(), ClusterFixture.key(2), 2, 0, Digest.ZERO);
        for (List<Bundle> both :
                List.<List<Bundle>>of(List.of(rejoin, cluster.open("bob")), List.of(cluster.open("bob"), rejoin))) {
            BatchRules rules = new BatchRules(ledger);
            assertThat(both.stream().map(rules::add)).containsExactly(true, false);
        }
    }

    @Test
    void rejoinsSlowDownAfterABurst() {
        RejoinBundle rejoin = RejoinBundle.of(cluster.genesis.id(), ClusterFixture.key(2), 2, 0, Digest.ZERO);
        RejoinRateLimit last = null;
        int allowed = 0;
        for (long millis = 0; millis < 24 * 3_600_000; millis += 1000) {
            if (last == null || last.allowsAnother(millis)) {
                last = RejoinRateLimit.after(last, rejoin, millis);
                allowed++;
            }
        }
        assertThat(allowed).isEqualTo(64 + 24 * 6);
    }

    @Test
    void aRevokedNameLosesItsSessionsAndOpensNoMoreUntilThatVeryCertificateIsAdded() throws Exception {
        SessionId admin = cluster.session(ledger, IdentityKeyUpdate.ADMINISTRATOR);
        cluster.decide(ledger, order(session, new IdentityKeyUpdate("ada", Digest.ZERO)));
        assertThat(ledger.session(session)).as("a client's order is not obeyed").isNotNull();

        cluster.decide(ledger, order(admin, new IdentityKeyUpdate("ada", Digest.ZERO)));
        assertThat(ledger.session(session)).isNull();
        assertThat(allows(cluster.open("ada"))).isFalse();
        cluster.decide(ledger, order(admin, new IdentityKeyUpdate("ada", Digest.of(new byte[1]))));
        assertThat(allows(cluster.open("ada"))).isFalse();

        ByteArrayOutputStream saved = new ByteArrayOutputStream();
        ledger.write(saved);
        for (Ledger same : List.of(ledger.copy(), Ledger.read(new ByteArrayInputStream(saved.toByteArray())))) {
            assertThat(BatchRules.allow(same, cluster.open("ada"))).isFalse();
        }
        cluster.decide(
                ledger,
                order(
                        admin,
                        new IdentityKeyUpdate(
                                "ada", Digest.of(cluster.open("ada").certificate()))));
        assertThat(allows(cluster.open("ada"))).isTrue();
    }

    private RequestBundle order(SessionId from, IdentityKeyUpdate update) {
        long number = ledger.session(from).next();
        return RequestBundle.of(
                cluster.genesis.id(),
                null,
                from,
                number,
                number,
                false,
                List.of(new ClientRequest(RequestKind.ADMINISTER, update.toBytes())));
    }

    @Test
    void aHeaderThatListsABundleTwiceIsMalformed() {
        byte[] header = cluster.batch(ledger, 0, cluster.open("x"), cluster.open("x"))
                .header()
                .toBytes();
        assertThatThrownBy(() -> ByteReader.whole(header, BatchHeader::decode)).hasMessageContaining("twice");
    }

    @Test
    void unusedSessionsMakeRoomBeforeOnesInUse() {
        cluster.decide(ledger, cluster.requests(session, 0, "a"));
        Signer idle = new Signer() {
            @Override
            public byte[] publicPart() {
                return new byte[0];
            }

            @Override
            public byte[] sign(byte[] message) {
                return new byte[0];
            }
        };
        List<OpenSessionBundle> opens = IntStream.range(0, LedgerSessions.MOST_PER_IDENTITY)
                .mapToObj(i -> OpenSessionBundle.of(
                        Digest.ZERO,
                        "ada",
                        idle,
                        ByteBuffer.allocate(32).putInt(i).array(),
                        60_000,
                        1))
                .toList();
        for (int from = 0; from < opens.size(); from += 1000) {
            cluster.now++;
            cluster.decide(ledger, opens.subList(from, from + 1000).toArray(Bundle[]::new));
        }
        assertThat(ledger.session(session)).isNotNull();
        assertThat(ledger.sessionClaimedBy(opens.get(0).claim())).isNull();
        assertThat(ledger.sessionClaimedBy(opens.get(1).claim())).isNotNull();
    }
}
