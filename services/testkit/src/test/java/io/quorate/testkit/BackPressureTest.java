package io.quorate.testkit;

import static io.quorate.testkit.fixtures.Polling.BRIEF;
import static io.quorate.testkit.fixtures.Polling.PATIENT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quorate.Client;
import io.quorate.QuorateException;
import io.quorate.RefusedException;
import io.quorate.testkit.fixtures.CountingService;
import io.quorate.testkit.fixtures.Polling;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BackPressureTest {
    private static final int MOST_CALLS = 65_536;

    private static Throwable failureOf(CompletableFuture<?> future) {
        return future.handle((result, failure) -> failure).join();
    }

    @ParameterizedTest
    @CsvSource({"65536, 0", "64, 1048576"})
    void aCallerThatNeverWaitsIsRefusedOnceTheRoomIsFull(int fit, int bytes) {
        try (LocalCluster cluster =
                LocalCluster.builder(CountingService::new).replicas(1).build()) {
            Client client = cluster.client().withTimeout(PATIENT);
            byte[] payload = new byte[bytes];
            List<CompletableFuture<byte[]>> held =
                    Stream.generate(() -> client.submit(payload)).limit(fit).toList();
            assertThat(failureOf(client.withTimeout(BRIEF).submit(payload))).isInstanceOf(RefusedException.class);
            assertThat(held).noneMatch(CompletableFuture::isDone);
            client.close();
            assertThat(held).allMatch(call -> failureOf(call) instanceof QuorateException e && !e.mayHaveRun());
            assertThatThrownBy(() -> CountingService.add(client)).isInstanceOf(RefusedException.class);
            assertThatThrownBy(client::status).isInstanceOf(RefusedException.class);
        }
    }

    @Test
    void severalTimesTheRoomRunsOnceAndInOrderBehindAnOperationSlowerThanTheTimeout() {
        try (LocalCluster cluster = LocalCluster.builder(CountingService::new).start()) {
            Client client = cluster.client().withTimeout(PATIENT);
            Polling.untilVoting(cluster);
            CountingService.add(client);
            long regency = client.status().regency();
            List<CompletableFuture<byte[]>> calls = new ArrayList<>();
            for (int i = 0; i < 4 * MOST_CALLS; i++) {
                calls.add(client.submit(i == 0 || i == 100 ? new byte[] {CountingService.SLOW} : CountingService.ADD));
            }
            long[] counts = calls.stream()
                    .mapToLong(call -> CountingService.number(call.join()))
                    .toArray();
            assertThat(Arrays.mismatch(
                            counts,
                            IntStream.range(2, counts.length + 2).asLongStream().toArray()))
                    .isEqualTo(-1);
            assertThat(client.status().regency()).isLessThanOrEqualTo(regency + 1);
        }
    }

    @Test
    void anActionChainedToAFutureMayUseAFullClient() {
        try (LocalCluster cluster =
                LocalCluster.builder(CountingService::new).replicas(1).build()) {
            Client client = cluster.client().withTimeout(PATIENT);
            CompletableFuture<Long> chained = client.submit(CountingService.ADD).thenApply(first -> {
                // These keep their room until this very thread completes them.
                for (int i = 0; i < MOST_CALLS; i++) {
                    var unused = client.submit(CountingService.ADD);
                }
                return CountingService.add(client);
            });
            cluster.startAll();
            assertThat(chained.join()).isEqualTo(MOST_CALLS + 2);
        }
    }

    @Test
    void anInterruptedCallerReturnsAndStaysInterrupted() throws InterruptedException {
        try (LocalCluster cluster =
                LocalCluster.builder(CountingService::new).replicas(1).build()) {
            Client client = cluster.client().withTimeout(PATIENT);
            List<Object> seen = new ArrayList<>();
            Thread caller = new Thread(() -> {
                for (int i = 0; i < 2; i++) {
                    try {
                        CountingService.add(client);
                    } catch (QuorateException e) {
                        seen.addAll(List.of(
                                e.getClass(),
                                e.mayHaveRun(),
                                Thread.currentThread().isInterrupted()));
                    }
                }
            });
            caller.start();
            Polling.until("the caller waits", () -> caller.getState() == Thread.State.WAITING);
            caller.interrupt();
            caller.join();
            assertThat(seen).containsExactly(RefusedException.class, false, true, RefusedException.class, false, true);
        }
    }
}
