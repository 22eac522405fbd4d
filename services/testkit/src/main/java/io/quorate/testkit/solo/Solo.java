package io.quorate.testkit.solo;

import static java.util.Objects.requireNonNull;

import io.quorate.DirectCall;
import io.quorate.QuorateException;
import io.quorate.RefusedException;
import io.quorate.Service;
import io.quorate.UnavailableException;
import io.quorate.WaitEndedException;
import io.quorate.chain.HeapShares;
import io.quorate.chain.SessionId;
import io.quorate.chain.SizeLimit;
import io.quorate.chain.Slot;
import io.quorate.codec.MalformedException;
import io.quorate.crypto.Digest;
import io.quorate.execution.Agenda;
import io.quorate.execution.GuardedService;
import io.quorate.execution.Moment;
import io.quorate.execution.Origin;
import io.quorate.execution.Parked;
import io.quorate.execution.Results;
import io.quorate.execution.Steps;
import io.quorate.host.ReplicaSettings;
import io.quorate.ledger.AgreedClock;
import io.quorate.message.Result;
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
public final class Solo<S extends Service> {
    /**
     * The name that the service is given as the first client of its cluster. It stands for every identity, because a
     * test's identities are never added and so cannot be granted rights.
     */
    public static final String EVERY_CLIENT = "*";

    private static final long START_MILLIS = 1_800_000_000_000L;
    private static final int MAX_BYTES = ReplicaSettings.DEFAULTS.maxRequestBytes();

    private record Waiting(long session, Slot slot, long deadlineMillis, CompletableFuture<byte[]> future) {}

    private final Supplier<S> services;
    private final Map<Slot, Waiting> parked = new LinkedHashMap<>();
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
    private Agenda agenda = new Agenda();
    private HeapShares heap = ReplicaSettings.DEFAULTS.heap();
    private Moment moment;
    private long numbers;
    private boolean closed;

    public Solo(Supplier<S> services) {
        this.services = services;
        service = services.get();
        moment = new Moment(0, Digest.ZERO, AgreedClock.at(START_MILLIS), service.version(), heap);
        guarded = new GuardedService(service, () -> false);
        new Steps(guarded, agenda, moment).beginNewCluster(EVERY_CLIENT);
    }

    static WaitEndedException waitEnded() {
        return new WaitEndedException("The wait has ended, and the service gave no answer.");
    }

    public synchronized S service() {
        return service;
    }

    public synchronized Instant time() {
        return Instant.ofEpochMilli(moment.agreedMillis());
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
        agenda = copy(agenda);
        try {
            service.restore(new ByteArrayInputStream(snapshot));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Copies the timers and parked commands by writing and reading their bytes, as a checkpoint does. */
    public static Agenda copy(Agenda agenda) {
        try {
            return Agenda.read(new ByteArrayInputStream(bytesOf(agenda)));
        } catch (IOException | MalformedException e) {
            throw new IllegalStateException("An agenda cannot be read back", e);
        }
    }

    public static byte[] bytesOf(Agenda agenda) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try {
            agenda.write(bytes);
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
                now = Math.max(moment.agreedMillis(), Math.min(Math.min(agenda.nextDueMillis(), deadline), endMillis));
                batch(now, steps -> {});
                while (!byDeadline.isEmpty() && byDeadline.first().deadlineMillis <= now) {
                    abandon(byDeadline.first().slot);
                }
            }
        }
    }

    public synchronized void setMemoryBudget(long bytes) {
        heap = HeapShares.forServiceBytes(bytes);
        batch(moment.agreedMillis(), steps -> {});
    }

    public void jumpClocks(long millis) {
        synchronized (this) {
            batch(moment.clock().after(moment.clock().dateMillis() + millis), steps -> {});
        }
        advance(0);
    }

    public synchronized void close() {
        if (!closed) {
            closed = true;
            service.close();
        }
    }

    synchronized Origin open(String identity) {
        open.add(++numbers);
        return new Origin(numbers, new SessionId(numbers, 0), identity, MAX_BYTES);
    }

    synchronized boolean isOpen(Origin origin) {
        return !closed && open.contains(origin.number());
    }

    CompletableFuture<byte[]> execute(Origin origin, byte[] command, long patienceMillis) {
        return call(origin, command, future -> {
            Slot slot = new Slot(++numbers, 0);
            batch(moment.agreedMillis(), steps -> {
                Result result = steps.execute(origin, slot.number(), 0, command.clone());
                if (result.outcome() != Result.Outcome.PARKED) {
                    end(future, new Result(result.outcome(), result.bytes().clone()));
                    return;
                }
                Waiting waiting = new Waiting(origin.number(), slot, moment.agreedMillis() + patienceMillis, future);
                parked.put(slot, waiting);
                byDeadline.add(waiting);
                var unused = future.whenComplete((answer, failure) -> {
                    abandon(slot);
                    complete();
                });
            });
        });
    }

    CompletableFuture<byte[]> query(Origin origin, byte[] question) {
        return call(origin, question, future -> {
            Result result = guarded.query(origin.identity(), question.clone(), moment, 0, MAX_BYTES);
            end(future, new Result(result.outcome(), result.bytes().clone()));
        });
    }

    CompletableFuture<byte[]> direct(Origin origin, byte[] request) {
        return call(origin, request, future -> {
            long connection = connections.computeIfAbsent(origin.number(), session -> ++numbers);
            Result thrown =
                    guarded.direct(new Direct(request.clone(), origin.identity(), connection, sizeLimit(), future));
            if (thrown != null) {
                end(future, thrown);
            }
        });
    }

    void end(Origin origin) {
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
            batch(moment.agreedMillis(), steps -> steps.end(List.of(origin.number())));
            Long connection = connections.remove(origin.number());
            if (connection != null) {
                guarded.tell(told -> told.onDisconnect(connection), 0, 0);
            }
        }
        complete();
    }

    private CompletableFuture<byte[]> call(Origin origin, byte[] payload, Consumer<CompletableFuture<byte[]>> run) {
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

    private SizeLimit sizeLimit() {
        return new SizeLimit(MAX_BYTES, heap);
    }

    private synchronized void abandon(Slot slot) {
        Waiting waiting = parked.get(slot);
        if (waiting != null && !closed) {
            fail(waiting, waitEnded());
            batch(moment.agreedMillis(), steps -> steps.release(waiting.session, List.of(slot)));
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

    private void batch(long agreedMillis, Consumer<Steps> requests) {
        AgreedClock last = moment.clock();
        long dateMillis = last.dateMillis() + agreedMillis - last.agreedMillis();
        batch(new AgreedClock(agreedMillis, dateMillis, last.skippedMillis(), last.lastJump()), requests);
    }

    private void batch(AgreedClock clock, Consumer<Steps> requests) {
        long instance = moment.instance() + 1;
        moment = new Moment(instance, Digest.of(sink -> sink.putLong(instance)), clock, service.version(), heap);
        Steps steps = new Steps(guarded, agenda, moment);
        steps.fireTimers();
        requests.accept(steps);
        for (Parked command : steps.answered()) {
            Waiting waiting = requireNonNull(parked.get(command.slot()));
            forget(waiting);
            end(waiting.future, command.result());
            steps.release(waiting.session, List.of(waiting.slot));
        }
    }

    private void end(CompletableFuture<byte[]> future, Result result) {
        completions.add(() -> complete(future, result));
    }

    private void complete() {
        for (Runnable next = completions.poll(); next != null; next = completions.poll()) {
            next.run();
        }
    }

    private static void complete(CompletableFuture<byte[]> future, Result result) {
        if (result.outcome() == Result.Outcome.OK) {
            future.complete(result.bytes());
        } else {
            future.completeExceptionally(result.failure());
        }
    }

    private record Direct(
            byte[] payload, String caller, long connection, SizeLimit limit, CompletableFuture<byte[]> future)
            implements DirectCall {
        @Override
        public void reply(byte[] result) {
            complete(future, Results.of(result.clone(), limit));
        }

        @Override
        public void fail(QuorateException failure) {
            complete(future, Results.of(failure));
        }
    }
}
