package io.quorate.durability.transfer;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.protocol.limits.HeapShares;
import io.quorate.protocol.limits.ProtocolLimits;
import org.junit.jupiter.api.Test;

class ChunkWindowTest {
    /** The window after twenty rounds, each of which takes a round trip or as long as its bytes need. */
    private static long settledBytes(long roundTripMillis, long bytesPerMilli) {
        return settledBytes(4096, roundTripMillis, bytesPerMilli);
    }

    private static long settledBytes(long heapMebibytes, long roundTripMillis, long bytesPerMilli) {
        ChunkWindow window = new ChunkWindow(new HeapShares(heapMebibytes * ProtocolLimits.MIB), 0, 0);
        long now = 0;
        long received = 0;
        for (int round = 0; round < 20; round++) {
            now += Math.max(roundTripMillis, window.bytes() / bytesPerMilli);
            received += window.bytes();
            window.onReceived(now, received);
        }
        return window.bytes();
    }

    @Test
    void aSmallHeapKeepsItWithinTheQueueThatItWaitsIn() {
        assertThat(settledBytes(256, 200, 200_000)).isBetween(2L * ProtocolLimits.MIB, 3L * ProtocolLimits.MIB);
    }

    @Test
    void itOpensOnlyWhereDistanceSetsThePace() {
        assertThat(settledBytes(200, 200_000)).isEqualTo(16L * ProtocolLimits.MIB);
        assertThat(settledBytes(200, 1000)).isEqualTo(4L * ProtocolLimits.MIB);
        assertThat(settledBytes(1, 1_000_000)).isEqualTo(2L * ProtocolLimits.MIB);
    }
}
