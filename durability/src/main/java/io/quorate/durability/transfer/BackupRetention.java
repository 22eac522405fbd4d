package io.quorate.durability.transfer;

import io.quorate.crypto.Digest;
import io.quorate.host.ReplicaClock;
import io.quorate.storage.Checkpoint;
import io.quorate.storage.CheckpointStore;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the states that were written for backups while clients download them. These states lack the clients'
 * unacknowledged results, so no replica may start from one. They therefore remain drafts, which a restart deletes.
 *
 * <p>The two newest are kept until nobody has read them for two minutes. An identity that reads one of those two also
 * pins it, which keeps it when newer ones arrive. Each identity has only one pin, so a client cannot fill the disk with
 * old states.
 */
final class BackupRetention {
    private static final int AWAITED = 2;

    /**
     * The most states that are kept, since each is an open file of the state's size. A pinned state is pushed out only
     * if six other identities pin newer ones.
     */
    private static final int MOST = 8;

    static final class State {
        final Checkpoint description;
        final CheckpointStore.Draft draft;
        private long usedMillis;

        private State(Checkpoint description, CheckpointStore.Draft draft, long nowMillis) {
            this.description = description;
            this.draft = draft;
            usedMillis = nowMillis;
        }
    }

    private record Pin(State state, RetentionLease lease) {}

    private final ReplicaClock clock;
    private final Queue<State> arrived = new ConcurrentLinkedQueue<>();
    private final List<State> newestFirst = new ArrayList<>();
    private final Map<String, Pin> pins = new HashMap<>();

    BackupRetention(ReplicaClock clock) {
        this.clock = clock;
    }

    /** Takes ownership of the draft. This is the only method that any thread may call. */
    void add(Checkpoint description, CheckpointStore.Draft draft) {
        arrived.add(new State(description, draft, clock.monotonicMillis()));
    }

    /** Returns the state with this digest, or null, and pins it for the identity or renews its pin. */
    @Nullable
    State use(String identity, Digest digest) {
        takeArrivals();
        State found = newestFirst.stream()
                .filter(state -> state.description.digest().equals(digest))
                .findFirst()
                .orElse(null);
        if (found == null) {
            return null;
        }
        found.usedMillis = clock.monotonicMillis();
        Pin pin = pins.get(identity);
        if (pin != null && pin.state().equals(found)) {
            pin.lease().use(clock.monotonicMillis());
        } else if (isAwaited(found)) {
            // Only one of the newest states can be pinned. Otherwise identities could keep an old one for ever by
            // taking turns.
            pins.put(identity, new Pin(found, new RetentionLease(found.description.bytes(), clock.monotonicMillis())));
        }
        return found;
    }

    /** Deletes the states that nobody needs. */
    void trim() throws IOException {
        takeArrivals();
        pins.values().removeIf(pin -> pin.lease().hasLapsed(clock.monotonicMillis()));
        int kept = 0;
        for (State state : List.copyOf(newestFirst)) {
            if (kept < MOST && (isAwaited(state) || isPinned(state))) {
                kept++;
            } else {
                newestFirst.remove(state);
                // A pin would keep a draft that is held in memory from being collected.
                pins.values().removeIf(pin -> pin.state().equals(state));
                state.draft.close();
            }
        }
    }

    private void takeArrivals() {
        for (State state = arrived.poll(); state != null; state = arrived.poll()) {
            newestFirst.add(0, state);
        }
    }

    private boolean isAwaited(State state) {
        return newestFirst.indexOf(state) < AWAITED
                && clock.monotonicMillis() - state.usedMillis <= RetentionLease.IDLE_MILLIS;
    }

    private boolean isPinned(State state) {
        return pins.values().stream().anyMatch(pin -> pin.state().equals(state));
    }
}
