package io.quorate.clientthreads;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.Client;
import io.quorate.UnavailableException;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class LeaseRenewalTest {
    private final Client client = (Client) Proxy.newProxyInstance(
            Client.class.getClassLoader(), new Class<?>[] {Client.class}, (proxy, method, arguments) -> proxy);

    @Test
    void aClosingClientWaitsForAReleaseThatIsTriedAgain() {
        BackgroundCalls background = BackgroundCalls.of(client);
        CompletableFuture<Void> second = new CompletableFuture<>();
        Iterator<CompletableFuture<Void>> attempts = List.of(
                        CompletableFuture.<Void>failedFuture(new UnavailableException("Late.", false)), second)
                .iterator();
        LeaseRenewal renewal =
                new LeaseRenewal(background, System.nanoTime(), Duration.ofHours(1), unused -> attempts.next());
        assertThat(renewal.releaseWithClient()).isTrue();

        CompletableFuture<Void> released = background.threads().releaseAll();
        assertThat(released).isNotDone();
        second.complete(null);
        assertThat(released).succeedsWithin(Duration.ofMinutes(1));
    }

    @Test
    void itIsRenewedWhileItsReleaseWaitsInTheQueue() throws InterruptedException {
        CompletableFuture<Void> released = new CompletableFuture<>();
        LeaseRenewal renewal = new LeaseRenewal(
                BackgroundCalls.of(client), System.nanoTime(), Duration.ofSeconds(3), unused -> released);
        CountDownLatch renewals = new CountDownLatch(2);
        renewal.keep(unused -> {
            renewal.confirm(System.nanoTime());
            renewals.countDown();
            return CompletableFuture.completedFuture(null);
        });

        CompletableFuture<Void> attempt = renewal.abandon();
        assertThat(renewal.ended()).isDone();
        assertThat(renewals.await(1, TimeUnit.MINUTES)).isTrue();
        released.complete(null);
        assertThat(attempt).isDone();
    }
}
