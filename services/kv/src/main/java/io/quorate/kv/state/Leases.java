package io.quorate.kv.state;

import io.quorate.DeniedException;
import io.quorate.HeapCost;
import io.quorate.kv.wire.Limits;
import io.quorate.kv.wire.Rows;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The living leases. Each has a timer of its own id, which the library keeps. */
final class Leases {
    private static final int MOST = 200_000;
    private static final int MOST_OF_ONE = 50_000;
    static final long NO_HOLD = Long.MAX_VALUE;

    /** A lease without its keys: its objects, its owner's name, its places in the maps here, and its timer. */
    static final long HEAP_BYTES = 512;

    /** @param heldRevision the revision that it keeps readable */
    record Lease(long id, String owner, long lifeMillis, long heldRevision, NavigableSet<byte[]> keys) {}

    private final NavigableMap<Long, Lease> leases = new TreeMap<>();
    private final NavigableSet<Lease> holds =
            new TreeSet<>(Comparator.comparingLong(Lease::heldRevision).thenComparingLong(Lease::id));
    private final Shares shares = new Shares("leases", MOST, MOST_OF_ONE);
    /** Apart from the others, so that no number of those keeps an export or a rewind from running. */
    private final Shares holdShares = new Shares("open snapshots", MOST / 10, MOST_OF_ONE / 50);

    private final Memory memory;
    private long lastId;

    Leases(Memory memory) {
        this.memory = memory;
    }

    /** What a key takes in its lease's set. */
    static long keyHeapBytes(int keyLength) {
        return 48 + HeapCost.ofArray(keyLength);
    }

    long lastId() {
        return lastId;
    }

    Collection<Lease> all() {
        return leases.values();
    }

    /** Leaves the ids through this one unused. */
    void skipThrough(long id) {
        Limits.requireWithin("A lease's id", id, lastId, Long.MAX_VALUE / 2);
        lastId = id;
    }

    void requireRoom(String owner, long heldRevision) {
        sharesOf(heldRevision).requireRoom(owner);
    }

    /** Its id is the one after {@link #lastId}. */
    void grant(String owner, long lifeMillis, long heldRevision) {
        requireRoom(owner, heldRevision);
        sharesOf(heldRevision).add(owner, 1);
        memory.hold(owner, HEAP_BYTES);
        Lease lease = new Lease(++lastId, owner, lifeMillis, heldRevision, new TreeSet<>(Arrays::compareUnsigned));
        leases.put(lease.id(), lease);
        if (heldRevision != NO_HOLD) {
            holds.add(lease);
        }
    }

    @Nullable
    Lease get(long id) {
        return leases.get(id);
    }

    /** The lease if it lives, for its owner alone. */
    @Nullable
    Lease owned(long id, String caller) {
        Lease lease = leases.get(id);
        if (lease != null && !lease.owner().equals(caller)) {
            throw new DeniedException("Lease " + id + " belongs to another identity.");
        }
        return lease;
    }

    void remove(Lease lease) {
        leases.remove(lease.id());
        holds.remove(lease);
        sharesOf(lease.heldRevision()).add(lease.owner(), -1);
        memory.hold(lease.owner(), -HEAP_BYTES);
    }

    /** Whether a lease lives, and has the key or can take it. */
    boolean hasRoom(long id, byte[] key) {
        Lease lease = leases.get(id);
        return lease != null
                && (lease.keys().size() < Limits.LEASE_KEYS || lease.keys().contains(key));
    }

    private Shares sharesOf(long heldRevision) {
        return heldRevision == NO_HOLD ? shares : holdShares;
    }

    /** Whether a lease holds a revision from the oldest to just before another. One whose own is gone needs none. */
    boolean holdsAny(long oldestRevision, long beforeRevision) {
        if (holds.isEmpty()) {
            return false;
        }
        Lease next = holds.ceiling(new Lease(0, "", 0, oldestRevision, Collections.emptyNavigableSet()));
        return next != null && next.heldRevision() < beforeRevision;
    }

    /** Notes that a row has become current, or has stopped being so. Rows of the past may name leases that are over. */
    void track(byte[] row, boolean current) {
        Lease lease = leases.get(Rows.lease(row));
        if (lease != null && current) {
            lease.keys().add(Rows.key(row));
        } else if (lease != null) {
            lease.keys().remove(Rows.key(row));
        }
    }
}
