package io.quorate.node;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LaneTest {
    private final List<Runnable> queued = new ArrayList<>();
    private final Lane lane = new Lane(queued::add, task -> assertDoesNotThrow(task::run));

    private long flood(Object sender) {
        return IntStream.range(0, 100_000)
                .filter(i -> lane.offer(sender, 0, () -> {}))
                .count();
    }

    @Test
    void aFloodLeavesRoomForOtherClientsAndAnyNumberOfFloodsForPeers() {
        assertThat(flood("flooder")).isLessThan(20_000);
        assertThat(flood("other")).isEqualTo(256);
        IntStream.range(0, 60).forEach(client -> flood("client" + client));
        assertThat(flood("late")).isZero();
        assertThat(flood(2)).isEqualTo(256);

        queued.forEach(Runnable::run);
        assertThat(flood("flooder")).isGreaterThan(10_000);
    }
}
