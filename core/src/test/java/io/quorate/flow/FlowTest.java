package io.quorate.flow;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.chain.HeapShares;
import io.quorate.chain.Limits;
import io.quorate.crypto.Digest;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class FlowTest {
    private static final int REQUEST_BYTES = 16 * Limits.MIB;

    /** What the JVM allows with {@code -Xmx256m} and the serial collector, both in the heap and outside it. */
    private static final long HEAP_BYTES = 247L * Limits.MIB;

    private static final FlowLimits LIMITS = FlowLimits.ofReplica(new HeapShares(HEAP_BYTES), REQUEST_BYTES);

    private final Flow flow = new Flow(LIMITS);
    private final List<String> evicted = new ArrayList<>();

    static Stream<BiPredicate<Buffers, Integer>> directions() {
        return Stream.of(Buffers::trySend, Buffers::tryReceive);
    }

    private @Nullable Buffers tryConnect(String identity) {
        return flow.client(identity, Digest.ZERO).openAsClient(() -> evicted.add(identity));
    }

    private Buffers connect(String identity) {
        return requireNonNull(tryConnect(identity));
    }

    @ParameterizedTest
    @MethodSource("directions")
    void twoIdentitiesThatFillAPoolMakeWayForAThird(BiPredicate<Buffers, Integer> take) {
        Buffers modest = connect("bob");
        assertThat(take.test(modest, 2 * Limits.MIB)).isTrue();
        long granted = IntStream.range(0, 200)
                .filter(i -> take.test(connect(i % 2 == 0 ? "eve" : "mallory"), Limits.MIB))
                .count();
        assertThat(granted).isLessThan(200);
        evicted.clear();

        assertThat(take.test(connect("ada"), 12 * Limits.MIB)).isTrue();

        assertThat(evicted).containsOnly("eve", "mallory");
        assertThat(flow.heldBytes()).isLessThanOrEqualTo(LIMITS.clientBytes());
    }

    @ParameterizedTest
    @MethodSource("directions")
    void smallFramesOnManyConnectionsCountTowardsThePool(BiPredicate<Buffers, Integer> take) {
        int frameBytes = 60 * 1024;
        long granted = IntStream.range(0, LIMITS.clients())
                .filter(i -> take.test(connect("eve"), frameBytes))
                .count();
        assertThat(granted * frameBytes).isBetween(LIMITS.clientBytes() / 2, LIMITS.clientBytes());
    }

    @ParameterizedTest
    @MethodSource("directions")
    void twoIdentitiesCannotKeepOutALargestRequestWhateverTheyHold(BiPredicate<Buffers, Integer> take) {
        for (int held = Limits.MIB; held < 2 * REQUEST_BYTES; held += Limits.MIB / 4) {
            List<Buffers> all = List.of(connect("eve"), connect("mallory"), connect("ada"));
            var unused = take.test(all.get(0), held) && take.test(all.get(1), held);
            assertThat(take.test(all.get(2), REQUEST_BYTES + 1000)).isTrue();
            all.forEach(Buffers::close);
        }
    }

    @Test
    void anIdentitysStuckConnectionMakesWayForItsOthers() {
        Buffers stuck = connect("ada");
        while (stuck.trySend(100)) {
            assertThat(evicted).isEmpty();
        }
        assertThat(connect("ada").trySend(100)).isTrue();
        assertThat(evicted).containsExactly("ada");
        stuck.onSent(100);
        assertThat(stuck.trySend(1)).isFalse();
        assertThat(flow.heldBytes()).isEqualTo(100 + Buffers.OVERHEAD_BYTES);
    }

    @Test
    void aSlowPeerLosesLargeFramesFirstAndLeavesRoomForTheOthers() {
        Buffers slow = flow.newPeer().open(() -> evicted.add("slow"));
        while (slow.trySend(5000)) {
            assertThat(flow.heldBytes()).isLessThan(LIMITS.peerQueueBytes());
        }
        assertThat(IntStream.range(0, 1000).allMatch(vote -> slow.trySend(200))).isTrue();
        assertThat(flow.newPeer().open(() -> {}).trySend(REQUEST_BYTES)).isTrue();
        assertThat(evicted).isEmpty();
    }

    @Test
    void aBroadcastThatDoesNotFitCostsNoPeerItsConnectionOrAVote() {
        flow.expectPeers(9);
        List<Buffers> peers = Stream.generate(() -> flow.newPeer().open(() -> evicted.add("peer")))
                .limit(9)
                .toList();
        assertThat(peers.get(0).trySend(200)).isTrue();
        assertThat(peers).map(peer -> peer.trySend(REQUEST_BYTES)).contains(true, false);
        while (peers.get(8).trySend(200)) {
            assertThat(evicted).isEmpty();
        }
        assertThat(peers.subList(0, 8)).allMatch(peer -> peer.trySend(200));
        assertThat(evicted).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void faultyPeersThatReadNothingLeaveRoomForALargestFrame(int faulty) {
        flow.expectPeers(3 * faulty);
        for (int i = 0; i < faulty; i++) {
            Buffers deaf = flow.newPeer().open(() -> evicted.add("peer"));
            while (deaf.trySend(Limits.MIB) || deaf.trySend(1000)) {
                assertThat(evicted).isEmpty();
            }
        }
        assertThat(flow.newPeer().open(() -> {}).trySend(LIMITS.frameBytes())).isTrue();
    }

    @Test
    void theSmallestHeapsPoolsFitItsDirectMemoryBesideOneLargestFrameAndTheLogsBuffer() {
        assertThat(2 * LIMITS.clientBytes() + 2 * LIMITS.peerBytes() + LIMITS.frameBytes())
                .isLessThan(HEAP_BYTES - 16 * Limits.MIB);
    }

    @Test
    void everyPoolTakesOneLargestFrameHoweverSmallTheHeap() {
        Flow tiny = new Flow(FlowLimits.ofReplica(new HeapShares(Limits.MIB), REQUEST_BYTES));
        for (Party party : List.of(tiny.client("ada", Digest.ZERO), tiny.newPeer())) {
            Buffers buffers = party.open(() -> {});
            assertThat(buffers.trySend(LIMITS.frameBytes())).isTrue();
            assertThat(buffers.tryReceive(LIMITS.frameBytes())).isTrue();
            buffers.close();
        }
        assertThat(tiny.heldBytes()).isZero();
    }

    @Test
    void anIdentityThatHasEveryConnectionMakesWayForOthersUntilTheyAreLevel() {
        flow.limitConnections(4, 0);
        List<Buffers> eves = Stream.generate(() -> connect("eve")).limit(4).toList();
        assertThat(tryConnect("eve")).isNull();

        connect("ada");
        connect("ada");
        assertThat(evicted).containsExactly("eve", "eve");
        assertThat(eves).map(buffers -> buffers.trySend(1)).containsExactly(false, false, true, true);
        assertThat(tryConnect("ada")).isNull();
        eves.get(3).close();
        connect("ada");

        flow.limitConnections(2, 0);
        assertThat(evicted).containsExactly("eve", "eve", "ada", "ada");
        assertThat(flow.connections()).isEqualTo(2);
    }

    @Test
    void aPauseBelongsToTheIdentityAndIsNeverShortened() {
        flow.client("eve", Digest.ZERO).pause(-50, 100);
        flow.client("eve", Digest.ZERO).pause(-40, 10);
        assertThat(connect("eve").party().pausedMillis(0)).isEqualTo(50);
        assertThat(flow.client("eve", Digest.ZERO).pausedMillis(50)).isZero();
        assertThat(flow.client("ada", Digest.ZERO).pausedMillis(0)).isZero();
        assertThat(flow.client("eve", new Digest(1, 2, 3, 4)).pausedMillis(0)).isZero();
    }

    @Test
    void anIdentityPastItsBurstOfHandshakesGetsAHundredASecond() {
        Party eve = flow.client("eve", Digest.ZERO);
        assertThat(IntStream.range(0, 10_000).filter(i -> eve.tryHandshake(0))).hasSize(LIMITS.clients());
        assertThat(IntStream.range(0, 10_000).filter(i -> eve.tryHandshake(1000)))
                .hasSize(100);
        assertThat(flow.client("ada", Digest.ZERO).tryHandshake(1000)).isTrue();
    }
}
