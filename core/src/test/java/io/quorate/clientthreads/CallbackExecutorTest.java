package io.quorate.clientthreads;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class CallbackExecutorTest {
    private final ClientThreads threads = new ClientThreads(false);

    @AfterEach
    void close() {
        threads.close();
    }

    @Test
    void tasksThatAllWaitForTheLastOneGetIt() throws InterruptedException {
        CompletableFuture<Void> last = new CompletableFuture<>();
        CountDownLatch finished = new CountDownLatch(200);
        Runnable waiter = () -> {
            last.join();
            finished.countDown();
        };
        threads.runForApplication(Collections.nCopies(200, waiter));
        threads.runForApplication(List.of(() -> last.complete(null)));
        assertThat(finished.await(1, TimeUnit.MINUTES)).isTrue();
    }

    @Test
    void aTaskThatThrowsOrLeavesAnInterruptHarmsNoOther() {
        CompletableFuture<Boolean> interrupted = new CompletableFuture<>();
        threads.runForApplication(List.<Runnable>of(
                () -> Thread.currentThread().interrupt(),
                () -> {
                    throw new IllegalStateException("thrown as asked");
                },
                () -> interrupted.complete(Thread.currentThread().isInterrupted())));
        assertThat(interrupted.join()).isFalse();
    }

    @Test
    void aTaskStillRunsAfterTheClientIsClosed() {
        threads.close();
        CompletableFuture<Boolean> ran = new CompletableFuture<>();
        threads.runForApplication(List.of(() -> ran.complete(true)));
        assertThat(ran.join()).isTrue();
    }
}
