package io.quorate.protocol.limits;

/**
 * The protocol's fixed limits. Replicas check proposals against them, so changing one changes the format: replicas with
 * different limits would disagree on which batches are valid.
 */
public final class ProtocolLimits {
    public static final int MIB = 1 << 20;

    /** The largest value that {@code request.max-bytes} may have. */
    public static final int REQUEST_BYTES = 256 * MIB;

    /** A bundle of several requests holds at most this many bytes of them. */
    public static final int BUNDLE_BYTES = MIB;

    public static final int BUNDLE_REQUESTS = 8192;

    /** How far a session's bundles may run ahead of its acknowledgements. */
    public static final int UNACKNOWLEDGED_BUNDLES = 64;

    /** A batch of several bundles holds at most this many bytes. */
    public static final int BATCH_BYTES = 4 * MIB;

    public static final int BATCH_BUNDLES = 1024;

    public static final int NAME_BYTES = 128;
    public static final long SHORTEST_SESSION_MILLIS = 1000;
    public static final long LONGEST_SESSION_MILLIS = 24 * 3_600_000;

    private ProtocolLimits() {}

    /**
     * The size of the largest message that a correct party sends: one request or reply of the largest size, a batch's
     * worth of other bytes, and headers.
     */
    public static int frameBytes(int maxRequestBytes) {
        return maxRequestBytes + BATCH_BYTES + 2 * MIB;
    }
}
