package io.quorate.benchmarks.experiments;

import io.quorate.Client;
import io.quorate.QuorateException;
import io.quorate.benchmarks.harness.ExperimentClock;
import io.quorate.benchmarks.harness.ThroughputTimeline;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The load of the membership experiments, which uses the MapList example. Each thread appends strings of 100 bytes to a
 * list of its own, and empties it now and then. Every reply gives the list's length, so a lost or repeated append shows
 * at once.
 */
final class MapListWriters implements AutoCloseable {
    /**
     * The example's classes are loaded by name from a class path that the script adds, so that this module does not
     * depend on the examples.
     */
    static final String SERVICE = "io.quorate.examples.maplist.MapListService";

    private static final String CLIENT = "io.quorate.examples.maplist.MapList";
    private static final int PURGE_AT = 200;
    private static final String VALUE = "x".repeat(100);

    final ThroughputTimeline timeline = new ThroughputTimeline(ExperimentClock.millis());
    private final List<Thread> threads = new ArrayList<>();
    private final AtomicLong failed = new AtomicLong();
    private final AtomicLong wrong = new AtomicLong();
    private final AtomicLong calls = new AtomicLong();
    private final Map<?, ?> map;
    private final Method putEntry;
    private volatile boolean stopped;

    MapListWriters(Client client, int count) {
        try {
            Class<?> type = Class.forName(CLIENT);
            map = (Map<?, ?>) type.getConstructor(Client.class).newInstance(client);
            putEntry = type.getMethod("putEntry", String.class, String.class);
        } catch (ReflectiveOperationException e) {
            throw new IllegalArgumentException("The MapList example is not on the class path.", e);
        }
        for (int i = 0; i < count; i++) {
            String key = "list-" + i;
            threads.add(new Thread(() -> write(key), key));
        }
        threads.forEach(Thread::start);
    }

    private void write(String key) {
        int length = 0;
        while (!stopped) {
            try {
                if (length >= PURGE_AT) {
                    count(map.remove(key) instanceof List<?> purged && purged.size() == length);
                    length = 0;
                    count(map.size() <= threads.size());
                }
                int reported = (Integer) putEntry.invoke(map, key, VALUE);
                count(reported == length + 1);
                length = reported;
            } catch (ReflectiveOperationException | QuorateException e) {
                failed.incrementAndGet();
                ExperimentClock.say("A call failed: " + Objects.requireNonNullElse(e.getCause(), e));
                return;
            }
        }
    }

    private void count(boolean right) {
        timeline.add(ExperimentClock.millis());
        calls.incrementAndGet();
        wrong.addAndGet(right ? 0 : 1);
    }

    Map<String, Long> totals() {
        return new TreeMap<>(Map.of("calls", calls.get(), "failed", failed.get(), "lostOrRepeated", wrong.get()));
    }

    @Override
    public void close() {
        stopped = true;
        for (Thread thread : threads) {
            try {
                thread.join();
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
