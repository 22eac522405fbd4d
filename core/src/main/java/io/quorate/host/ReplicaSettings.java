package io.quorate.host;

import io.quorate.protocol.limits.HeapShares;
import io.quorate.protocol.limits.ProtocolLimits;
import java.util.Set;
import java.util.function.Supplier;

/**
 * The settings that a replica's deterministic logic reads. No result of a request depends on a setting that may differ
 * between replicas.
 *
 * @param signed {@code requests.signed}
 * @param maxRequestBytes {@code request.max-bytes}
 * @param timeoutMillis {@code leader.timeout}
 * @param clockToleranceMillis {@code clock.tolerance}
 * @param memoryOnly whether {@code log.mode} is {@code memory}
 * @param tentative {@code replies.tentative}
 * @param skipped the positions that an administrator's signed orders say to skip, the same on every replica
 * @param ownHeap this replica's own heap, which shrinks if another replica starts in its JVM
 */
public record ReplicaSettings(
        boolean signed,
        int maxRequestBytes,
        long timeoutMillis,
        long clockToleranceMillis,
        boolean memoryOnly,
        Checkpointing checkpointing,
        Transferring transferring,
        boolean tentative,
        Set<Long> skipped,
        Supplier<HeapShares> ownHeap) {
    public static final ReplicaSettings DEFAULTS = new ReplicaSettings(
            true,
            16 * ProtocolLimits.MIB,
            1000,
            30_000,
            false,
            new Checkpointing(10_000_000, Checkpointing.AUTO, true),
            new Transferring(200 * ProtocolLimits.MIB, true),
            false,
            Set.of(),
            new HeapShares(4096L * ProtocolLimits.MIB));

    /** Settings with a heap that never changes. */
    public ReplicaSettings(
            boolean signed,
            int maxRequestBytes,
            long timeoutMillis,
            long clockToleranceMillis,
            boolean memoryOnly,
            Checkpointing checkpointing,
            Transferring transferring,
            boolean tentative,
            Set<Long> skipped,
            HeapShares heap) {
        this(
                signed,
                maxRequestBytes,
                timeoutMillis,
                clockToleranceMillis,
                memoryOnly,
                checkpointing,
                transferring,
                tentative,
                skipped,
                () -> heap);
    }

    /** The division of this replica's own heap. */
    public HeapShares heap() {
        return ownHeap.get();
    }

    public ReplicaSettings skipping(Set<Long> positions) {
        return with(Set.copyOf(positions), ownHeap);
    }

    public ReplicaSettings withHeap(Supplier<HeapShares> heap) {
        return with(skipped, heap);
    }

    private ReplicaSettings with(Set<Long> positions, Supplier<HeapShares> heap) {
        return new ReplicaSettings(
                signed,
                maxRequestBytes,
                timeoutMillis,
                clockToleranceMillis,
                memoryOnly,
                checkpointing,
                transferring,
                tentative,
                positions,
                heap);
    }

    /** {@code checkpoint.period}, {@code checkpoint.period-bytes} and {@code checkpoint.stagger}. */
    public record Checkpointing(long periodRequests, long periodBytes, boolean staggered) {
        /** The period in bytes that follows the size of the state. */
        public static final long AUTO = 0;

        /**
         * The shortest automatic period. It is short enough that the log of a small state soon reuses old segment
         * files, which is several times faster than growing new ones.
         */
        private static final long SHORTEST_AUTO_BYTES = 64L * ProtocolLimits.MIB;

        /**
         * The period in bytes for a state of this size. The automatic period is a power of two, so that replicas whose
         * checkpoints differ a little in size get the same period and still take turns.
         */
        public long periodBytes(long stateBytes) {
            return periodBytes == AUTO
                    ? Math.max(SHORTEST_AUTO_BYTES, 2 * Long.highestOneBit(stateBytes))
                    : periodBytes;
        }
    }

    /**
     * How state is transferred.
     *
     * @param bytesPerSecond {@code transfer.rate}, which limits what this replica sends
     * @param collaborative whether {@code transfer.senders} is {@code several}
     */
    public record Transferring(long bytesPerSecond, boolean collaborative) {}
}
