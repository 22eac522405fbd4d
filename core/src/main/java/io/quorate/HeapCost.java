package io.quorate;

/**
 * Helps a service to estimate the heap that its state takes, for comparison with {@link Step#memoryBudget}. A service
 * refuses commands by that estimate, so it must be the same on every replica, whatever the JVM and garbage collector.
 * These figures therefore never change between releases.
 */
public final class HeapCost {
    private static final long HEADER_BYTES = 16;

    /** The smallest region of the G1 collector. Larger ones are powers of two. */
    private static final long REGION_BYTES = 1 << 20;

    private HeapCost() {}

    /**
     * Returns the most heap that an array with this many bytes of content can take. A collector such as G1 divides the
     * heap into regions, and cannot use the end of a region in which no further such array fits. So the size is rounded
     * up to a mebibyte divided by a whole number or, above half a mebibyte, to a power of two.
     */
    public static long ofArray(long contentBytes) {
        long bytes = (HEADER_BYTES + contentBytes + Long.BYTES - 1) & -Long.BYTES;
        if (bytes > REGION_BYTES / 2) {
            return Long.highestOneBit(bytes - 1) << 1;
        }
        // Up to a kibibyte the rounding adds less than a byte.
        return bytes <= 1024 ? bytes : REGION_BYTES / (REGION_BYTES / bytes);
    }
}
