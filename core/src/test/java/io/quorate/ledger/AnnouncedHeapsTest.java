package io.quorate.ledger;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.protocol.batch.HeapAnnouncement;
import io.quorate.protocol.batch.OpenSessionBundle;
import io.quorate.protocol.batch.SessionId;
import io.quorate.protocol.limits.HeapShares;
import io.quorate.protocol.limits.ProtocolLimits;
import io.quorate.protocol.vote.ClusterFixture;
import java.nio.ByteBuffer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class AnnouncedHeapsTest {
    private final ClusterFixture cluster = ClusterFixture.ofFour();
    private final Ledger ledger = new Ledger(cluster.view, 0);

    @Test
    void noHeapIsAgreedUntilALiarIsOutnumberedOnBothSides() {
        cluster.decide(ledger, cluster.announcement(0, 0, Long.MAX_VALUE), cluster.announcement(1, 0, 300));
        assertThat(ledger.agreedHeap()).isNull();

        cluster.decide(ledger, cluster.announcement(2, 0, 500));
        assertThat(ledger.agreedHeap()).isEqualTo(new HeapShares(500));
    }

    @Test
    void anAnnouncementIsOrderedOnceAndTheNextOnlyTenSecondsLater() {
        HeapAnnouncement first = cluster.announcement(0, 0, 300);
        HeapAnnouncement second = cluster.announcement(0, 1, 500);
        assertThat(BatchRules.allow(ledger, cluster.batch(ledger, 0, first, cluster.announcement(0, 0, 1))))
                .isFalse();
        cluster.decide(ledger, first);
        assertThat(ledger.admits(second)).isFalse();

        cluster.now += 10_000;
        cluster.decide(ledger);

        assertThat(ledger.admits(second)).isTrue();
        assertThat(ledger.admits(first)).isFalse();
        assertThat(ledger.admits(cluster.announcement(9, 0, 1))).isFalse();
    }

    @Test
    void tooManySessionsCostOnlyTheIdentityThatHasMost() {
        HeapShares heap = new HeapShares(16 * ProtocolLimits.MIB);
        cluster.decide(ledger, cluster.announcements(heap.heapBytes()));
        SessionId idlest = cluster.session(ledger, "modest");
        cluster.now++;

        cluster.decide(
                ledger,
                IntStream.range(0, (int) heap.sessions()).mapToObj(this::greedy).toArray(OpenSessionBundle[]::new));
        SessionId newest = cluster.session(ledger, "newcomer");

        assertThat(ledger.sessionCount()).isEqualTo(heap.sessions());
        assertThat(ledger.session(idlest)).isNotNull();
        assertThat(ledger.session(newest)).isNotNull();
    }

    private OpenSessionBundle greedy(int number) {
        byte[] key = ByteBuffer.allocate(32).putInt(number).array();
        return OpenSessionBundle.of(cluster.genesis.id(), "greedy", cluster.clientKey, key, 60_000, ProtocolLimits.MIB);
    }
}
