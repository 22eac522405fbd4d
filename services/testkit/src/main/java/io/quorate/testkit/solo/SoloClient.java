package io.quorate.testkit.solo;

import static java.util.Objects.requireNonNull;

import io.quorate.Audit;
import io.quorate.Backup;
import io.quorate.Client;
import io.quorate.ClusterStatus;
import io.quorate.Progress;
import io.quorate.QuorateException;
import io.quorate.RefusedException;
import io.quorate.UnavailableException;
import io.quorate.clientthreads.BackgroundCalls;
import io.quorate.clientthreads.ClientThreads;
import io.quorate.clientthreads.UninterruptibleWaits;
import io.quorate.execution.service.CallerSession;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;

/**
 * The {@link Client} that a {@code SoloCluster} hands out. It passes each call to the {@link SoloReplica}, and refuses the
 * operations that need real replicas: status, audit and backup.
 */
public final class SoloClient implements Client, BackgroundCalls.Source {
    private static final Duration LONGEST = Duration.ofDays(36_500);

    private final SoloReplica<?> solo;
    private final CallerSession origin;
    private final long timeoutMillis;
    private final ClientThreads threads;

    public SoloClient(SoloReplica<?> solo, String identity) {
        this(solo, solo.open(identity), 10_000, new ClientThreads(true));
    }

    private SoloClient(SoloReplica<?> solo, CallerSession origin, long timeoutMillis, ClientThreads threads) {
        this.threads = threads;
        this.solo = solo;
        this.origin = origin;
        this.timeoutMillis = timeoutMillis;
    }

    @Override
    public byte[] invoke(byte[] command) {
        return invoke(command, Duration.ZERO);
    }

    @Override
    public CompletableFuture<byte[]> submit(byte[] command) {
        return submit(command, Duration.ZERO);
    }

    @Override
    public byte[] invoke(byte[] command, Duration wait) {
        return await(submit(command, wait), timeoutMillis + millisOf(wait));
    }

    @Override
    public CompletableFuture<byte[]> submit(byte[] command, Duration wait) {
        return unlessInterrupted(() -> solo.execute(origin, command, timeoutMillis + millisOf(wait)));
    }

    @Override
    public byte[] query(byte[] question) {
        return await(submitQuery(question), timeoutMillis);
    }

    @Override
    public CompletableFuture<byte[]> submitQuery(byte[] question) {
        return unlessInterrupted(() -> solo.query(origin, question));
    }

    @Override
    public CompletableFuture<byte[]> submitTo(int replica, byte[] request) {
        return replica == 0
                ? solo.direct(origin, request)
                : CompletableFuture.failedFuture(new UnavailableException("There is no replica " + replica, false));
    }

    @Override
    public List<Integer> replicas() {
        return List.of(0);
    }

    @Override
    public long session() {
        return solo.isOpen(origin) ? origin.number() : 0;
    }

    @Override
    public Client withTimeout(Duration timeout) {
        return new SoloClient(solo, origin, millisOf(timeout), threads);
    }

    @Override
    public BackgroundCalls background() {
        return new BackgroundCalls(this, this, this, this, threads);
    }

    @Override
    public ClusterStatus status() {
        throw needsReplicas();
    }

    @Override
    public Audit audit() {
        throw needsReplicas();
    }

    @Override
    public Backup backup(Path file, String service, Progress progress) {
        throw needsReplicas();
    }

    @Override
    public void close() {
        var unused = UninterruptibleWaits.awaitBriefly(threads.releaseAll());
        solo.end(origin);
        threads.close();
    }

    private static RefusedException needsReplicas() {
        return new RefusedException("A SoloCluster has no replicas to ask; use a LocalCluster.");
    }

    private static long millisOf(Duration duration) {
        return duration.isNegative() ? 0 : (duration.compareTo(LONGEST) > 0 ? LONGEST : duration).toMillis();
    }

    private static CompletableFuture<byte[]> unlessInterrupted(Supplier<CompletableFuture<byte[]>> call) {
        return Thread.currentThread().isInterrupted()
                ? CompletableFuture.failedFuture(
                        new RefusedException("The caller was interrupted before its request was sent."))
                : call.get();
    }

    private static byte[] await(CompletableFuture<byte[]> call, long millis) {
        try {
            return call.get(millis, TimeUnit.MILLISECONDS);
        } catch (ExecutionException e) {
            throw (QuorateException) requireNonNull(e.getCause());
        } catch (TimeoutException e) {
            call.completeExceptionally(SoloReplica.waitEnded());
        } catch (InterruptedException e) {
            call.completeExceptionally(SoloReplica.waitEnded());
            Thread.currentThread().interrupt();
        }
        // The answer may have arrived just before the timeout or the interrupt.
        return UninterruptibleWaits.await(call);
    }
}
