package io.quorate.host;

import io.quorate.chain.Limits;
import java.util.Set;

/**
 * The settings that a replica's logic reads. No result depends on any of them.
 *
 * @param signed {@code requests.signed}
 * @param maxRequestBytes {@code request.max-bytes}
 * @param timeoutMillis {@code leader.timeout}
 * @param memoryOnly whether {@code log.mode} is {@code memory}
 * @param skipped the positions that an administrator's signed orders say to skip, the same on every replica
 */
public record ReplicaSettings(
        boolean signed,
        int maxRequestBytes,
        long timeoutMillis,
        boolean memoryOnly,
        Checkpointing checkpointing,
        Transferring transferring,
        Set<Long> skipped) {
    public static final ReplicaSettings DEFAULTS = new ReplicaSettings(
            true,
            16 * Limits.MIB,
            1000,
            false,
            new Checkpointing(10_000_000, 1024 * Limits.MIB, true),
            new Transferring(200 * Limits.MIB, true),
            Set.of());

    public ReplicaSettings skipping(Set<Long> positions) {
        return new ReplicaSettings(
                signed, maxRequestBytes, timeoutMillis, memoryOnly, checkpointing, transferring, Set.copyOf(positions));
    }

    /** {@code checkpoint.period}, {@code checkpoint.period-bytes} and {@code checkpoint.stagger}. */
    public record Checkpointing(long periodRequests, long periodBytes, boolean staggered) {}

    /** {@code transfer.rate}, for what this replica sends, and whether {@code transfer.senders} is {@code several}. */
    public record Transferring(long bytesPerSecond, boolean collaborative) {}
}
