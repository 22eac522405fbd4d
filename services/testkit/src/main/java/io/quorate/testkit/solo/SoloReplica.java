package io.quorate.testkit.solo;

import static java.util.Objects.requireNonNull;

import io.quorate.DirectCall;
import io.quorate.QuorateException;
import io.quorate.RefusedException;
import io.quorate.Service;
import io.quorate.UnavailableException;
import io.quorate.WaitEndedException;
import io.quorate.codec.MalformedException;
import io.quorate.crypto.Digest;
import io.quorate.execution.service.BatchContext;
import io.quorate.execution.service.CallerSession;
import io.quorate.execution.service.GuardedService;
import io.quorate.execution.service.ParkedCommand;
import io.quorate.execution.service.ServiceResults;
import io.quorate.execution.service.StepRunner;
import io.quorate.execution.service.TimersAndParked;
import io.quorate.host.ReplicaSettings;
import io.quorate.ledger.AgreedClock;
import io.quorate.message.RequestResult;
import io.quorate.protocol.batch.RequestSlot;
import io.quorate.protocol.batch.SessionId;
import io.quorate.protocol.limits.HeapShares;
import io.quorate.protocol.limits.RequestSizeLimit;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Queue;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * The single replica behind a {@code SoloCluster}. It runs each call as a batch of its own, on the caller's thread,
 * through the same execution code as a real replica. Its clock moves only when the test moves it.
 *
 * <p>All state is guarded by this object's lock. Futures are completed after the lock is released, so an action that is
 * chained to one cannot block other callers.
 */
public final class SoloReplica<S extends Service> {
    /**
     * The name that the service is given as the first client of its cluster. It stands for every identity, because a
     * test's identities are never added and so cannot be granted rights.
     */
    public static final String EVERY_CLIENT = "*";

    private static final long START_MILLIS = 1_800_000_000_000L;
    private static final int MAX_BYTES = ReplicaSettings.DEFAULTS.maxRequestBytes();

    private record Waiting(long session, RequestSlot slot, long deadlineMillis, CompletableFuture<byte[]> future) {}

    private final Supplier<S> services;
    private final Map<RequestSlot, Waiting> parked = new LinkedHashMap<>();
    private final NavigableSet<Waiting> byDeadline =
            new TreeSet<>(Comparator.comparingLong(Waiting::deadlineMillis).thenComparing(Waiting::slot));

    /**
     * The futures that wait to be completed. That happens outside the lock, because an action that is chained to a
     * future may block.
     */
    private final Queue<Runnable> completions = new ConcurrentLinkedQueue<>();

    private final Set<Long> open = new HashSet<>();

    /** The connection number of each session that has made a direct call. */
    private final Map<Long, Long> connections = new HashMap<>();

    private S service;
    private GuardedService guarded;
    private TimersAndParked timersAndParked = new TimersAndParked();
    private HeapShares heap = ReplicaSettings.DEFAULTS.heap();
    private BatchContext batchContext;
    private long numbers;
    private boolean closed;

    public SoloReplica(Supplier<S> services) {
        this.services = services;
        service = services.get();
        batchContext = new BatchContext(0, Digest.ZERO, AgreedClock.at(START_MILLIS), service.version(), heap);
        guarded = new GuardedService(service, () -> false);
        new StepRunner(guarded, timersAndParked, batchContext).beginNewCluster(EVERY_CLIENT);
    }

    static WaitEndedException waitEnded() {
        return new WaitEndedException("The wait has ended, and the service gave no answer.");
    }

    public synchronized S service() {
        return service;
    }

    public synchronized Instant time() {
        return Instant.ofEpochMilli(batchContext.agreedMillis());
    }

    public synchronized byte[] snapshot() {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try {
            service.snapshot(bytes);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    public synchronized void restart() {
        byte[] snapshot = snapshot();
        service.close();
        connections.clear();
        service = services.get();
        guarded = new GuardedService(service, () -> false);
        timersAndParked = copy(timersAndParked);
        try {
            service.restore(new ByteArrayInputStream(snapshot));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Copies the timers and parked commands by writing and reading their bytes, as a checkpoint does. */
    public static TimersAndParked copy(TimersAndParked timersAndParked) {
        try {
            return TimersAndParked.read(new ByteArrayInputStream(bytesOf(timersAndParked)));
        } catch (IOException | MalformedException e) {
            throw new IllegalStateException("An agenda cannot be read back", e);
        }
    }

    public static byte[] bytesOf(TimersAndParked timersAndParked) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try {
            timersAndParked.write(bytes);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    public void advance(long millis) {
        long endMillis = time().toEpochMilli() + millis;
        for (long now = Long.MIN_VALUE; now < endMillis; complete()) {
            synchronized (this) {
                long deadline = byDeadline.isEmpty() ? endMillis : byDeadline.first().deadlineMillis;
                now = Math.max(
                        batchContext.agreedMillis(),
                        Math.min(Math.min(timersAndParked.nextDueMillis(), deadline), endMillis));
                batch(now, steps -> {});
                while (!byDeadline.isEmpty() && byDeadline.first().deadlineMillis <= now) {
                    abandon(byDeadline.first().slot);
                }
            }
        }
    }

    public synchronized void setMemoryBudget(long bytes) {
        heap = HeapShares.forServiceBytes(bytes);
        batch(batchContext.agreedMillis(), steps -> {});
    }

    public void jumpClocks(long millis) {
        synchronized (this) {
            batch(batchContext.clock().after(batchContext.clock().dateMillis() + millis), steps -> {});
        }
        advance(0);
    }

    public synchronized void close() {
        if (!closed) {
            closed = true;
            service.close();
        }
    }

    synchronized CallerSession open(String identity) {
        open.add(++numbers);
        return new CallerSession(numbers, new SessionId(numbers, 0), identity, MAX_BYTES);
    }

    synchronized boolean isOpen(CallerSession origin) {
        return !closed && open.contains(origin.number());
    }

    CompletableFuture<byte[]> execute(CallerSession origin, byte[] command, long patienceMillis) {
        return call(origin, command, future -> {
            RequestSlot slot = new RequestSlot(++numbers, 0);
            batch(batchContext.agreedMillis(), steps -> {
                RequestResult result = steps.execute(origin, slot.number(), 0, command.clone());
                if (result.outcome() != RequestResult.Outcome.PARKED) {
                    end(
                            future,
                            new RequestResult(result.outcome(), result.bytes().clone()));
                    return;
                }
                Waiting waiting =
                        new Waiting(origin.number(), slot, batchContext.agreedMillis() + patienceMillis, future);
                parked.put(slot, waiting);
                byDeadline.add(waiting);
                var unused = future.whenComplete((answer, failure) -> {
                    abandon(slot);
                    complete();
                });
            });
        });
    }

    CompletableFuture<byte[]> query(CallerSession origin, byte[] question) {
        return call(origin, question, future -> {
            RequestResult result = guarded.query(origin.identity(), question.clone(), batchContext, 0, MAX_BYTES);
            end(future, new RequestResult(result.outcome(), result.bytes().clone()));
        });
    }

    CompletableFuture<byte[]> direct(CallerSession origin, byte[] request) {
        return call(origin, request, future -> {
            long connection = connections.computeIfAbsent(origin.number(), session -> ++numbers);
            RequestResult thrown =
                    guarded.direct(new Direct(request.clone(), origin.identity(), connection, sizeLimit(), future));
            if (thrown != null) {
                end(future, thrown);
            }
        });
    }

    void end(CallerSession origin) {
        synchronized (this) {
            if (!isOpen(origin)) {
                return;
            }
            open.remove(origin.number());
            for (Waiting waiting : List.copyOf(parked.values())) {
                if (waiting.session == origin.number()) {
                    fail(waiting, new UnavailableException("The client was closed.", true));
                }
            }
            batch(batchContext.agreedMillis(), steps -> steps.end(List.of(origin.number())));
            Long connection = connections.remove(origin.number());
            if (connection != null) {
                guarded.deliverNotice(told -> told.onDisconnect(connection), 0, 0);
            }
        }
        complete();
    }

    private CompletableFuture<byte[]> call(
            CallerSession origin, byte[] payload, Consumer<CompletableFuture<byte[]>> run) {
        CompletableFuture<byte[]> future = new CompletableFuture<>();
        synchronized (this) {
            if (!isOpen(origin)) {
                future.completeExceptionally(new RefusedException("The client is closed."));
            } else if (payload.length > sizeLimit().bytes()) {
                future.completeExceptionally(new RefusedException("The request has " + payload.length + " bytes; "
                        + sizeLimit().describe()));
            } else {
                run.accept(future);
            }
        }
        complete();
        return future;
    }

    private RequestSizeLimit sizeLimit() {
        return new RequestSizeLimit(MAX_BYTES, heap);
    }

    private synchronized void abandon(RequestSlot slot) {
        Waiting waiting = parked.get(slot);
        if (waiting != null && !closed) {
            fail(waiting, waitEnded());
            batch(batchContext.agreedMillis(), steps -> steps.release(waiting.session, List.of(slot)));
        }
    }

    private void fail(Waiting waiting, QuorateException failure) {
        forget(waiting);
        completions.add(() -> waiting.future.completeExceptionally(failure));
    }

    private void forget(Waiting waiting) {
        parked.remove(waiting.slot);
        byDeadline.remove(waiting);
    }

    private void batch(long agreedMillis, Consumer<StepRunner> requests) {
        AgreedClock last = batchContext.clock();
        long dateMillis = last.dateMillis() + agreedMillis - last.agreedMillis();
        batch(new AgreedClock(agreedMillis, dateMillis, last.skippedMillis(), last.lastJump()), requests);
    }

    private void batch(AgreedClock clock, Consumer<StepRunner> requests) {
        long instance = batchContext.instance() + 1;
        batchContext = new BatchContext(
                instance, Digest.of(writer -> writer.putLong(instance)), clock, service.version(), heap);
        StepRunner steps = new StepRunner(guarded, timersAndParked, batchContext);
        steps.fireTimers();
        requests.accept(steps);
        for (ParkedCommand command : steps.answered()) {
            Waiting waiting = requireNonNull(parked.get(command.slot()));
            forget(waiting);
            end(waiting.future, command.result());
            steps.release(waiting.session, List.of(waiting.slot));
        }
    }

    private void end(CompletableFuture<byte[]> future, RequestResult result) {
        completions.add(() -> complete(future, result));
    }

    private void complete() {
        for (Runnable next = completions.poll(); next != null; next = completions.poll()) {
            next.run();
        }
    }

    private static void complete(CompletableFuture<byte[]> future, RequestResult result) {
        if (result.outcome() == RequestResult.Outcome.OK) {
            future.complete(result.bytes());
        } else {
            future.completeExceptionally(result.failure());
        }
    }

    private record Direct(
            byte[] payload, String caller, long connection, RequestSizeLimit limit, CompletableFuture<byte[]> future)
            implements DirectCall {
        @Override
        public void reply(byte[] result) {
            complete(future, ServiceResults.of(result.clone(), limit));
        }

        @Override
        public void fail(QuorateException failure) {
            complete(future, ServiceResults.of(failure));
        }
    }
}
