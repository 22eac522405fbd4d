package io.quorate.kv.state;

import io.quorate.RefusedException;
import io.quorate.servicememory.BudgetWithReserve;

/**
 * Keeps the store within the replicas' memory budget, so that a full store refuses writes instead of running out of
 * heap. All sizes are estimates computed from the replicated state alone. So every replica refuses the same request,
 * even after a restore.
 *
 * <p>Anyone may use seven eighths of the budget. The rest is reserved, so that an identity which fills the store cannot
 * stop the others from working with the data in it. One sixteenth is for the leases, open snapshots, watches and
 * idempotency keys of identities that have few. The other sixteenth is for the recent changes that watches read.
 *
 * <p>Throughout, {@code dataBytes} is what the table cannot drop: its rows, and the history that retention keeps.
 */
final class KvMemoryBudget {
    /** What identities hold in it are leases, open snapshots, watches and idempotency keys. */
    private final BudgetWithReserve budget = new BudgetWithReserve();

    private long rightsBytes;

    /** The budget is not part of the store's snapshot, so each step must set it before anything is checked. */
    void setBudget(long bytes) {
        budget.setTotalBytes(bytes);
    }

    /**
     * Returns the heap taken by everything that cannot be dropped to make room.
     *
     * @param dataBytes here and below, what the table cannot drop: its rows and the history that retention keeps
     */
    long used(long dataBytes) {
        return dataBytes + budget.heldBytes() + rightsBytes;
    }

    boolean isOverHalfUsed(long dataBytes) {
        return used(dataBytes) > budget.totalBytes() / 2;
    }

    /** Whether the data may change from one size to another. It may always shrink. */
    boolean admits(long dataBytesBefore, long dataBytes) {
        return dataBytes <= dataBytesBefore || used(dataBytes) <= budget.unreservedBytes();
    }

    RefusedException full(String remedy) {
        return new RefusedException("The store is full: it may take " + budget.unreservedBytes()
                + " bytes of the replicas' memory budget of " + budget.totalBytes() + ". " + remedy
                + ", or give the replicas larger heaps.");
    }

    /** Refuses a lease, open snapshot, watch or idempotency key for which there is no room. */
    void requireRoomToHold(String identity, long bytes, long dataBytes) {
        if (!budget.hasRoomToHold(identity, bytes, dataBytes + rightsBytes)) {
            throw full("The identity " + identity + " has used its part of the reserve for leases, snapshots, watches"
                    + " and idempotency keys. End some of them, delete keys");
        }
    }

    /** Charges an identity for a lease, snapshot, watch or idempotency key. A negative size releases the charge. */
    void hold(String identity, long bytes) {
        budget.hold(identity, bytes);
    }

    /**
     * Charges for grants. They have a limit of their own, so that the administrator can still restrict an identity that
     * has filled the store.
     */
    void growRights(long bytes) {
        if (bytes > 0 && rightsBytes + bytes > budget.reserveBytes()) {
            throw new RefusedException("The rights may take " + budget.reserveBytes()
                    + " bytes, a sixteenth of the replicas' memory budget. Remove some, or give the replicas larger"
                    + " heaps.");
        }
        rightsBytes += bytes;
    }

    /**
     * Whether the history that retention does not require has outgrown both its reserve and the free part of the
     * budget, so that some of it must be dropped.
     */
    boolean isExcess(long unretainedBytes, long dataBytes) {
        return unretainedBytes > budget.reserveBytes() && used(dataBytes) + unretainedBytes > budget.totalBytes();
    }
}
