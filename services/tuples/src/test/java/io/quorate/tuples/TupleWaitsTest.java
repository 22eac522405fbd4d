package io.quorate.tuples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quorate.Client;
import io.quorate.RefusedException;
import io.quorate.testkit.SoloCluster;
import io.quorate.tuples.service.TupleSpaceService;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a caller gets at the end of a wait for a loan. */
class TupleWaitsTest {
    private static final Duration HOUR = Duration.ofHours(1);
    private static final Pattern JOB = Pattern.of("job");

    private final SoloCluster<TupleSpaceService> cluster = SoloCluster.of(TupleSpaceService::new);
    private final Client client = cluster.client("client");
    private final TupleSpace space = new TupleSpace(client);

    @AfterEach
    void stop() {
        cluster.close();
    }

    /** The first answers to a wait are so late that the lease has run out, on the replicas and by the client's clock. */
    private TupleSpace delaying(int times, Duration lease) {
        AtomicInteger delayed = new AtomicInteger();
        return new TupleSpace((Client) Proxy.newProxyInstance(
                Client.class.getClassLoader(), new Class<?>[] {Client.class}, (proxy, method, arguments) -> {
                    Object answer = method.invoke(client, arguments);
                    if (method.getParameterCount() == 2 && delayed.getAndIncrement() < times) {
                        cluster.advance(lease.multipliedBy(2));
                        Thread.sleep(lease.toMillis());
                    }
                    return answer;
                }));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aLoanThatHasRunOutOnItsWayIsSoughtAgain(boolean submitted) throws InterruptedException {
        Duration lease = Duration.ofMillis(100);
        space.out(Tuple.of("job"));
        TupleSpace slow = delaying(1, lease);
        Optional<Loan> loan =
                submitted ? slow.submitBorrow(JOB, lease, HOUR).result().join() : slow.borrow(JOB, lease, HOUR);
        assertThat(loan.orElseThrow().consume()).isTrue();
    }

    @Test
    void aLeaseThatNeverOutlastsTheWayIsRefused() {
        Duration lease = Duration.ofMillis(100);
        space.out(Tuple.of("job"));
        assertThatThrownBy(() -> delaying(Integer.MAX_VALUE, lease).borrow(JOB, lease, HOUR))
                .isInstanceOf(RefusedException.class)
                .hasMessageContaining("longer lease");
    }

    @Test
    void aLoanStaysWhileOneFutureHasIt() {
        Wait<Optional<Loan>> wait = space.submitBorrow(JOB, HOUR, HOUR);
        CompletableFuture<Optional<Loan>> first = wait.result();
        CompletableFuture<Optional<Loan>> second = wait.result();
        // Whichever gets the loan first cancels the other.
        var unused = List.of(first.thenRun(() -> second.cancel(false)), second.thenRun(() -> first.cancel(false)));
        space.out(Tuple.of("job"));
        assertThat(first.isCancelled()).isNotEqualTo(second.isCancelled());
        assertThat((first.isCancelled() ? second : first).join().orElseThrow().consume())
                .isTrue();
    }

    @Test
    void aLoanThatHasGoneBackIsInNoLaterFuture() {
        space.out(Tuple.of("job"));
        CompletableFuture<Void> arrival = new CompletableFuture<>();
        Client late = (Client) Proxy.newProxyInstance(
                Client.class.getClassLoader(), new Class<?>[] {Client.class}, (proxy, method, arguments) -> {
                    Object answer = method.invoke(client, arguments);
                    return answer instanceof CompletableFuture<?> call ? arrival.thenCompose(now -> call) : answer;
                });
        Wait<Optional<Loan>> wait = new TupleSpace(late).submitBorrow(JOB, HOUR, HOUR);
        wait.result().cancel(false);
        assertThat(space.rdp(JOB)).isEmpty();
        CompletableFuture<Optional<Tuple>> back = space.submitRd(JOB, HOUR).result();
        arrival.complete(null);
        assertThat(back).succeedsWithin(Duration.ofMinutes(1)).isEqualTo(Optional.of(Tuple.of("job")));
        assertThat(wait.result().join()).isEmpty();
    }

    @Test
    void aFutureThatEndsInAnyWayCancelsItsWaitBeforeItsActionsRun() {
        List<Consumer<CompletableFuture<Optional<Tuple>>>> endings = List.of(
                future -> future.cancel(false),
                future -> future.complete(Optional.empty()),
                future -> future.completeExceptionally(new TimeoutException()));
        for (Consumer<CompletableFuture<Optional<Tuple>>> ending : endings) {
            CompletableFuture<Optional<Tuple>> future =
                    space.submitIn(JOB, HOUR).result();
            var unused = future.whenComplete((tuple, failure) -> space.out(Tuple.of("job")));
            ending.accept(future);
            assertThat(space.inp(JOB)).isPresent();
            assertThat(future.isCompletedExceptionally()).isEqualTo(endings.indexOf(ending) != 1);
        }
    }
}
