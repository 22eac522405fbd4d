package io.quorate.kv;

import io.quorate.RefusedException;
import io.quorate.UnavailableException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;

/**
 * A lock, or the leadership of an election, which is held until it is closed or its lease ends. It is not reentrant. It
 * is thread-safe, and any thread may close it.
 *
 * <p>Each contender puts a key {@code NAME/LEASE} under a lease of its own. The key of the lowest revision holds the
 * lock, and every other waits for the one before it, so they are served in order.
 */
public final class Lock implements AutoCloseable {
    /** How often a waiting contender checks that its own lease is alive. The check is local and sends nothing. */
    private static final long LEASE_CHECK_NANOS = 200_000_000;

    /** Where a contender stands when its wait ends. */
    private enum QueuePosition {
        FIRST,
        BEHIND,
        LOST
    }

    private final Lease lease;
    private final String key;
    private final long token;

    private Lock(Lease lease, String key, long token) {
        this.lease = lease;
        this.key = key;
        this.token = token;
    }

    /**
     * The fencing token, which is greater than that of every earlier holder. A holder can lose the lock without knowing
     * it yet, so a resource outside the store should refuse a token below the highest that it has seen.
     */
    public long token() {
        return token;
    }

    /** A condition that is true exactly while the lock is held, which fences a transaction in the store itself. */
    public Condition held() {
        return Condition.revisionIs(key, token);
    }

    /** The lease that it is held by, for further keys. It also ends, at its next renewal, if the lock's key is removed. */
    public Lease lease() {
        return lease;
    }

    /** Gives the lock up, as {@link Lease#close} does. */
    @Override
    public void close() {
        lease.close();
    }

    static Optional<Lock> acquire(KeyValueClient store, String name, String value, Duration timeToLive, Duration wait)
            throws InterruptedException {
        WaitDeadline deadline = new WaitDeadline(wait);
        try {
            // A contender whose lease ends loses its place in the queue, although the lock may be free. So it queues
            // again, and does so once more even after the deadline.
            for (int lateAttempts = 0; lateAttempts < 2; lateAttempts += deadline.remainingNanos() > 0 ? 0 : 1) {
                Lease lease = store.lease(timeToLive);
                QueuePosition place = QueuePosition.LOST;
                try {
                    String key = keyOf(name, lease.id());
                    Lock lock = new Lock(lease, key, store.run(Operation.put(key, value, lease.id())));
                    lease.keepOnlyWhile(lock.held());
                    place = lock.awaitTurn(store, name, deadline);
                    if (place != QueuePosition.LOST) {
                        return place == QueuePosition.FIRST ? Optional.of(lock) : Optional.empty();
                    }
                } catch (InterruptedException e) {
                    // With the interrupt flag set, closing the lease does not block while the cluster is unreachable.
                    Thread.currentThread().interrupt();
                    throw e;
                } catch (RefusedException e) {
                    // A lease that ran out before its key was put is like one that runs out later: queue again.
                    if (lease.isAlive()) {
                        throw e;
                    }
                } finally {
                    if (place != QueuePosition.FIRST) {
                        lease.close();
                    }
                }
            }
            return Optional.empty();
        } catch (InterruptedException e) {
            Thread.interrupted();
            throw e;
        } catch (RefusedException | UnavailableException e) {
            if (Thread.interrupted()) {
                throw new InterruptedException("The wait for the lock was interrupted.");
            }
            throw e;
        }
    }

    /** Returns the contenders' keys, holder first. It skips unrelated keys that happen to have the same prefix. */
    static List<Entry> queue(KeyValueClient store, String name) {
        List<Entry> queue = new ArrayList<>();
        for (Entry entry : store.scan(Range.prefix(name + "/"))) {
            if (entry.lease() != 0 && entry.keyText().equals(keyOf(name, entry.lease()))) {
                queue.add(entry);
            }
        }
        queue.sort(Comparator.comparingLong(Entry::revision));
        return queue;
    }

    private static String keyOf(String name, long lease) {
        if (name.isEmpty()) {
            throw new IllegalArgumentException("A lock or an election needs a name.");
        }
        return name + "/" + HexFormat.of().toHexDigits(lease);
    }

    /**
     * Waits until this contender is first, has lost its place, or the deadline has passed. The scan is not atomic, but
     * that is safe: a contender who is still ahead was there throughout the scan, so the scan sees it.
     */
    private QueuePosition awaitTurn(KeyValueClient store, String name, WaitDeadline deadline)
            throws InterruptedException {
        while (lease.isAlive()) {
            List<Entry> queue = queue(store, name);
            int place = queue.stream().map(Entry::revision).toList().indexOf(token);
            if (place < 0 || !lease.isAlive()) {
                return QueuePosition.LOST;
            }
            if (place == 0 || deadline.remainingNanos() <= 0) {
                return place == 0 ? QueuePosition.FIRST : QueuePosition.BEHIND;
            }
            awaitChange(store, queue.get(place - 1), deadline);
        }
        return QueuePosition.LOST;
    }

    private void awaitChange(KeyValueClient store, Entry ahead, WaitDeadline deadline) throws InterruptedException {
        Outcome unchanged = store.run(Transaction.when(Condition.revisionIs(ahead.key(), ahead.revision())));
        if (!unchanged.succeeded()) {
            return;
        }
        try (Watch watch = store.watch(Range.key(ahead.key()), unchanged.revision() + 1)) {
            boolean changed = false;
            while (!changed && lease.isAlive() && deadline.remainingNanos() > 0) {
                changed = watch.poll(Duration.ofNanos(Math.min(deadline.remainingNanos(), LEASE_CHECK_NANOS)))
                        .isPresent();
            }
        } catch (HistoryGoneException e) {
            // The next look at the queue shows what was missed.
        }
    }
}
