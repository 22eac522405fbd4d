package io.quorate.flowcontrol;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.crypto.Digest;
import io.quorate.protocol.limits.HeapShares;
import io.quorate.protocol.limits.ProtocolLimits;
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

class FlowControlTest {
    private static final int REQUEST_BYTES = 16 * ProtocolLimits.MIB;

    /** What the JVM allows with {@code -Xmx256m} and the serial collector, both in the heap and outside it. */
    private static final long HEAP_BYTES = 247L * ProtocolLimits.MIB;

    private static final FlowLimits LIMITS = FlowLimits.ofReplica(new HeapShares(HEAP_BYTES), REQUEST_BYTES);

    private final FlowControl flowControl = new FlowControl(LIMITS);
    private final List<String> evicted = new ArrayList<>();

    static Stream<BiPredicate<ConnectionBufferAccount, Integer>> directions() {
        return Stream.of(ConnectionBufferAccount::trySend, ConnectionBufferAccount::tryReceive);
    }

    private @Nullable ConnectionBufferAccount tryConnect(String identity) {
        return flowControl.client(identity, Digest.ZERO).openAsClient(() -> evicted.add(identity));
    }

    private ConnectionBufferAccount connect(String identity) {
        return requireNonNull(tryConnect(identity));
    }

    @ParameterizedTest
    @MethodSource("directions")
    void twoIdentitiesThatFillAPoolMakeWayForAThird(BiPredicate<ConnectionBufferAccount, Integer> take) {
        ConnectionBufferAccount modest = connect("bob");
        assertThat(take.test(modest, 2 * ProtocolLimits.MIB)).isTrue();
        long granted = IntStream.range(0, 200)
                .filter(i -> take.test(connect(i % 2 == 0 ? "eve" : "mallory"), ProtocolLimits.MIB))
                .count();
        assertThat(granted).isLessThan(200);
        evicted.clear();

        assertThat(take.test(connect("ada"), 12 * ProtocolLimits.MIB)).isTrue();

        assertThat(evicted).containsOnly("eve", "mallory");
        assertThat(flowControl.heldBytes()).isLessThanOrEqualTo(LIMITS.clientBytes());
    }

    @ParameterizedTest
    @MethodSource("directions")
    void smallFramesOnManyConnectionsCountTowardsThePool(BiPredicate<ConnectionBufferAccount, Integer> take) {
        int frameBytes = 60 * 1024;
        long granted = IntStream.range(0, LIMITS.clients())
                .filter(i -> take.test(connect("eve"), frameBytes))
                .count();
        assertThat(granted * frameBytes).isBetween(LIMITS.clientBytes() / 2, LIMITS.clientBytes());
    }

    @ParameterizedTest
    @MethodSource("directions")
    void twoIdentitiesCannotKeepOutALargestRequestWhateverTheyHold(BiPredicate<ConnectionBufferAccount, Integer> take) {
        for (int held = ProtocolLimits.MIB; held < 2 * REQUEST_BYTES; held += ProtocolLimits.MIB / 4) {
            List<ConnectionBufferAccount> all = List.of(connect("eve"), connect("mallory"), connect("ada"));
            var unused = take.test(all.get(0), held) && take.test(all.get(1), held);
            assertThat(take.test(all.get(2), REQUEST_BYTES + 1000)).isTrue();
            all.forEach(ConnectionBufferAccount::close);
        }
    }

    @Test
    void anIdentitysStuckConnectionMakesWayForItsOthers() {
        ConnectionBufferAccount stuck = connect("ada");
        while (stuck.trySend(100)) {
            assertThat(evicted).isEmpty();
        }
        assertThat(connect("ada").trySend(100)).isTrue();
        assertThat(evicted).containsExactly("ada");
        stuck.onSent(100);
        assertThat(stuck.trySend(1)).isFalse();
        assertThat(flowControl.heldBytes()).isEqualTo(100 + ConnectionBufferAccount.OVERHEAD_BYTES);
    }

    @Test
    void aSlowPeerLosesLargeFramesFirstAndLeavesRoomForTheOthers() {
        ConnectionBufferAccount slow = flowControl.newPeer().open(() -> evicted.add("slow"));
        while (slow.trySend(5000)) {
            assertThat(flowControl.heldBytes()).isLessThan(LIMITS.peerQueueBytes());
        }
        assertThat(IntStream.range(0, 1000).allMatch(vote -> slow.trySend(200))).isTrue();
        assertThat(flowControl.newPeer().open(() -> {}).trySend(REQUEST_BYTES)).isTrue();
        assertThat(evicted).isEmpty();
    }

    @Test
    void aBroadcastThatDoesNotFitCostsNoPeerItsConnectionOrAVote() {
        flowControl.expectPeers(9);
        List<ConnectionBufferAccount> peers = Stream.generate(
                        () -> flowControl.newPeer().open(() -> evicted.add("peer")))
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
        flowControl.expectPeers(3 * faulty);
        for (int i = 0; i < faulty; i++) {
            ConnectionBufferAccount deaf = flowControl.newPeer().open(() -> evicted.add("peer"));
            while (deaf.trySend(ProtocolLimits.MIB) || deaf.trySend(1000)) {
                assertThat(evicted).isEmpty();
            }
        }
        assertThat(flowControl.newPeer().open(() -> {}).trySend(LIMITS.frameBytes()))
                .isTrue();
    }

    @Test
    void theSmallestHeapsPoolsFitItsDirectMemoryBesideOneLargestFrameAndTheLogsBuffer() {
        assertThat(2 * LIMITS.clientBytes() + 2 * LIMITS.peerBytes() + LIMITS.frameBytes())
                .isLessThan(HEAP_BYTES - 16 * ProtocolLimits.MIB);
    }

    @Test
    void everyPoolTakesOneLargestFrameHoweverSmallTheHeap() {
        FlowControl tiny = new FlowControl(FlowLimits.ofReplica(new HeapShares(ProtocolLimits.MIB), REQUEST_BYTES));
        for (RemoteParty party : List.of(tiny.client("ada", Digest.ZERO), tiny.newPeer())) {
            ConnectionBufferAccount buffers = party.open(() -> {});
            assertThat(buffers.trySend(LIMITS.frameBytes())).isTrue();
            assertThat(buffers.tryReceive(LIMITS.frameBytes())).isTrue();
            buffers.close();
        }
        assertThat(tiny.heldBytes()).isZero();
    }

    @Test
    void anIdentityThatHasEveryConnectionMakesWayForOthersUntilTheyAreLevel() {
        flowControl.limitConnections(4, 0);
        List<ConnectionBufferAccount> eves =
                Stream.generate(() -> connect("eve")).limit(4).toList();
        assertThat(tryConnect("eve")).isNull();

        connect("ada");
        connect("ada");
        assertThat(evicted).containsExactly("eve", "eve");
        assertThat(eves).map(buffers -> buffers.trySend(1)).containsExactly(false, false, true, true);
        assertThat(tryConnect("ada")).isNull();
        eves.get(3).close();
        connect("ada");

        flowControl.limitConnections(2, 0);
        assertThat(evicted).containsExactly("eve", "eve", "ada", "ada");
        assertThat(flowControl.connections()).isEqualTo(2);
    }

    @Test
    void aPauseBelongsToTheIdentityAndIsNeverShortened() {
        flowControl.client("eve", Digest.ZERO).pause(-50, 100);
        flowControl.client("eve", Digest.ZERO).pause(-40, 10);
        assertThat(connect("eve").party().pausedMillis(0)).isEqualTo(50);
        assertThat(flowControl.client("eve", Digest.ZERO).pausedMillis(50)).isZero();
        assertThat(flowControl.client("ada", Digest.ZERO).pausedMillis(0)).isZero();
        assertThat(flowControl.client("eve", new Digest(1, 2, 3, 4)).pausedMillis(0))
                .isZero();
    }

    @Test
    void anIdentityPastItsBurstOfHandshakesGetsAHundredASecond() {
        RemoteParty eve = flowControl.client("eve", Digest.ZERO);
        assertThat(IntStream.range(0, 10_000).filter(i -> eve.tryHandshake(0))).hasSize(LIMITS.clients());
        assertThat(IntStream.range(0, 10_000).filter(i -> eve.tryHandshake(1000)))
                .hasSize(100);
        assertThat(flowControl.client("ada", Digest.ZERO).tryHandshake(1000)).isTrue();
    }
}
