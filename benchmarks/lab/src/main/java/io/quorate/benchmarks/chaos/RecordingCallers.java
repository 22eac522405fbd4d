package io.quorate.benchmarks.chaos;

import static io.quorate.benchmarks.chaos.RecordedCall.Kind.ADD;
import static io.quorate.benchmarks.chaos.RecordedCall.Kind.DELETE;
import static io.quorate.benchmarks.chaos.RecordedCall.Kind.GET;
import static io.quorate.benchmarks.chaos.RecordedCall.Kind.PUT;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.quorate.Client;
import io.quorate.RefusedException;
import io.quorate.SessionExpiredException;
import io.quorate.UnavailableException;
import io.quorate.kv.KeyValueClient;
import io.quorate.transport.socket.IoLoop;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The clients of a chaos run. Six threads make a light load of puts, gets, adds and deletes on the key-value store, and
 * record every call in the {@link CallHistory}.
 */
final class RecordingCallers implements AutoCloseable {
    static final int CLIENTS = 3;
    static final Duration TIMEOUT = Duration.ofSeconds(4);

    private static final int CALLERS = 2 * CLIENTS;

    /**
     * All threads start their calls at multiples of this interval, so that the calls overlap although there are few.
     */
    private static final long BEAT_NANOS = 50_000_000;

    private static final long JITTER_NANOS = 10_000_000;
    private static final List<RecordedCall.Kind> MIX = List.of(GET, GET, GET, GET, ADD, ADD, ADD, PUT, PUT, DELETE);

    private final long originNanos = System.nanoTime();
    private final CallHistory history;
    private final List<Client> clients;
    private final List<Thread> threads = new ArrayList<>();
    private final AtomicLongArray wroteNanos = new AtomicLongArray(CALLERS);
    private final AtomicLongArray readNanos = new AtomicLongArray(CALLERS);
    private final AtomicLong puts = new AtomicLong();
    private final AtomicLong withoutEffect = new AtomicLong();
    private final AtomicReference<@Nullable RuntimeException> failure = new AtomicReference<>();
    private volatile boolean stopping;

    /** Starts the threads. The clients are closed with this object. */
    RecordingCallers(List<Client> clients, CallHistory history, SplittableRandom random) {
        this.clients = clients;
        this.history = history;
        for (int i = 0; i < CALLERS; i++) {
            int caller = i;
            SplittableRandom own = random.split();
            Thread thread = new Thread(() -> run(caller, own), "caller-" + caller);
            thread.setDaemon(true);
            threads.add(thread);
        }
        threads.forEach(Thread::start);
    }

    /** Returns the time since the load began, which is the history's clock. */
    long nanos() {
        return System.nanoTime() - originNanos;
    }

    /** Returns the callers that have not yet completed both a write and a read that began after this time. */
    List<Integer> stuckSince(long nanos) {
        return IntStream.range(0, CALLERS)
                .filter(caller -> wroteNanos.get(caller) <= nanos || readNanos.get(caller) <= nanos)
                .boxed()
                .toList();
    }

    /** Returns the number of failed calls that had no effect: reads, and writes that certainly did not run. */
    long withoutEffect() {
        return withoutEffect.get();
    }

    void requireNoFailure() {
        RuntimeException cause = failure.get();
        if (cause != null) {
            throw new ChaosFailure("A call ended in a way that no crash or partition explains: " + cause);
        }
    }

    /** Ends the load, and reads every key that was ever used, which shows any write that has been lost since. */
    void finish() throws InterruptedException {
        stopping = true;
        for (Thread thread : threads) {
            thread.join(5 * TIMEOUT.toMillis());
            if (thread.isAlive()) {
                throw new ChaosFailure(
                        "A call of " + thread.getName() + " is still under way long after its deadline.");
            }
        }
        requireNoFailure();
        for (int key = 0; key < history.keys(); key++) {
            if (!call(0, key, GET, 0)) {
                throw new ChaosFailure(CallHistory.name(key) + " could not be read from the healed cluster.");
            }
        }
    }

    /**
     * Stops the threads and closes the clients. A write that is cut short enters the history with an unknown outcome,
     * so the history can be checked after any failure.
     */
    @Override
    public void close() {
        stopping = true;
        clients.forEach(Client::close);
        threads.forEach(thread -> IoLoop.join(thread, TIMEOUT.toMillis()));
    }

    private void run(int caller, SplittableRandom random) {
        try {
            while (!stopping) {
                LockSupport.parkNanos(BEAT_NANOS - nanos() % BEAT_NANOS + random.nextLong(JITTER_NANOS));
                RecordedCall.Kind kind = MIX.get(random.nextInt(MIX.size()));
                boolean looksBack = kind == GET && random.nextInt(8) == 0;
                int key = looksBack
                        ? random.nextInt(history.keys())
                        : history.keyAt(random.nextInt(CallHistory.KEYS_IN_USE));
                // Every put has its own value, and sums stay far from the values of other puts. So a result shows which
                // writes produced it.
                long argument = kind == PUT ? puts.incrementAndGet() * 1_000_000_000 : random.nextLong(1, 1_000_000);
                var unused = call(caller, key, kind, argument);
            }
        } catch (RuntimeException e) {
            failure.compareAndSet(null, e);
        }
    }

    /** Says whether the call completed. */
    private boolean call(int caller, int key, RecordedCall.Kind kind, long argument) {
        KeyValueClient store = new KeyValueClient(clients.get(caller % CLIENTS));
        long startNanos = nanos();
        try {
            Long result = perform(store, CallHistory.name(key), kind, argument);
            history.add(key, new RecordedCall(caller, kind, argument, startNanos, nanos(), result));
            (kind == GET ? readNanos : wroteNanos).set(caller, startNanos);
            return true;
        } catch (UnavailableException | RefusedException | SessionExpiredException e) {
            if (kind != GET && e.mayHaveRun()) {
                history.add(key, new RecordedCall(caller, kind, argument, startNanos, RecordedCall.NEVER, null));
            } else {
                withoutEffect.incrementAndGet();
            }
            return false;
        }
    }

    private static @Nullable Long perform(KeyValueClient store, String key, RecordedCall.Kind kind, long argument) {
        return switch (kind) {
            case PUT -> {
                store.put(key, Long.toString(argument));
                yield null;
            }
            case GET -> store.get(key).map(Long::valueOf).orElse(null);
            case ADD -> Long.valueOf(store.add(key.getBytes(UTF_8), argument));
            case DELETE -> Long.valueOf(store.delete(key.getBytes(UTF_8)) ? 1 : 0);
        };
    }
}
