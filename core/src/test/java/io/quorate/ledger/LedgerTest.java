package io.quorate.ledger;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quorate.chain.Batch;
import io.quorate.chain.BatchHeader;
import io.quorate.chain.Bundle;
import io.quorate.chain.Fixture;
import io.quorate.chain.Open;
import io.quorate.chain.Operation;
import io.quorate.chain.Order;
import io.quorate.chain.Rejoin;
import io.quorate.chain.Request;
import io.quorate.chain.Requests;
import io.quorate.chain.SessionId;
import io.quorate.codec.Source;
import io.quorate.crypto.Digest;
import io.quorate.crypto.Signer;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LedgerTest {
    private final Fixture cluster = Fixture.ofFour();
    private final Ledger ledger = new Ledger(cluster.view, 0);
    private final SessionId session = cluster.session(ledger, "ada");

    private boolean allows(Bundle... bundles) {
        return BatchRules.allow(ledger, cluster.batch(ledger, 0, bundles));
    }

    @Test
    void bundlesComeOnceEachAndInTheirSessionsOrder() {
        Requests first = cluster.requests(session, 0, "a");
        Requests second = cluster.requests(session, 1, "b");
        assertThat(allows(first, second)).isTrue();
        assertThat(allows(second)).isFalse();
        assertThat(allows(first, first)).isFalse();

        cluster.decide(ledger, first);
        assertThat(allows(first)).isFalse();
        assertThat(allows(second)).isTrue();
    }

    @Test
    void nothingFollowsTheBundleThatClosesASession() {
        Requests close = Requests.of(cluster.genesis.id(), null, session, 0, 0, true, List.of());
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
        Rejoin rejoin = Rejoin.of(cluster.genesis.id(), Fixture.key(2), 2, 0, Digest.ZERO);
        assertThat(allows(rejoin)).isFalse();
        assertThat(BatchRules.allow(ledger, Rejoin.of(cluster.genesis.id(), Fixture.key(2), 2, 1, Digest.ZERO)))
                .isFalse();

        BatchRules rules = new BatchRules(ledger);
        assertThat(rules.add(rejoin)).isTrue();
        Batch batch = rules.build(cluster.genesis.id(), 3, cluster.now);
        assertThat(BatchRules.allow(ledger, batch)).isTrue();
        assertThat(batch.header().nextView()).isEqualTo(cluster.view.renewed(2, 3));
    }

    @Test
    void aRejoinIsAloneInItsBatch() {
        Rejoin rejoin = Rejoin.of(cluster.genesis.id(), Fixture.key(2), 2, 0, Digest.ZERO);
        for (List<Bundle> both :
                List.<List<Bundle>>of(List.of(rejoin, cluster.open("bob")), List.of(cluster.open("bob"), rejoin))) {
            BatchRules rules = new BatchRules(ledger);
            assertThat(both.stream().map(rules::add)).containsExactly(true, false);
        }
    }

    @Test
    void rejoinsSlowDownAfterABurst() {
        Rejoin rejoin = Rejoin.of(cluster.genesis.id(), Fixture.key(2), 2, 0, Digest.ZERO);
        Rejoined last = null;
        int allowed = 0;
        for (long millis = 0; millis < 24 * 3_600_000; millis += 1000) {
            if (last == null || last.allowsAnother(millis)) {
                last = Rejoined.after(last, rejoin, millis);
                allowed++;
            }
        }
        assertThat(allowed).isEqualTo(64 + 24 * 6);
    }

    @Test
    void aRevokedNameLosesItsSessionsAndOpensNoMoreUntilThatVeryCertificateIsAdded() throws Exception {
        SessionId admin = cluster.session(ledger, Order.ADMINISTRATOR);
        cluster.decide(ledger, order(session, new Order("ada", Digest.ZERO)));
        assertThat(ledger.session(session)).as("a client's order is not obeyed").isNotNull();

        cluster.decide(ledger, order(admin, new Order("ada", Digest.ZERO)));
        assertThat(ledger.session(session)).isNull();
        assertThat(allows(cluster.open("ada"))).isFalse();
        cluster.decide(ledger, order(admin, new Order("ada", Digest.of(new byte[1]))));
        assertThat(allows(cluster.open("ada"))).isFalse();

        ByteArrayOutputStream saved = new ByteArrayOutputStream();
        ledger.write(saved);
        for (Ledger same : List.of(ledger.copy(), Ledger.read(new ByteArrayInputStream(saved.toByteArray())))) {
            assertThat(BatchRules.allow(same, cluster.open("ada"))).isFalse();
        }
        cluster.decide(
                ledger,
                order(admin, new Order("ada", Digest.of(cluster.open("ada").certificate()))));
        assertThat(allows(cluster.open("ada"))).isTrue();
    }

    private Requests order(SessionId from, Order order) {
        long number = ledger.session(from).next();
        return Requests.of(
                cluster.genesis.id(),
                null,
                from,
                number,
                number,
                false,
                List.of(new Request(Operation.ADMINISTER, order.toBytes())));
    }

    @Test
    void aHeaderThatListsABundleTwiceIsMalformed() {
        byte[] header = cluster.batch(ledger, 0, cluster.open("x"), cluster.open("x"))
                .header()
                .toBytes();
        assertThatThrownBy(() -> Source.whole(header, BatchHeader::decode)).hasMessageContaining("twice");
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
        List<Open> opens = IntStream.range(0, Sessions.MOST_PER_IDENTITY)
                .mapToObj(i -> Open.of(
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
