package io.quorate.benchmarks.experiments;

import io.quorate.Client;
import io.quorate.benchmarks.harness.ExperimentClock;
import io.quorate.benchmarks.harness.ThroughputTimeline;
import io.quorate.kv.KeyValueClient;
import io.quorate.kv.Operation;
import io.quorate.kv.Transaction;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The write load of the large-state experiments. Each thread keeps replacing the 4 KiB value of a random key, so that
 * the state keeps its size.
 */
final class KeyValueWriters implements AutoCloseable {
    static final int VALUE_BYTES = 4096;
    static final long MB = 1_000_000;

    private static final int VALUES_PER_FILL = 256;
    private static final long POLL_MILLIS = 200;

    /** Something to wait for while the load runs. */
    interface Condition {
        boolean holds() throws IOException;
    }

    private final ThroughputTimeline timeline = new ThroughputTimeline(ExperimentClock.millis());
    private final AtomicReference<@Nullable RuntimeException> failure = new AtomicReference<>();
    private final List<Thread> threads = new ArrayList<>();
    private final Duration patience;
    private volatile boolean stopping;

    KeyValueWriters(Client client, int stateMb, int callers, Duration patience) {
        this.patience = patience;
        KeyValueClient store = new KeyValueClient(client);
        for (int i = 0; i < callers; i++) {
            Thread thread = new Thread(() -> write(store, keys(stateMb)), "writer-" + i);
            thread.setDaemon(true);
            threads.add(thread);
        }
        threads.forEach(Thread::start);
    }

    /** Gives every key a value. */
    static void fill(Client client, int stateMb) {
        KeyValueClient store = new KeyValueClient(client);
        byte[] value = randomValue();
        int keys = keys(stateMb);
        IntStream.rangeClosed(0, (keys - 1) / VALUES_PER_FILL)
                .parallel()
                .forEach(part -> store.run(Transaction.of(
                        IntStream.range(part * VALUES_PER_FILL, Math.min(keys, (part + 1) * VALUES_PER_FILL))
                                .mapToObj(key -> Operation.put(key(key), value))
                                .toList())));
    }

    ThroughputTimeline timeline() {
        return timeline;
    }

    /**
     * Waits under load until the condition holds, and returns false if the wait times out. It throws if a write has
     * failed.
     */
    boolean runUntil(Condition condition) throws IOException, InterruptedException {
        long endMillis = ExperimentClock.millis() + patience.toMillis();
        while (!condition.holds()) {
            requireNoFailure();
            if (ExperimentClock.millis() > endMillis) {
                return false;
            }
            Thread.sleep(POLL_MILLIS);
        }
        return true;
    }

    void await(String what, Condition condition) throws IOException, InterruptedException {
        if (!runUntil(condition)) {
            throw new IOException(
                    "Waited " + patience.toSeconds() + " s in vain for " + what + "; --patience allows longer.");
        }
    }

    void runFor(int seconds) throws InterruptedException {
        Thread.sleep(seconds * 1000L);
        requireNoFailure();
    }

    /** Stops the threads after their current writes. {@link #runUntil} can still be used afterwards. */
    void stop() {
        stopping = true;
        try {
            for (Thread thread : threads) {
                thread.join();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        requireNoFailure();
    }

    @Override
    public void close() {
        stop();
    }

    private void requireNoFailure() {
        RuntimeException cause = failure.get();
        if (cause != null) {
            throw new IllegalStateException("A write failed: " + cause.getMessage(), cause);
        }
    }

    private void write(KeyValueClient store, int keys) {
        byte[] value = randomValue();
        try {
            while (!stopping) {
                store.put(key(ThreadLocalRandom.current().nextInt(keys)), value);
                timeline.add(ExperimentClock.millis());
            }
        } catch (RuntimeException e) {
            failure.compareAndSet(null, e);
        }
    }

    private static int keys(int stateMb) {
        return Math.toIntExact((stateMb * MB + VALUE_BYTES - 1) / VALUE_BYTES);
    }

    private static byte[] key(int number) {
        return ByteBuffer.allocate(Long.BYTES).putLong(number).array();
    }

    private static byte[] randomValue() {
        byte[] value = new byte[VALUE_BYTES];
        ThreadLocalRandom.current().nextBytes(value);
        return value;
    }
}
