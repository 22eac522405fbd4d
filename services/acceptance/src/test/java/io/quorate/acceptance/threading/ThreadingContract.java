package io.quorate.acceptance.threading;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.quorate.Administrator;
import io.quorate.Client;
import io.quorate.Credentials;
import io.quorate.DeniedException;
import io.quorate.RefusedException;
import io.quorate.UnavailableException;
import io.quorate.clientthreads.BackgroundCalls;
import io.quorate.clientthreads.LeaseRenewal;
import io.quorate.kv.KeyValueClient;
import io.quorate.kv.Lease;
import io.quorate.kv.Lock;
import io.quorate.kv.Operation;
import io.quorate.kv.Range;
import io.quorate.kv.Watch;
import java.sql.SQLException;
import java.sql.SQLInvalidAuthorizationSpecException;
import java.sql.SQLTimeoutException;
import java.sql.SQLTransientConnectionException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.function.Executable;

/** The threading contract of the manual, as checks that take any {@link BlockingOperation} and any kind of thread. */
final class ThreadingContract {
    private static final Duration SHORT_LEASE = Duration.ofSeconds(3);

    /** One rule, for one use or for all at once. */
    record Check(String name, Executable body) {}

    private final ContractClusters clusters;
    private final ThreadFactory threads;

    ThreadingContract(ContractClusters clusters, ThreadFactory threads) {
        this.clusters = clusters;
        this.threads = threads;
    }

    /** Runs every check and the disturbances on virtual threads, which needs Java 21 or later. */
    public static void main(String[] arguments) throws Throwable {
        Object virtual = Thread.class.getMethod("ofVirtual").invoke(null);
        ThreadFactory threads = (ThreadFactory)
                Class.forName("java.lang.Thread$Builder").getMethod("factory").invoke(virtual);
        try (ContractClusters clusters = new ContractClusters()) {
            for (Check check : new ThreadingContract(clusters, threads).checks()) {
                System.out.println(check.name());
                check.body().execute();
            }
            System.out.println(new Disturbances(clusters, threads).run(2, 10_000));
        }
    }

    List<Check> checks() {
        List<Check> checks = new ArrayList<>();
        for (BlockingOperation use : BlockingOperation.values()) {
            checks.add(check(use + " is cleaned up on an interrupted thread", () -> cleansUpWhenInterrupted(use)));
            checks.add(check(
                    use + " does nothing on a thread that is already interrupted", () -> refusesWhenInterrupted(use)));
            if (!use.takes()) {
                checks.add(check(
                        use + " ends with its client, also on an interrupted thread", () -> endsWithItsClient(use)));
            }
            if (use.is(BlockingOperation.Trait.EXCLUSIVE)) {
                checks.add(check(use + " may wait inside an action", () -> mayWaitInAnAction(use)));
            }
        }
        checks.add(
                check("a lock may be taken in the action of a watch or of a lease's end", this::mayLockInOtherActions));
        checks.add(check(
                "renewals go on while the application blocks every thread that it can", this::renewsWhateverIsBlocked));
        checks.add(check(
                "the end of a wait differs from an outage, through which a clean-up is kept",
                this::tellsWaitFromOutage));
        checks.add(check("an interrupt ends the wait for a lock during an outage", this::leavesQueueInAnOutage));
        checks.add(check("a session ends with its client while its identity is held back", this::endsWhileHeldBack));
        checks.add(check(
                "a second close waits as the first does, and neither lets a wait go on", this::closesOnTwoThreads));
        checks.add(check("an expired certificate is told at once", this::tellsOfExpiry));
        return checks;
    }

    private Check check(String name, Executable body) {
        return new Check(name, () -> start(body).join());
    }

    private CompletableFuture<Void> start(Executable body) {
        CompletableFuture<Void> done = new CompletableFuture<>();
        threads.newThread(() -> {
                    try {
                        body.execute();
                        done.complete(null);
                    } catch (Throwable e) {
                        done.completeExceptionally(e);
                    }
                })
                .start();
        return done;
    }

    private static BlockingOperation.Attempt attempt(Client client, int place, Duration lease, Duration patience) {
        return new BlockingOperation.Attempt(
                client, ContractClusters.place(place), lease, patience, new CompletableFuture<>());
    }

    private static BlockingOperation.Attempt patiently(Client client, int place) {
        return attempt(client, place, ContractClusters.LONG_LEASE, ContractClusters.PATIENT);
    }

    /** A place that no other use has. */
    private static int placeOf(BlockingOperation use) {
        return List.of(BlockingOperation.values()).indexOf(use);
    }

    private static List<BlockingOperation> usesThatAre(BlockingOperation.Trait trait) {
        return Stream.of(BlockingOperation.values())
                .filter(use -> use.is(trait))
                .toList();
    }

    private void cleansUpWhenInterrupted(BlockingOperation use) throws Exception {
        try (Client client = clusters.client(use.kind)) {
            Optional<BlockingOperation.Held> held = use.hold(patiently(client, 0));
            if (held.isPresent()) {
                ContractClusters.await("what is held shows", () -> clusters.keepsSomething(use.kind));
            }
            Thread.currentThread().interrupt();
            if (held.isPresent()) {
                held.get().release().close();
            }
            assertThat(Thread.interrupted())
                    .as("the thread is still interrupted")
                    .isTrue();
            clusters.awaitNothingLeft(use.kind);
        }
    }

    private void refusesWhenInterrupted(BlockingOperation use) throws Exception {
        try (Client client = clusters.client(use.kind)) {
            Thread.currentThread().interrupt();
            Throwable failure = catchThrowable(() -> use.hold(patiently(client, 0)));
            boolean declared = EnumSet.of(
                            BlockingOperation.LOCK,
                            BlockingOperation.TAKE,
                            BlockingOperation.READ,
                            BlockingOperation.LOAN,
                            BlockingOperation.LEASED_LOCK,
                            BlockingOperation.ELECTION,
                            BlockingOperation.JOB,
                            BlockingOperation.BARRIER)
                    .contains(use);
            if (declared) {
                assertThat(failure).isInstanceOf(InterruptedException.class);
            } else {
                assertThat(failure)
                        .isInstanceOfAny(RefusedException.class, SQLException.class, InterruptedException.class);
            }
            assertThat(Thread.interrupted()).isEqualTo(!(failure instanceof InterruptedException));
            clusters.awaitNothingLeft(use.kind);
        }
    }

    private void endsWithItsClient(BlockingOperation use) throws Exception {
        Client client = clusters.client(use.kind);
        Optional<CompletableFuture<Void>> ended = use.hold(patiently(client, 0))
                .map(BlockingOperation.Held::ended)
                .map(Supplier::get);
        Thread.currentThread().interrupt();
        client.close();
        assertThat(Thread.interrupted()).as("the thread is still interrupted").isTrue();
        ended.ifPresent(CompletableFuture::join);
        clusters.awaitNothingLeft(use.kind);
    }

    /** A replica stops reading from an identity with too much work queued, and drops what a closed connection left unread. */
    private void endsWhileHeldBack() throws Exception {
        try (Client busy = clusters.client(BlockingOperation.Kind.OWN)) {
            Client client = clusters.client(BlockingOperation.Kind.OWN);
            assertThat(BlockingOperation.CALL.hold(patiently(client, 0))).isPresent();
            // An identity is held back much sooner if another is at work too.
            List<CompletableFuture<byte[]>> slow = Stream.of(
                            busy, clusters.of(BlockingOperation.Kind.OWN).client("rival"))
                    .flatMap(each -> Stream.generate(() -> each.submit(ParkingService.slowCommand()))
                            .limit(60))
                    .toList();
            slow.get(30).join();
            client.close();
            slow.forEach(CompletableFuture::join);
            clusters.awaitNothingLeft(BlockingOperation.Kind.OWN);
        }
    }

    private void closesOnTwoThreads() throws Exception {
        Client client = clusters.client(BlockingOperation.Kind.OWN);
        assertThat(BlockingOperation.CALL.hold(patiently(client, 0))).isPresent();
        BackgroundCalls background = BackgroundCalls.of(client);
        // Its release keeps the first closer waiting, at a stage in which clean-ups are still sent.
        CompletableFuture<Void> releasing = new CompletableFuture<>();
        CompletableFuture<Void> released = new CompletableFuture<>();
        LeaseRenewal renewal = new LeaseRenewal(background, System.nanoTime(), ContractClusters.LONG_LEASE, unused -> {
            releasing.complete(null);
            return released;
        });
        assertThat(renewal.releaseWithClient()).isTrue();
        CompletableFuture<Void> first = start(client::close);
        releasing.join();
        assertThat(catchThrowable(background.startRepetition(own -> own.submit(ParkingService.enter("other")))::join))
                .hasCauseInstanceOf(RefusedException.class);

        released.complete(null);
        ContractClusters.await("no call is taken", () -> catchThrowable(client::status) instanceof RefusedException);
        client.close();
        assertThat(clusters.keepsSomething(BlockingOperation.Kind.OWN)).isFalse();
        first.join();
    }

    /** Has an action run on the client's own threads, which one that is chained to a finished future would not. */
    private static CompletableFuture<Void> inAnAction(Client client, Executable action) {
        Thread caller = Thread.currentThread();
        CompletableFuture<Void> done = new CompletableFuture<>();
        var unused = client.submitQuery(new byte[0]).whenComplete((answer, failure) -> {
            try {
                if (Thread.currentThread().equals(caller)) {
                    var unusedRetry = inAnAction(client, action).whenComplete((none, thrown) -> finish(done, thrown));
                } else {
                    action.execute();
                    done.complete(null);
                }
            } catch (Throwable e) {
                done.completeExceptionally(e);
            }
        });
        return done;
    }

    private static void finish(CompletableFuture<Void> future, Throwable failure) {
        var unused = failure == null ? future.complete(null) : future.completeExceptionally(failure);
    }

    private void mayWaitInAnAction(BlockingOperation use) throws Exception {
        try (Client rival = clusters.client(use.kind);
                Client client = clusters.client(use.kind)) {
            BlockingOperation.Held first = use.hold(patiently(rival, 0)).orElseThrow();
            CountDownLatch begun = new CountDownLatch(1);
            CompletableFuture<Void> waiter = inAnAction(client, () -> {
                begun.countDown();
                Optional<BlockingOperation.Held> held = Optional.empty();
                while (held.isEmpty()) {
                    held = use.hold(patiently(client, 0));
                }
                held.get().release().close();
            });
            begun.await();
            inAnAction(client, () -> {}).join();
            // A row that is waited for changes hands after two seconds.
            assertThat(waiter.isDone() && use != BlockingOperation.TRANSACTION).isFalse();
            first.release().close();
            waiter.join();
            clusters.awaitNothingLeft(use.kind);
        }
    }

    private void mayLockInOtherActions() throws Exception {
        try (Client client = clusters.client(BlockingOperation.Kind.STORE)) {
            KeyValueClient store = new KeyValueClient(client);
            Lock first = store.lock("contended", ContractClusters.LONG_LEASE);
            CountDownLatch begun = new CountDownLatch(2);
            CountDownLatch locked = new CountDownLatch(2);
            Runnable contend = () -> {
                begun.countDown();
                assertThatCode(() -> store.lock("contended", ContractClusters.LONG_LEASE)
                                .close())
                        .doesNotThrowAnyException();
                locked.countDown();
            };
            try (Watch watch = store.watch(Range.key("signal"));
                    Lease lease = store.lease(SHORT_LEASE)) {
                var unused = watch.forEach(change -> contend.run());
                var unusedEnd = lease.ended().thenRun(contend);
                store.put("signal", "now");
                store.revokeLease(lease.id());
                begun.await();
                lease.ended().join();
                assertThat(store.submit(Operation.get("signal")).join()).isPresent();
                first.close();
                locked.await();
            }
            store.delete("signal");
            clusters.awaitNothingLeft(BlockingOperation.Kind.STORE);
        }
    }

    private void renewsWhateverIsBlocked() throws Exception {
        CompletableFuture<Void> unblocked = new CompletableFuture<>();
        Semaphore gate = new Semaphore(0);
        Runnable block = gate::acquireUninterruptibly;
        var unused = unblocked.thenRun(() -> gate.release(Integer.MAX_VALUE));
        List<BlockingOperation> uses = usesThatAre(BlockingOperation.Trait.RENEWED);
        try (Client store = clusters.client(BlockingOperation.Kind.STORE);
                Client tuples = clusters.client(BlockingOperation.Kind.TUPLES)) {
            try {
                // The JVM's common pool, the timer behind orTimeout, and many actions of each client.
                IntStream.range(0, 2 * ForkJoinPool.getCommonPoolParallelism())
                        .forEach(i -> ForkJoinPool.commonPool().execute(block));
                CompletableFuture.delayedExecutor(1, TimeUnit.MILLISECONDS, Runnable::run)
                        .execute(block);
                for (int i = 0; i < 50; i++) {
                    var unusedActions = List.of(inAnAction(store, block::run), inAnAction(tuples, block::run));
                }
                List<BlockingOperation.Held> held = new ArrayList<>();
                for (BlockingOperation use : uses) {
                    held.add(use.hold(attempt(
                                    use.kind == BlockingOperation.Kind.STORE ? store : tuples,
                                    placeOf(use),
                                    SHORT_LEASE,
                                    ContractClusters.PATIENT))
                            .orElseThrow());
                }
                Thread.sleep(2 * SHORT_LEASE.toMillis());
                for (BlockingOperation use : uses) {
                    BlockingOperation.Held own = held.get(uses.indexOf(use));
                    assertThat(own.ended() != null && own.ended().get().isDone())
                            .as("%s has ended", use)
                            .isFalse();
                    if (use.is(BlockingOperation.Trait.EXCLUSIVE)) {
                        assertThat(use.hold(attempt(
                                        use.kind == BlockingOperation.Kind.STORE ? store : tuples,
                                        placeOf(use),
                                        SHORT_LEASE,
                                        Duration.ZERO)))
                                .as("a second %s", use)
                                .isEmpty();
                    }
                    own.release().close();
                }
            } finally {
                unblocked.complete(null);
            }
        }
        clusters.awaitNothingLeft(BlockingOperation.Kind.STORE);
        clusters.awaitNothingLeft(BlockingOperation.Kind.TUPLES);
    }

    private void tellsWaitFromOutage() throws Exception {
        List<BlockingOperation> uses = usesThatAre(BlockingOperation.Trait.EXCLUSIVE);
        CyclicBarrier outageBegins = new CyclicBarrier(
                uses.size(),
                () -> Stream.of(BlockingOperation.Kind.values())
                        .forEach(kind -> clusters.of(kind).stop(0)));
        CyclicBarrier outageEnds = new CyclicBarrier(
                uses.size(),
                () -> Stream.of(BlockingOperation.Kind.values())
                        .forEach(kind -> clusters.of(kind).start(0)));
        List<Client> clients = new CopyOnWriteArrayList<>();
        List<CompletableFuture<Void>> all = uses.stream()
                .map(use -> start(() -> {
                    Client holder = clusters.client(use.kind);
                    Client client = clusters.client(use.kind);
                    clients.addAll(List.of(holder, client));
                    BlockingOperation.Held held =
                            use.hold(patiently(holder, placeOf(use))).orElseThrow();
                    assertThat(use.hold(attempt(client, placeOf(use), ContractClusters.LONG_LEASE, Duration.ZERO)))
                            .as("%s", use)
                            .isEmpty();

                    outageBegins.await(ContractClusters.PATIENT.toSeconds(), TimeUnit.SECONDS);
                    ContractClusters.await(
                            "the client misses its replica", () -> catchThrowable(client::status) != null);
                    Client hasty = client.withTimeout(Duration.ofMillis(200));
                    Throwable failure = catchThrowable(
                            () -> use.hold(attempt(hasty, placeOf(use), ContractClusters.LONG_LEASE, Duration.ZERO)));
                    assertThat(failure)
                            .as("%s", use)
                            .isInstanceOfAny(
                                    UnavailableException.class,
                                    SQLTransientConnectionException.class,
                                    SQLTimeoutException.class);
                    // The interrupt keeps it from waiting for the outage to end. An application's own clean-up has to.
                    boolean ofTheLibrary = use != BlockingOperation.CALL && !use.takes();
                    if (ofTheLibrary) {
                        Thread.currentThread().interrupt();
                        held.release().close();
                        assertThat(Thread.interrupted()).isTrue();
                    }

                    outageEnds.await(ContractClusters.PATIENT.toSeconds(), TimeUnit.SECONDS);
                    if (!ofTheLibrary) {
                        held.release().close();
                    }
                }))
                .toList();
        try {
            // The first failure, and not those of the others that it leaves waiting.
            CompletableFuture<Void> failed = new CompletableFuture<>();
            all.forEach(one -> {
                var unused = one.exceptionally(failure -> {
                    finish(failed, failure);
                    return null;
                });
            });
            CompletableFuture.anyOf(failed, CompletableFuture.allOf(all.toArray(CompletableFuture<?>[]::new)))
                    .join();
            for (BlockingOperation.Kind kind : BlockingOperation.Kind.values()) {
                clusters.awaitNothingLeft(kind);
            }
        } finally {
            clients.forEach(Client::close);
        }
    }

    /** With a timeout of a day, a clean-up that waited for the outage would never end. */
    private void leavesQueueInAnOutage() throws Exception {
        try (Client client = clusters.client(BlockingOperation.Kind.STORE)) {
            KeyValueClient store = new KeyValueClient(client.withTimeout(Duration.ofDays(1)));
            Lock first = store.lock("contended", ContractClusters.LONG_LEASE);
            CompletableFuture<Thread> thread = new CompletableFuture<>();
            CompletableFuture<Void> waiter = start(() -> {
                thread.complete(Thread.currentThread());
                assertThat(catchThrowable(() -> store.lock("contended", ContractClusters.LONG_LEASE)))
                        .isInstanceOf(InterruptedException.class);
                assertThat(Thread.interrupted()).isFalse();
            });
            ContractClusters.await("it is in the queue", () -> store.count(Range.prefix("contended/")) == 2);
            clusters.of(BlockingOperation.Kind.STORE).stop(0);
            thread.join().interrupt();
            waiter.join();
            clusters.of(BlockingOperation.Kind.STORE).start(0);
            first.close();
            clusters.awaitNothingLeft(BlockingOperation.Kind.STORE);
        }
    }

    /** With a timeout of a day, a call that waited for it would never end. */
    private void tellsOfExpiry() throws Exception {
        Map<BlockingOperation.Kind, Credentials> expiring = new EnumMap<>(BlockingOperation.Kind.class);
        for (BlockingOperation.Kind kind : BlockingOperation.Kind.values()) {
            try (Administrator administrator = Client.builder()
                    .directory(clusters.of(kind).directory().resolve("admin"))
                    .set("certificate.lifetime", "1s")
                    .timeout(ContractClusters.PATIENT)
                    .administer()) {
                expiring.put(kind, administrator.addClient("brief"));
            }
        }
        Thread.sleep(1100);
        for (BlockingOperation use : BlockingOperation.values()) {
            try (Client client = Client.builder()
                    .credentials(expiring.get(use.kind))
                    .timeout(Duration.ofDays(1))
                    .connect()) {
                Throwable failure = catchThrowable(() -> use.hold(patiently(client, 0)));
                assertThat(failure)
                        .as("%s", use)
                        .isInstanceOfAny(DeniedException.class, SQLInvalidAuthorizationSpecException.class)
                        .hasMessageContaining("expired");
            }
        }
    }
}
