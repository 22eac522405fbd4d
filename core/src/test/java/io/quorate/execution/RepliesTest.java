package io.quorate.execution;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.chain.Fixture;
import io.quorate.chain.HeapShares;
import io.quorate.chain.Limits;
import io.quorate.chain.Open;
import io.quorate.chain.SessionId;
import io.quorate.ledger.Ledger;
import io.quorate.ledger.Session;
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

class RepliesTest {
    /** Keeps one mebibyte of results. */
    private static final HeapShares HEAP = new HeapShares(12L * Limits.MIB);

    private final Fixture cluster = Fixture.ofFour();
    private final Ledger ledger = new Ledger(cluster.view, 0);
    private final Replies replies = new Replies();
    private int sessions;

    private Session open(String identity) {
        Open open = Open.of(
                cluster.genesis.id(),
                identity,
                Fixture.key(2000),
                Fixture.key(++sessions).publicPart(),
                60_000,
                Limits.MIB);
        cluster.decide(ledger, open);
        return ledger.sessionClaimedBy(open.claim());
    }

    private static void add(Replies to, Session session, long number, long instance, int bytes) {
        to.add(session, 0, new Outcome(session.id(), number, instance, List.of(new Part(0, new byte[bytes]))), HEAP);
    }

    private List<Long> keptBytes(SessionId session, long last, long throughInstance) {
        return replies.of(session, 0, last, throughInstance).stream()
                .map(Outcome::bytes)
                .toList();
    }

    @Test
    void largeResultsOfManySessionsPushOutOnlyTheirOwnIdentitys() {
        Session ada = open("ada");
        add(replies, ada, 0, 1, 16);
        List<Session> eves = IntStream.range(0, 10).mapToObj(i -> open("eve")).toList();
        eves.forEach(eve -> add(replies, eve, 0, 1, 400_000));
        assertThat(eves).allMatch(eve -> keptBytes(eve.id(), 0, 1).get(0) > 0, "kept until it has been sent");
        add(replies, open("bob"), 0, 2, 16);

        assertThat(keptBytes(ada.id(), 0, 1)).containsExactly(16L);
        assertThat(eves).filteredOn(eve -> keptBytes(eve.id(), 0, 1).get(0) > 0).hasSize(3);
    }

    @Test
    void aResultLargerThanThePoolIsKept() {
        Session ada = open("ada");
        add(replies, ada, 0, 1, 3 * Limits.MIB);
        add(replies, open("bob"), 0, 2, 16);
        assertThat(keptBytes(ada.id(), 0, 1)).containsExactly(3L * Limits.MIB);
    }

    @Test
    void droppedResultsAreReportedOnlyOnceALaterOutcomeIsDecided() {
        Session ada = open("ada");
        add(replies, ada, 0, 1, 16);
        add(replies, ada, 1, 2, Limits.MIB);
        add(replies, ada, 2, 3, Limits.MIB);
        add(replies, open("bob"), 0, 4, 16);

        assertThat(keptBytes(ada.id(), 5, 3)).containsExactly(16L, 0L, (long) Limits.MIB);
        assertThat(keptBytes(ada.id(), 5, 2)).containsExactly(16L);
    }

    @Property(tries = 20, seed = "5")
    void aRestoredPoolDropsExactlyWhatTheOriginalDoes(@ForAll long seed) throws Exception {
        Random random = new Random(seed);
        Replies original = new Replies();
        Replies restored = new Replies();
        List<Session> all = new ArrayList<>();
        IntStream.range(0, 6).forEach(i -> all.add(open("client" + i % 3)));
        for (int step = 0; step < 60; step++) {
            Session session = all.get(random.nextInt(all.size()));
            int bytes = List.of(0, 16, 100_000, 100_000, 500_000).get(random.nextInt(5));
            add(original, session, step, step / 4, bytes);
            add(restored, session, step, step / 4, bytes);
            if (step % 4 == 3) {
                restored = Replies.read(new ByteArrayInputStream(written(restored)), ledger);
            }
        }
        assertThat(written(restored)).isEqualTo(written(original)).hasSizeLessThan(3 * Limits.MIB);
    }

    private static byte[] written(Replies pool) throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        pool.write(out);
        return out.toByteArray();
    }
}
