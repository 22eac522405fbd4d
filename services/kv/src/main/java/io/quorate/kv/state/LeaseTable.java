package io.quorate.kv.state;

import io.quorate.DeniedException;
import io.quorate.HeapCost;
import io.quorate.kv.wire.KvLimits;
import io.quorate.kv.wire.KvRowFormat;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the live leases, and the keys attached to each. A lease expires through a replicated timer whose number is the
 * lease's id. Ids only grow, so a client that holds an old id can never renew somebody else's lease.
 */
final class LeaseTable {
    private static final int MOST = 200_000;
    private static final int MOST_OF_ONE = 50_000;
    /** The held revision of an ordinary lease, which keeps no history. */
    static final long NO_HOLD = Long.MAX_VALUE;

    /** The heap for a lease without its keys: its objects, its owner's name, its map entries and its timer. */
    static final long HEAP_BYTES = 512;

    /**
     * A live lease.
     *
     * @param heldRevision the revision that it keeps readable for a snapshot, or {@link #NO_HOLD}
     */
    record StoredLease(long id, String owner, long lifeMillis, long heldRevision, NavigableSet<byte[]> keys) {}

    private final NavigableMap<Long, StoredLease> leases = new TreeMap<>();
    private final NavigableSet<StoredLease> holds =
            new TreeSet<>(Comparator.comparingLong(StoredLease::heldRevision).thenComparingLong(StoredLease::id));
    private final PerIdentityLimit limit = new PerIdentityLimit("leases", MOST, MOST_OF_ONE);
    /**
     * Snapshots' leases have a limit of their own, so that ordinary leases can never crowd out an export or a rewind.
     */
    private final PerIdentityLimit snapshotLimit = new PerIdentityLimit("open snapshots", MOST / 10, MOST_OF_ONE / 50);

    private final KvMemoryBudget memory;
    private long lastId;

    LeaseTable(KvMemoryBudget memory) {
        this.memory = memory;
    }

    /** Returns the heap that a key takes in its lease's set of keys. */
    static long keyHeapBytes(int keyLength) {
        return 48 + HeapCost.ofArray(keyLength);
    }

    long lastId() {
        return lastId;
    }

    Collection<StoredLease> all() {
        return leases.values();
    }

    /** Makes sure that no id up to and including this one is given out later. */
    void skipThrough(long id) {
        KvLimits.requireWithin("A lease's id", id, lastId, Long.MAX_VALUE / 2);
        lastId = id;
    }

    void requireRoom(String owner, long heldRevision) {
        sharesOf(heldRevision).requireRoom(owner);
    }

    /** Adds a lease, whose id is the one after {@link #lastId}. */
    void grant(String owner, long lifeMillis, long heldRevision) {
        requireRoom(owner, heldRevision);
        sharesOf(heldRevision).add(owner, 1);
        memory.hold(owner, HEAP_BYTES);
        StoredLease lease =
                new StoredLease(++lastId, owner, lifeMillis, heldRevision, new TreeSet<>(Arrays::compareUnsigned));
        leases.put(lease.id(), lease);
        if (heldRevision != NO_HOLD) {
            holds.add(lease);
        }
    }

    @Nullable
    StoredLease get(long id) {
        return leases.get(id);
    }

    /** Returns the lease, or null if it has ended. Throws {@link DeniedException} if it belongs to another identity. */
    @Nullable
    StoredLease owned(long id, String caller) {
        StoredLease lease = leases.get(id);
        if (lease != null && !lease.owner().equals(caller)) {
            throw new DeniedException("Lease " + id + " belongs to another identity.");
        }
        return lease;
    }

    void remove(StoredLease lease) {
        leases.remove(lease.id());
        holds.remove(lease);
        sharesOf(lease.heldRevision()).add(lease.owner(), -1);
        memory.hold(lease.owner(), -HEAP_BYTES);
    }

    /** Whether the lease is alive, and either has this key already or has room for one more. */
    boolean hasRoom(long id, byte[] key) {
        StoredLease lease = leases.get(id);
        return lease != null
                && (lease.keys().size() < KvLimits.LEASE_KEYS || lease.keys().contains(key));
    }

    private PerIdentityLimit sharesOf(long heldRevision) {
        return heldRevision == NO_HOLD ? limit : snapshotLimit;
    }

    /**
     * Whether a snapshot holds a revision from {@code oldestRevision} up to, but excluding, {@code beforeRevision}. A
     * snapshot of an older revision is already unreadable, so it keeps nothing.
     */
    boolean holdsAny(long oldestRevision, long beforeRevision) {
        if (holds.isEmpty()) {
            return false;
        }
        StoredLease next = holds.ceiling(new StoredLease(0, "", 0, oldestRevision, Collections.emptyNavigableSet()));
        return next != null && next.heldRevision() < beforeRevision;
    }

    /**
     * Attaches a key to its row's lease when the row becomes current, and detaches it when the row stops being current.
     * An old row that a restore replays may name a lease that has ended, which is ignored.
     */
    void track(byte[] row, boolean current) {
        StoredLease lease = leases.get(KvRowFormat.lease(row));
        if (lease != null && current) {
            lease.keys().add(KvRowFormat.key(row));
        } else if (lease != null) {
            lease.keys().remove(KvRowFormat.key(row));
        }
    }
}
