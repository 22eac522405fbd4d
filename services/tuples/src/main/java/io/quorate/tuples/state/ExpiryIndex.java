package io.quorate.tuples.state;

import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Indexes tuples or loans by the time at which they expire, and by the session that they end with. Ties are broken by
 * their numbers, so every replica ends them in the same order.
 */
public final class ExpiryIndex<T> {
    private final ToLongFunction<T> dueMillis;
    private final ToLongFunction<T> session;
    private final Comparator<T> oldestFirst;
    private final NavigableSet<T> byDue;
    private final Map<Long, NavigableSet<T>> bySession = new HashMap<>();

    /**
     * A time or a session of 0 means that there is none. An item's time and session must not change while it is in the
     * index.
     */
    ExpiryIndex(ToLongFunction<T> number, ToLongFunction<T> dueMillis, ToLongFunction<T> session) {
        this.dueMillis = dueMillis;
        this.session = session;
        oldestFirst = Comparator.comparingLong(number);
        byDue = new TreeSet<>(Comparator.comparingLong(dueMillis).thenComparing(oldestFirst));
    }

    void add(T thing) {
        if (dueMillis.applyAsLong(thing) != 0) {
            byDue.add(thing);
        }
        if (session.applyAsLong(thing) != 0) {
            bySession
                    .computeIfAbsent(session.applyAsLong(thing), first -> new TreeSet<>(oldestFirst))
                    .add(thing);
        }
    }

    void remove(T thing) {
        if (dueMillis.applyAsLong(thing) != 0) {
            byDue.remove(thing);
        }
        if (session.applyAsLong(thing) != 0) {
            bySession.computeIfPresent(
                    session.applyAsLong(thing), (same, all) -> all.remove(thing) && all.isEmpty() ? null : all);
        }
    }

    /** Returns the earliest expiry time, or {@link Long#MAX_VALUE} if nothing expires. */
    long nextDueMillis() {
        return byDue.isEmpty() ? Long.MAX_VALUE : dueMillis.applyAsLong(byDue.first());
    }

    public @Nullable T firstDue(long nowMillis) {
        return nextDueMillis() <= nowMillis ? byDue.first() : null;
    }

    /** Returns the oldest item that ends with this session, or null. */
    public @Nullable T firstOf(long ended) {
        NavigableSet<T> all = bySession.get(ended);
        return all == null ? null : all.first();
    }
}
