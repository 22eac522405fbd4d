package io.quorate.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.RefusedException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class ClosedLoopTest {
    private static final Duration BRIEFLY = Duration.ofMillis(200);

    @Test
    void neverExceedsItsRequestsInFlightAndLeavesNoneBehind() throws InterruptedException {
        AtomicInteger inFlight = new AtomicInteger();
        AtomicInteger most = new AtomicInteger();
        AtomicLong sent = new AtomicLong();
        ExecutorService replies = Executors.newSingleThreadExecutor();
        try {
            RequestSender sender = () -> {
                sent.incrementAndGet();
                most.accumulateAndGet(inFlight.incrementAndGet(), Math::max);
                return CompletableFuture.supplyAsync(
                        () -> {
                            inFlight.decrementAndGet();
                            return new byte[3];
                        },
                        replies);
            };
            LoadResult result = ClosedLoop.run(List.of(sender, sender), 4, 3, BRIEFLY, BRIEFLY);
            assertThat(result.errors()).isZero();
            assertThat(result.operations()).isBetween(1L, sent.get());
            assertThat(most.get()).isBetween(1, 8);
            assertThat(inFlight).hasValue(0);
        } finally {
            replies.shutdown();
        }
    }

    @Test
    void failuresAndWrongRepliesAreErrorsNotOperations() throws InterruptedException {
        List<RequestSender> senders = List.of(
                () -> CompletableFuture.completedFuture(new byte[1]),
                () -> CompletableFuture.failedFuture(new RefusedException("full")),
                () -> {
                    throw new RefusedException("closed");
                });
        for (RequestSender sender : senders) {
            LoadResult result = ClosedLoop.run(List.of(sender), 2, 0, Duration.ZERO, BRIEFLY);
            assertThat(result.operations()).isZero();
            assertThat(result.errors()).isPositive();
            assertThat(result.firstError()).isPresent();
        }
    }
}
