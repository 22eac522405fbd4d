package io.quorate.node;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import io.quorate.protocol.limits.ProtocolLimits;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class BoundedTaskQueueTest {
    private final List<Runnable> queued = new ArrayList<>();
    private final List<String> ran = new ArrayList<>();
    private final BoundedTaskQueue queue =
            new BoundedTaskQueue(queued::add, task -> assertDoesNotThrow(task::run), 8L * ProtocolLimits.MIB, () -> {});

    private long flood(String identity) {
        return IntStream.range(0, 10_000)
                .filter(i -> queue.offer(identity, 0, () -> ran.add(identity)))
                .count();
    }

    @Test
    void anyNumberOfFloodsLeaveRoomForOtherClientsAndForPeers() {
        assertThat(flood("flooder")).isEqualTo(2048);
        IntStream.range(0, 60).forEach(client -> flood("client" + client));

        assertThat(queue.offer("late", 0, () -> ran.add("late"))).isTrue();
        assertThat(queue.offer(2, ProtocolLimits.MIB, () -> ran.add("peer"))).isTrue();
        flood("another");

        queued.forEach(Runnable::run);
        assertThat(ran).hasSize(2049).contains("late", "peer");
        assertThat(queue.queuedBytes()).isZero();
    }
}
