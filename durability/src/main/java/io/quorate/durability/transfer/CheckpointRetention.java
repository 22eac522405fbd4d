package io.quorate.durability.transfer;

import io.quorate.crypto.Digest;
import io.quorate.host.ReplicaHost;
import io.quorate.membership.Member;
import io.quorate.storage.Checkpoint;
import io.quorate.storage.CheckpointStore;
import java.io.IOException;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides which checkpoints and how much of the log a replica keeps, and discards the rest. It always keeps the two
 * newest checkpoints and the log after the older one, so that the replica can still start if the newest is damaged.
 *
 * <p>A peer that is fetching a state also pins the checkpoints that it was offered, and the log after them. Otherwise a
 * slow transfer would never finish in a busy cluster. Each peer has one pin, which lapses, so a faulty peer cannot fill
 * the disk.
 */
final class CheckpointRetention {
    private static final int KEPT = 2;

    private static final class Pin {
        List<Checkpoint> checkpoints;

        /** The log after this instance is kept. */
        long floor;

        final RetentionLease lease;

        Pin(List<Checkpoint> checkpoints, long nowMillis) {
            this.checkpoints = checkpoints;
            floor = checkpoints.stream().mapToLong(Checkpoint::instance).min().orElse(0);
            lease = new RetentionLease(
                    checkpoints.stream().mapToLong(Checkpoint::bytes).sum(), nowMillis);
        }
    }

    /** Identifies a peer by id and key, so that a replacement with the same id does not inherit a pin. */
    private record Peer(int id, @Nullable Digest linkKey) {}

    private final ReplicaHost host;
    private final CheckpointStore checkpoints;
    private final Map<Peer, Pin> pins = new LinkedHashMap<>();
    private long discardedThrough;

    CheckpointRetention(ReplicaHost host) {
        this.host = host;
        this.checkpoints = host.storage().checkpoints();
    }

    private Peer holder(int id) {
        Member member = host.known().get().listed(id);
        return new Peer(id, member == null ? null : member.linkKey());
    }

    /** The checkpoints to offer a peer: the newest, and those pinned for it when it first asked. */
    List<Checkpoint> offerTo(int peer) {
        Pin pin = pins.get(holder(peer));
        if (pin == null || pin.checkpoints.isEmpty()) {
            pin = new Pin(newest(), host.now());
            pins.put(holder(peer), pin);
        }
        pin.lease.use(host.now());
        Set<Long> offered = new HashSet<>();
        Stream.concat(newest().stream(), pin.checkpoints.stream()).forEach(held -> offered.add(held.instance()));
        return checkpoints.list().stream()
                .filter(held -> offered.contains(held.instance()))
                .toList();
    }

    /** Returns the checkpoint with this digest, or null, and pins it for the peer or renews its pin. */
    @Nullable
    Checkpoint use(int peer, Digest digest) {
        Checkpoint found = checkpoints.list().stream()
                .filter(held -> held.digest().equals(digest))
                .findFirst()
                .orElse(null);
        Pin pin = pins.get(holder(peer));
        // Only one of the newest checkpoints can be pinned. Otherwise peers could keep an old one for ever by taking
        // turns.
        if (found != null && holds(newest(), found) && (pin == null || !holds(pin.checkpoints, found))) {
            pin = new Pin(List.of(found), host.now());
            pins.put(holder(peer), pin);
        }
        if (pin != null) {
            pin.lease.use(host.now());
        }
        return found;
    }

    /**
     * Moves a peer's pin up to the instance that it has executed, so that the pin keeps only what the peer still needs.
     */
    void onExecuted(int peer, long instance) {
        Pin pin = pins.get(holder(peer));
        if (pin != null && instance > pin.floor) {
            pin.floor = instance;
            pin.checkpoints = pin.checkpoints.stream()
                    .filter(held -> held.instance() > instance)
                    .toList();
            pin.lease.use(host.now());
        }
    }

    /** Frees what nobody needs. */
    void trim() throws IOException {
        pins.values().removeIf(pin -> pin.lease.hasLapsed(host.now()));
        List<Checkpoint> all = checkpoints.list();
        if (all.isEmpty()) {
            return;
        }
        for (Checkpoint old : all.subList(Math.min(KEPT, all.size()), all.size())) {
            if (pins.values().stream().noneMatch(pin -> holds(pin.checkpoints, old))) {
                checkpoints.discard(old);
            }
        }
        long floor = all.get(Math.min(KEPT, all.size()) - 1).instance();
        for (Pin pin : pins.values()) {
            floor = Math.min(floor, pin.floor);
        }
        if (floor > discardedThrough) {
            discardedThrough = floor;
            host.storage().log().discardThrough(floor);
        }
    }

    private List<Checkpoint> newest() {
        return checkpoints.list().stream().limit(KEPT).toList();
    }

    private static boolean holds(List<Checkpoint> pinned, Checkpoint checkpoint) {
        return pinned.stream().anyMatch(held -> held.digest().equals(checkpoint.digest()));
    }
}
