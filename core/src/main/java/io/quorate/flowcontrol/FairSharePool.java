package io.quorate.flowcontrol;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A limited amount of bytes or connections, shared so that no party can starve the others.
 *
 * <p>A holder is a client's identity or a peer, and has one holding for each of its connections. When a request does
 * not fit, the pool evicts the largest holding of the largest holder, counting the request as if it had been granted.
 * If that is the holding that asks, the request is refused instead. So a holder that stays within an equal share of the
 * pool is never refused or evicted, whatever the others do.
 *
 * <p>A pool whose holders are few and known can limit each of them instead, and then never evicts. Thread-safe.
 */
final class FairSharePool {
    private final boolean evicts;

    /**
     * The holders that have an open holding, oldest first. The order makes ties break the same way in every run of a
     * simulation.
     */
    private final Set<Holder> holders = new LinkedHashSet<>();

    private long capacity;
    private long mostPerHolder;
    private long used;

    static FairSharePool evicting(long capacity) {
        return new FairSharePool(true, capacity, Long.MAX_VALUE);
    }

    /**
     * Makes a pool that never evicts, and refuses a request when it is full. A request with a reserve of zero is
     * checked only against its holder's own limit, so other holders cannot cause it to be refused.
     */
    static FairSharePool refusing(long capacity, long mostPerHolder) {
        return new FairSharePool(false, capacity, mostPerHolder);
    }

    private FairSharePool(boolean evicts, long capacity, long mostPerHolder) {
        this.evicts = evicts;
        this.capacity = capacity;
        this.mostPerHolder = mostPerHolder;
    }

    Holder newHolder() {
        return new Holder();
    }

    synchronized long used() {
        return used;
    }

    /** Changes the limits for later requests, without evicting anything. */
    synchronized void setLimits(long newCapacity, long newMostPerHolder) {
        capacity = newCapacity;
        mostPerHolder = newMostPerHolder;
    }

    /** Changes the capacity, and evicts whatever no longer fits. */
    void resize(long newCapacity) {
        List<Holding> evicted = new ArrayList<>();
        synchronized (this) {
            capacity = newCapacity;
            while (used > capacity) {
                Holding victim = victim(null, 0);
                if (victim == null) {
                    break;
                }
                victim.close();
                evicted.add(victim);
            }
        }
        evicted.forEach(victim -> victim.onEvicted.run());
    }

    /**
     * Chooses the holding to evict, or returns null if the request must be refused instead. In a tie, the request is
     * refused.
     */
    private @Nullable Holding victim(@Nullable Holding asker, long amount) {
        Holder largest = asker == null ? null : asker.holder;
        long most = largest == null ? 0 : largest.held + amount;
        for (Holder holder : holders) {
            if (holder.held > most) {
                largest = holder;
                most = holder.held;
            }
        }
        if (largest == null) {
            return null;
        }
        Holding victim = null;
        most = asker != null && asker.holder == largest ? asker.held + amount : 0;
        for (Holding holding : largest.holdings) {
            if (holding.held > most) {
                victim = holding;
                most = holding.held;
            }
        }
        return victim;
    }

    /** One identity's or peer's part of the pool. */
    final class Holder {
        private final Set<Holding> holdings = new LinkedHashSet<>();
        private long held;

        /** The task runs if the holding is evicted, on the thread that needed the room and outside the pool's lock. */
        Holding open(Runnable onEvicted) {
            Holding holding = new Holding(this, onEvicted);
            synchronized (FairSharePool.this) {
                holders.add(this);
                holdings.add(holding);
            }
            return holding;
        }
    }

    /** What one connection holds. Once it is closed or evicted it holds nothing, and is granted nothing. */
    final class Holding {
        private final Holder holder;
        private final Runnable onEvicted;
        private long held;
        private boolean closed;

        private Holding(Holder holder, Runnable onEvicted) {
            this.holder = holder;
            this.onEvicted = onEvicted;
        }

        /** Takes the amount if it can do so and leave {@code reserve} free, both in the pool and for its holder. */
        boolean take(long amount, long reserve) {
            List<Holding> evicted = List.of();
            boolean granted;
            synchronized (FairSharePool.this) {
                granted = !closed && holder.held + amount + reserve <= mostPerHolder && amount + reserve <= capacity;
                while (granted && (evicts || reserve > 0) && used + amount + reserve > capacity) {
                    Holding victim = evicts ? victim(this, amount) : null;
                    granted = victim != null;
                    if (victim != null) {
                        victim.close();
                        evicted = evicted.isEmpty() ? new ArrayList<>() : evicted;
                        evicted.add(victim);
                    }
                }
                if (granted) {
                    add(amount);
                }
            }
            for (Holding victim : evicted) {
                victim.onEvicted.run();
            }
            return granted;
        }

        void giveBack(long amount) {
            synchronized (FairSharePool.this) {
                if (!closed) {
                    add(-amount);
                }
            }
        }

        void close() {
            synchronized (FairSharePool.this) {
                giveBack(held);
                closed = true;
                if (holder.holdings.remove(this) && holder.holdings.isEmpty()) {
                    holders.remove(holder);
                }
            }
        }

        private void add(long amount) {
            held += amount;
            holder.held += amount;
            used += amount;
        }
    }
}
