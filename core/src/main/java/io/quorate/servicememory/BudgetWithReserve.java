package io.quorate.servicememory;

import java.util.HashMap;
import java.util.Map;

/**
 * Divides a service's memory budget, and counts what each identity holds in it beside the data, such as leases or
 * waiters.
 *
 * <p>Anyone may use seven eighths of the budget. One sixteenth is reserved for what identities hold, so that one which
 * fills the service cannot stop the others from working with the data in it. The last sixteenth is left to the service.
 * This arithmetic decides which commands are refused, so changing it would change how old logs replay.
 */
public final class BudgetWithReserve {
    private final Map<String, Long> heldByIdentity = new HashMap<>();
    private long totalBytes = Long.MAX_VALUE;
    private long heldBytes;

    public void setTotalBytes(long bytes) {
        totalBytes = bytes;
    }

    public long totalBytes() {
        return totalBytes;
    }

    /** The seven eighths that anyone may use. */
    public long unreservedBytes() {
        return totalBytes - 2 * reserveBytes();
    }

    /** The size of each of the two reserves. */
    public long reserveBytes() {
        return totalBytes / 16;
    }

    /** What all identities hold together. */
    public long heldBytes() {
        return heldBytes;
    }

    /**
     * Whether an identity may hold so much more. It may use the reserve only while it holds less than is free there, so
     * it always leaves some for the next. The reserve starts above the data, so it is also there when the budget has
     * fallen below what is stored.
     *
     * @param dataBytes all that the service stores, apart from what identities hold
     */
    public boolean hasRoomToHold(String identity, long bytes, long dataBytes) {
        long used = dataBytes + heldBytes + bytes;
        return used <= unreservedBytes()
                || used + heldByIdentity.getOrDefault(identity, 0L)
                        <= Math.max(unreservedBytes(), dataBytes) + reserveBytes();
    }

    /** Charges an identity. A negative size releases the charge. */
    public void hold(String identity, long bytes) {
        heldBytes += bytes;
        heldByIdentity.merge(identity, bytes, (had, more) -> had + more == 0 ? null : had + more);
    }
}
