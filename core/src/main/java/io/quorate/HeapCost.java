package io.quorate;

/**
 * Helps a service to count its state against {@link Step#memoryBudget}. Results depend on such a count, so it must be
 * the same on every replica whatever its JVM and collector, and these figures never change.
 */
public final class HeapCost {
    private static final long HEADER_BYTES = 16;

    /** The smallest region of the G1 collector. Larger ones are powers of two. */
    private static final long REGION_BYTES = 1 << 20;

    private HeapCost() {}

    /**
     * The most heap that an array with so many bytes of content takes. That is its size rounded up to an equal part of a
     * mebibyte or, above half a mebibyte, to a power of two, because a collector that divides the heap into regions
     * cannot use the rest of a region that such arrays leave.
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
