package io.quorate.accounting;

import static java.util.Objects.requireNonNull;

import io.quorate.host.ReplicaClock;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A queue for each party, all within one limit in bytes. When the limit is reached, the party that holds the most loses
 * its newest item, so one party cannot crowd out the others. The last item that is added may overshoot the limit, so an
 * item of any size can get in. It is thread-safe.
 */
public final class FairQueue<T> {
    /**
     * How long one party's turn lasts. Reads that replicas answer at different instances may differ, so a turn is long
     * enough that only slow reads are interrupted.
     */
    private static final long TURN_MILLIS = 100;

    private record Entry<T>(T item, long bytes) {}

    private final long mostBytes;
    private final Consumer<T> onEvicted;
    private final Map<String, Deque<Entry<T>>> queues = new LinkedHashMap<>();
    private final UsageByHolder<String> usage = UsageByHolder.byName();

    /**
     * Creates an empty queue.
     *
     * @param onEvicted is given each item that is dropped to make room for another party's. It must not use the
     *     queue.
     */
    public FairQueue(long mostBytes, Consumer<T> onEvicted) {
        this.mostBytes = mostBytes;
        this.onEvicted = onEvicted;
    }

    /** Returns false, and keeps nothing, if the queue is full and this party would hold the most. */
    public synchronized boolean offer(String party, long bytes, T item) {
        while (usage.total() >= mostBytes) {
            String largest = requireNonNull(usage.largest());
            if (usage.of(largest) <= usage.of(party) + bytes) {
                return false;
            }
            onEvicted.accept(taken(largest, requireNonNull(queues.get(largest)).removeLast()));
        }
        queues.computeIfAbsent(party, first -> new ArrayDeque<>()).add(new Entry<>(item, bytes));
        usage.add(party, bytes);
        return true;
    }

    /** Removes the party's oldest item, if it has one and that is wanted. */
    public synchronized @Nullable T pollIf(String party, Predicate<T> wanted) {
        Deque<Entry<T>> queue = queues.get(party);
        return queue == null || !wanted.test(queue.getFirst().item()) ? null : taken(party, queue.removeFirst());
    }

    private T taken(String party, Entry<T> entry) {
        usage.add(party, -entry.bytes());
        if (requireNonNull(queues.get(party)).isEmpty()) {
            queues.remove(party);
        }
        return entry.item();
    }

    /** Removes each party's oldest items for as long as they are wanted, and hands them on. */
    public void drain(Predicate<T> wanted, Consumer<T> action) {
        for (String party : parties()) {
            for (T item = pollIf(party, wanted); item != null; item = pollIf(party, wanted)) {
                action.accept(item);
            }
        }
    }

    /**
     * Like {@link #drain}, but it moves on from a party whose items have taken {@link #TURN_MILLIS}. Returns whether it did,
     * in which case the caller should come back once its other work has had a turn.
     */
    public boolean drainOneTurn(ReplicaClock clock, Predicate<T> wanted, Consumer<T> action) {
        boolean cutShort = false;
        for (String party : parties()) {
            long endMillis = clock.monotonicMillis() + TURN_MILLIS;
            for (T item = pollIf(party, wanted); item != null; item = pollIf(party, wanted)) {
                action.accept(item);
                if (clock.monotonicMillis() >= endMillis) {
                    cutShort = true;
                    break;
                }
            }
        }
        return cutShort;
    }

    /** Like {@link #drain}, but it looks at every item, so an unwanted item does not hold up those behind it. */
    public void drainAnywhere(Predicate<T> wanted, Consumer<T> action) {
        parties().forEach(party -> takeAll(party, wanted).forEach(action));
    }

    private synchronized List<T> takeAll(String party, Predicate<T> wanted) {
        List<T> found = new ArrayList<>();
        for (Iterator<Entry<T>> each =
                        queues.getOrDefault(party, new ArrayDeque<>()).iterator();
                each.hasNext(); ) {
            Entry<T> entry = each.next();
            if (wanted.test(entry.item())) {
                each.remove();
                found.add(taken(party, entry));
            }
        }
        return found;
    }

    private synchronized List<String> parties() {
        return queues.isEmpty() ? List.of() : List.copyOf(queues.keySet());
    }

    public synchronized long bytes() {
        return usage.total();
    }
}
