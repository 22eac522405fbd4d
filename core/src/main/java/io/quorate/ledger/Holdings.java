package io.quorate.ledger;

import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;

/** How much of one replicated pool each identity holds. Every answer depends on the amounts alone, not their history. */
public final class Holdings {
    private record Holding(long amount, String identity) {}

    private final Map<String, Holding> byIdentity = new HashMap<>();
    private final NavigableSet<Holding> byAmount =
            new TreeSet<>(Comparator.comparingLong(Holding::amount).thenComparing(Holding::identity));
    private long total;

    public long total() {
        return total;
    }

    public long of(String identity) {
        Holding holding = byIdentity.get(identity);
        return holding == null ? 0 : holding.amount;
    }

    /** The pool must not be empty. */
    String largestHolder() {
        return byAmount.last().identity;
    }

    /** Adds to what an identity holds or, with a negative amount, takes from it. */
    public void add(String identity, long amount) {
        Holding before = byIdentity.remove(identity);
        if (before != null) {
            byAmount.remove(before);
        }
        Holding after = new Holding(amount + (before == null ? 0 : before.amount), identity);
        if (after.amount > 0) {
            byIdentity.put(identity, after);
            byAmount.add(after);
        }
        total += amount;
    }

    /**
     * Whether an identity may take more of a pool from which nothing can be evicted. Once the pool is full, it still
     * may up to half of an equal share, so those who filled it cannot shut out the rest. The k-th holder then adds at
     * most 1/2k of the capacity, so it takes eleven holders to double the pool, and over eighty to treble it.
     */
    public boolean hasRoom(String identity, long amount, long capacity) {
        long held = of(identity);
        int holders = byIdentity.size() + (held == 0 ? 1 : 0);
        return total < capacity || held + amount <= capacity / (2L * holders);
    }
}
