package io.quorate.transport.socket;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import org.junit.jupiter.api.Test;

class FileDescriptorBudgetTest {
    private final AtomicInteger open = new AtomicInteger(48);
    private final AtomicInteger accepted = new AtomicInteger();
    private final AtomicIntegerArray shares = new AtomicIntegerArray(2);
    private final FileDescriptorBudget descriptors =
            new FileDescriptorBudget(() -> 1024, () -> open.get() + accepted.get());

    private String shares(IoLoop loop) {
        descriptors.review();
        return CompletableFuture.supplyAsync(shares::toString, loop).join();
    }

    @Test
    void portsShareWhatTheRestOfTheProcessAndTheirReservesLeave() {
        try (IoLoop loop = new IoLoop(NetworkPlatform.best(), "descriptors", true)) {
            descriptors.add(
                    new FileDescriptorBudget.Claim(loop, 7, () -> 48, accepted::get, share -> shares.set(0, share)));
            assertThat(shares(loop)).isEqualTo("[800, 0]");
            accepted.set(800);
            assertThat(shares(loop)).isEqualTo("[800, 0]");

            FileDescriptorBudget.Claim second =
                    new FileDescriptorBudget.Claim(loop, 7, () -> 48, () -> 0, share -> shares.set(1, share));
            descriptors.add(second);
            assertThat(shares(loop)).isEqualTo("[376, 376]");
            open.addAndGet(200);
            assertThat(shares(loop)).isEqualTo("[276, 276]");
            open.addAndGet(700);
            assertThat(shares(loop)).isEqualTo("[14, 14]");

            open.set(48);
            descriptors.remove(second);
            assertThat(shares(loop)).startsWith("[800,");
        }
    }
}
