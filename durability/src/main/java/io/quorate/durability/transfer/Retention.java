package io.quorate.durability.transfer;

import io.quorate.chain.Limits;
import io.quorate.crypto.Digest;
import io.quorate.host.Host;
import io.quorate.membership.Member;
import io.quorate.storage.Checkpoint;
import io.quorate.storage.Checkpoints;
import java.io.IOException;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Keeps the two newest checkpoints and the log since the older, and for a bounded time what a receiver relies on. */
final class Retention {
    private static final int KEPT = 2;

    /** A pin that is not used for this long lapses. */
    private static final long IDLE_MILLIS = 120_000;

    /** However busy, a pin lasts this long, and a second more for each MiB of its checkpoints. */
    private static final long LIFE_MILLIS = 600_000;

    private static final class Pin {
        List<Checkpoint> checkpoints;

        /** The log after this instance is kept. */
        long floor;

        final long endMillis;
        long usedMillis;

        Pin(List<Checkpoint> checkpoints, long nowMillis) {
            this.checkpoints = checkpoints;
            floor = checkpoints.stream().mapToLong(Checkpoint::instance).min().orElse(0);
            long bytes = checkpoints.stream().mapToLong(Checkpoint::bytes).sum();
            endMillis = nowMillis + LIFE_MILLIS + bytes / Limits.MIB * 1000;
            usedMillis = nowMillis;
        }
    }

    /** A replica that takes over an id has other keys, and so does not inherit a pin. */
    private record Peer(int id, @Nullable Digest linkKey) {}

    private record Ordered(long instance, long atMillis) {}

    private final Host host;
    private final Checkpoints checkpoints;

    /** One for each peer, and for each identity that makes a backup. */
    private final Map<Object, Pin> pins = new LinkedHashMap<>();

    private long discardedThrough;
    private volatile @Nullable Ordered ordered;

    Retention(Host host) {
        this.host = host;
        this.checkpoints = host.storage().checkpoints();
    }

    /** Who holds the pin of a peer's id, or of an identity's name. */
    private Object holder(Object party) {
        if (party instanceof Integer id) {
            Member member = host.known().get().listed(id);
            return new Peer(id, member == null ? null : member.linkKey());
        }
        return party;
    }

    /** The checkpoints to offer a peer: the newest, and those pinned for it when it first asked. */
    List<Checkpoint> offerTo(int peer) {
        Pin pin = pins.get(holder(peer));
        if (pin == null || pin.checkpoints.isEmpty()) {
            pin = new Pin(newest(), host.now());
            pins.put(holder(peer), pin);
        }
        pin.usedMillis = host.now();
        Set<Long> offered = new HashSet<>();
        Stream.concat(newest().stream(), pin.checkpoints.stream()).forEach(held -> offered.add(held.instance()));
        return checkpoints.list().stream()
                .filter(held -> offered.contains(held.instance()))
                .toList();
    }

    /** The checkpoint with this digest, which stays pinned for the reader. */
    @Nullable
    Checkpoint use(Object reader, Digest digest) {
        Checkpoint found = checkpoints.list().stream()
                .filter(held -> held.digest().equals(digest))
                .findFirst()
                .orElse(null);
        Pin pin = pins.get(holder(reader));
        // Or readers could hand an old checkpoint's pin to one another for ever.
        if (found != null && holds(newest(), found) && (pin == null || !holds(pin.checkpoints, found))) {
            pin = new Pin(List.of(found), host.now());
            pins.put(holder(reader), pin);
        }
        if (pin != null) {
            pin.usedMillis = host.now();
        }
        return found;
    }

    /** A pin follows its peer's execution, so that it holds back no more of the log than that peer is behind. */
    void onExecuted(int peer, long instance) {
        Pin pin = pins.get(holder(peer));
        if (pin != null && instance > pin.floor) {
            pin.floor = instance;
            pin.checkpoints = pin.checkpoints.stream()
                    .filter(held -> held.instance() > instance)
                    .toList();
            pin.usedMillis = host.now();
        }
    }

    /** Keeps the last checkpoint that was ordered until its reader has had time to pin it. For any thread. */
    void onOrdered(long instance) {
        ordered = new Ordered(instance, host.now());
    }

    private boolean isAwaited(Checkpoint checkpoint) {
        Ordered last = ordered;
        return last != null && last.instance() == checkpoint.instance() && host.now() - last.atMillis() <= IDLE_MILLIS;
    }

    /** Frees what nobody needs. */
    void trim() throws IOException {
        pins.values().removeIf(pin -> host.now() - pin.usedMillis > IDLE_MILLIS || host.now() > pin.endMillis);
        List<Checkpoint> all = checkpoints.list();
        if (all.isEmpty()) {
            return;
        }
        for (Checkpoint old : all.subList(Math.min(KEPT, all.size()), all.size())) {
            if (!isAwaited(old) && pins.values().stream().noneMatch(pin -> holds(pin.checkpoints, old))) {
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
