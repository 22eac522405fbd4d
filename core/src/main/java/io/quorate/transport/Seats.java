package io.quorate.transport;

import io.quorate.host.Caller;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Shares a replica's client connections between identities, so that one cannot keep the others out. Thread-safe. */
final class Seats {
    private final int most;
    private final Map<String, LinkedHashSet<Caller>> byIdentity = new HashMap<>();
    private int taken;

    Seats(int most) {
        this.most = most;
    }

    synchronized boolean hasRoomFor(String identity) {
        Set<Caller> own = byIdentity.get(identity);
        return taken < most || largest().size() > (own == null ? 0 : own.size()) + 1;
    }

    /** Returns who must go to make room, if anyone: the oldest of the identity that has the most. */
    synchronized @Nullable Caller take(Caller caller) {
        byIdentity
                .computeIfAbsent(caller.identity(), name -> new LinkedHashSet<>())
                .add(caller);
        if (++taken <= most) {
            return null;
        }
        Caller unseated = largest().iterator().next();
        leave(unseated);
        return unseated;
    }

    synchronized void leave(Caller caller) {
        Set<Caller> own = byIdentity.get(caller.identity());
        if (own != null && own.remove(caller)) {
            taken--;
            byIdentity.remove(caller.identity(), Set.of());
        }
    }

    private Set<Caller> largest() {
        return Collections.max(byIdentity.values(), Comparator.comparingInt(Set::size));
    }
}
