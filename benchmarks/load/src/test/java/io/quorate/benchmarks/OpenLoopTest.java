package io.quorate.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class OpenLoopTest {
    private static final Duration LENGTH = Duration.ofMillis(400);

    @Test
    void aSenderThatIsHeldUpShowsInTheLatencyOfEveryRequestBehindIt() throws InterruptedException {
        AtomicInteger sent = new AtomicInteger();
        RequestSender stalling = () -> {
            sent.incrementAndGet();
            return CompletableFuture.completedFuture(after(LENGTH).join());
        };

        LoadResult result = OpenLoop.run(List.of(stalling), 1000, 0, Duration.ZERO, LENGTH);

        assertThat(sent.get()).isLessThanOrEqualTo(1);
        assertThat(result.unsent()).isEqualTo(400 - sent.get());
        assertThat(result.operations()).isZero();
        assertThat(result.p50Micros()).isGreaterThanOrEqualTo(LENGTH.toMillis() * 1000 / 2 - 1000);
    }

    @Test
    void sendsNoMoreThanItsRateAndWaitsForEveryCall() throws InterruptedException {
        AtomicInteger sent = new AtomicInteger();
        RequestSender wrong = () -> {
            sent.incrementAndGet();
            return after(LENGTH);
        };

        LoadResult result = OpenLoop.run(List.of(wrong, wrong), 100, 1, Duration.ZERO, LENGTH);

        assertThat(sent.get()).isLessThanOrEqualTo(40);
        assertThat(result.errors()).isEqualTo(sent.get());
        assertThat(result.operations()).isZero();
    }

    private static CompletableFuture<byte[]> after(Duration delay) {
        return new CompletableFuture<byte[]>().completeOnTimeout(new byte[0], delay.toMillis(), TimeUnit.MILLISECONDS);
    }
}
