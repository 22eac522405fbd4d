package io.quorate.accounting;

import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Counts how many bytes or items of a pool each holder has, so that a full pool can take room from its largest holder.
 * Ties are broken by the holders' sort order and never by history, so replicated state may depend on the answer. It is
 * not thread-safe.
 */
public final class UsageByHolder<H> {
    private final Comparator<H> order;
    private final Map<H, Long> bytes = new HashMap<>();
    private long total;

    /**
     * The largest holder, or null if it has to be searched for. Only a full pool asks for it, so most changes cost no
     * search.
     */
    private @Nullable H largest;

    public UsageByHolder(Comparator<H> order) {
        this.order = order;
    }

    /** For holders that are known by name. */
    public static UsageByHolder<String> byName() {
        return new UsageByHolder<>(Comparator.<String>naturalOrder());
    }

    /** Adds bytes or, with a negative number, gives them back. */
    public void add(H holder, long change) {
        if (change == 0) {
            return;
        }
        bytes.merge(holder, change, (held, more) -> held + more == 0 ? null : held + more);
        total += change;
        if (largest != null && change > 0 && exceeds(holder, largest)) {
            largest = holder;
        } else if (change < 0 && holder.equals(largest)) {
            largest = null;
        }
    }

    public long of(H holder) {
        return bytes.getOrDefault(holder, 0L);
    }

    public long total() {
        return total;
    }

    /** Null if nothing is held. */
    public @Nullable H largest() {
        if (largest == null) {
            for (H holder : bytes.keySet()) {
                if (largest == null || exceeds(holder, largest)) {
                    largest = holder;
                }
            }
        }
        return largest;
    }

    private boolean exceeds(H holder, H other) {
        int bySize = Long.compare(of(holder), of(other));
        return bySize == 0 ? order.compare(holder, other) < 0 : bySize > 0;
    }

    /**
     * Whether a holder may take more of a pool from which nothing can be evicted. When the pool is full, a holder may
     * still take up to half of an equal share, so those who filled it cannot shut out the rest. The k-th holder then
     * adds at most 1/(2k) of the capacity, so it takes eleven holders to double the pool, and over eighty to treble it.
     */
    public boolean hasRoom(H holder, long amount, long capacity) {
        long held = of(holder);
        int holders = bytes.size() + (held == 0 ? 1 : 0);
        return total < capacity || held + amount <= capacity / (2L * holders);
    }
}
