package io.quorate.execution.results;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.ledger.Ledger;
import io.quorate.ledger.LedgerSession;
import io.quorate.protocol.batch.OpenSessionBundle;
import io.quorate.protocol.batch.SessionId;
import io.quorate.protocol.limits.HeapShares;
import io.quorate.protocol.limits.ProtocolLimits;
import io.quorate.protocol.vote.ClusterFixture;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class UnacknowledgedResultsTest {
    /** Keeps one mebibyte of results. */
    private static final HeapShares HEAP = new HeapShares(12L * ProtocolLimits.MIB);

    private final ClusterFixture cluster = ClusterFixture.ofFour();
    private final Ledger ledger = new Ledger(cluster.view, 0);
    private final UnacknowledgedResults replies = new UnacknowledgedResults();
    private int sessions;

    private LedgerSession open(String identity) {
        OpenSessionBundle open = OpenSessionBundle.of(
                cluster.genesis.id(),
                identity,
                ClusterFixture.key(2000),
                ClusterFixture.key(++sessions).publicPart(),
                60_000,
                ProtocolLimits.MIB);
        cluster.decide(ledger, open);
        return ledger.sessionClaimedBy(open.claim());
    }

    private static void add(UnacknowledgedResults to, LedgerSession session, long number, long instance, int bytes) {
        to.add(
                session,
                0,
                new BundleResults(session.id(), number, instance, List.of(new ResultPart(0, new byte[bytes]))),
                HEAP);
    }

    private List<Long> keptBytes(SessionId session, long last, long throughInstance) {
        return replies.of(session, 0, last, throughInstance).stream()
                .map(BundleResults::bytes)
                .toList();
    }

    @Test
    void largeResultsOfManySessionsPushOutOnlyTheirOwnIdentitys() {
        LedgerSession ada = open("ada");
        add(replies, ada, 0, 1, 16);
        List<LedgerSession> eves =
                IntStream.range(0, 10).mapToObj(i -> open("eve")).toList();
        eves.forEach(eve -> add(replies, eve, 0, 1, 400_000));
        assertThat(eves).allMatch(eve -> keptBytes(eve.id(), 0, 1).get(0) > 0, "kept until it has been sent");
        add(replies, open("bob"), 0, 2, 16);

        assertThat(keptBytes(ada.id(), 0, 1)).containsExactly(16L);
        assertThat(eves).filteredOn(eve -> keptBytes(eve.id(), 0, 1).get(0) > 0).hasSize(3);
    }

    @Test
    void aResultLargerThanThePoolIsKept() {
        LedgerSession ada = open("ada");
        add(replies, ada, 0, 1, 3 * ProtocolLimits.MIB);
        add(replies, open("bob"), 0, 2, 16);
        assertThat(keptBytes(ada.id(), 0, 1)).containsExactly(3L * ProtocolLimits.MIB);
    }

    @Test
    void droppedResultsAreReportedOnlyOnceALaterOutcomeIsDecided() {
        LedgerSession ada = open("ada");
        add(replies, ada, 0, 1, 16);
        add(replies, ada, 1, 2, ProtocolLimits.MIB);
        add(replies, ada, 2, 3, ProtocolLimits.MIB);
        add(replies, open("bob"), 0, 4, 16);

        assertThat(keptBytes(ada.id(), 5, 3)).containsExactly(16L, 0L, (long) ProtocolLimits.MIB);
        assertThat(keptBytes(ada.id(), 5, 2)).containsExactly(16L);
    }

    @Property(tries = 20, seed = "5")
    void aRestoredPoolDropsExactlyWhatTheOriginalDoes(@ForAll long seed) throws Exception {
        Random random = new Random(seed);
        UnacknowledgedResults original = new UnacknowledgedResults();
        UnacknowledgedResults restored = new UnacknowledgedResults();
        List<LedgerSession> all = new ArrayList<>();
        IntStream.range(0, 6).forEach(i -> all.add(open("client" + i % 3)));
        for (int step = 0; step < 60; step++) {
            LedgerSession session = all.get(random.nextInt(all.size()));
            int bytes = List.of(0, 16, 100_000, 100_000, 500_000).get(random.nextInt(5));
            add(original, session, step, step / 4, bytes);
            add(restored, session, step, step / 4, bytes);
            if (step % 4 == 3) {
                restored = UnacknowledgedResults.read(new ByteArrayInputStream(written(restored)), ledger);
            }
        }
        assertThat(written(restored)).isEqualTo(written(original)).hasSizeLessThan(3 * ProtocolLimits.MIB);
    }

    private static byte[] written(UnacknowledgedResults pool) throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        pool.write(out);
        return out.toByteArray();
    }
}
