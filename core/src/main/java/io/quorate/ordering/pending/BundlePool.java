package io.quorate.ordering.pending;

import static java.util.Objects.requireNonNull;

import io.quorate.accounting.UsageByHolder;
import io.quorate.crypto.Digest;
import io.quorate.ledger.LedgerSession;
import io.quorate.protocol.batch.Bundle;
import io.quorate.protocol.batch.OpenSessionBundle;
import io.quorate.protocol.batch.ReconfigurationBundle;
import io.quorate.protocol.batch.RejoinBundle;
import io.quorate.protocol.batch.RequestBundle;
import io.quorate.protocol.batch.SessionId;
import io.quorate.protocol.limits.ProtocolLimits;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Stores the waiting bundles within a budget of bytes. A full pool makes room by dropping bundles of the identity that
 * holds the most, whose client will send them again.
 *
 * <p>A bundle that is not yet next in its session cannot be ordered, and may never become so. Such bundles get at most
 * half of the budget, and are dropped first. So when the pool refuses a bundle that is next, it is full of bundles that
 * the leader can order.
 */
final class BundlePool {
    /** Counted for each bundle on top of its bytes. */
    private static final int OVERHEAD_BYTES = 512;

    /**
     * Either the bundles that are next in their sessions or those that are not, grouped by identity in order of
     * arrival.
     */
    private static final class Section {
        final UsageByHolder<String> usage = UsageByHolder.byName();
        final Map<String, NavigableSet<WaitingBundle>> byParty = new HashMap<>();

        void add(WaitingBundle waiting) {
            usage.add(waiting.party, bytesOf(waiting));
            byParty.computeIfAbsent(waiting.party, first -> new TreeSet<>(WaitingBundle.BY_ARRIVAL))
                    .add(waiting);
        }

        void remove(WaitingBundle waiting) {
            NavigableSet<WaitingBundle> held = byParty.get(waiting.party);
            if (held != null && held.remove(waiting)) {
                usage.add(waiting.party, -bytesOf(waiting));
                if (held.isEmpty()) {
                    byParty.remove(waiting.party);
                }
            }
        }
    }

    private final LongSupplier clock;
    private final long mostBytes;
    private final Map<SessionId, SessionBundles> bySession = new LinkedHashMap<>();
    private final Map<Digest, WaitingBundle> byDigest = new HashMap<>();
    /**
     * The bundles that belong to no session. One is kept for each OPEN's claim, each rejoining replica and each
     * distinct reconfiguration.
     */
    private final Map<Object, WaitingBundle> singles = new LinkedHashMap<>();

    private final Section ready = new Section();
    private final Section later = new Section();
    private final RoundRobinOrder order = new RoundRobinOrder();
    private long arrivals;

    BundlePool(LongSupplier clock, long mostBytes) {
        this.clock = clock;
        this.mostBytes = mostBytes;
    }

    /** The order of the bundles that are next in their sessions. */
    RoundRobinOrder order() {
        return order;
    }

    @Nullable
    WaitingBundle find(Digest digest) {
        return byDigest.get(digest);
    }

    long bytes() {
        return ready.usage.total() + later.usage.total();
    }

    private static long bytesOf(WaitingBundle waiting) {
        return (long) waiting.bundle.size() + OVERHEAD_BYTES;
    }

    SessionBundles line(SessionId session) {
        return bySession.computeIfAbsent(session, id -> new SessionBundles());
    }

    /**
     * Returns the bundle that already waits in this one's place, such as the same number of the same session, or null.
     */
    @Nullable
    WaitingBundle inPlaceOf(Bundle bundle) {
        return bundle instanceof RequestBundle requests
                ? line(requests.session()).byNumber.get(requests.number())
                : singles.get(key(bundle));
    }

    @Nullable
    WaitingBundle after(WaitingBundle waiting) {
        return waiting.bundle instanceof RequestBundle requests
                ? line(requests.session()).byNumber.get(requests.number() + 1)
                : null;
    }

    /**
     * Adds a bundle if there is room, or if room can be taken from an identity that holds more, and returns whether it
     * did.
     *
     * @param next whether it is next in its session
     * @param urgent whether a peer is timing it. It then displaces a bundle of its own identity if need be.
     *     Otherwise a client could get a correct leader accused by filling its own part of that leader's pool.
     */
    boolean add(WaitingBundle waiting, boolean next, boolean urgent) {
        if (!next
                && waiting.bundle instanceof RequestBundle requests
                && line(requests.session()).byNumber.size() >= ProtocolLimits.UNACKNOWLEDGED_BUNDLES) {
            return false;
        }
        if (!makeRoom(waiting, next, urgent)) {
            return false;
        }
        if (waiting.bundle instanceof RequestBundle requests) {
            line(requests.session()).byNumber.put(requests.number(), waiting);
        } else {
            singles.put(key(waiting.bundle), waiting);
        }
        byDigest.put(waiting.bundle.digest(), waiting);
        waiting.arrival = ++arrivals;
        if (next) {
            sendToBack(waiting);
        } else {
            later.add(waiting);
        }
        return true;
    }

    private boolean makeRoom(WaitingBundle waiting, boolean next, boolean urgent) {
        while (bytes() >= mostBytes || (!next && later.usage.total() >= mostBytes / 2)) {
            Section section = next && later.usage.total() == 0 ? ready : later;
            String largest = section.usage.largest();
            // An identity loses a bundle only if it holds over twice as much. Identities of similar size would
            // otherwise keep displacing each other's bundles.
            boolean outranks = (next && section == later)
                    || (next && urgent)
                    || (largest != null
                            && section.usage.of(largest) > 2 * section.usage.of(waiting.party) + bytesOf(waiting));
            if (largest == null || !outranks) {
                return false;
            }
            NavigableSet<WaitingBundle> held = requireNonNull(section.byParty.get(largest));
            remove(held.descendingSet().stream()
                    .filter(each -> !each.isPrioritized())
                    .findFirst()
                    .orElse(held.last()));
        }
        return true;
    }

    /** Gives a bundle that is next in its session a turn, behind the others of its identity. */
    void sendToBack(WaitingBundle waiting) {
        if (!waiting.hasTurn()) {
            later.remove(waiting);
            ready.add(waiting);
        }
        order.add(waiting);
        waiting.readyMillis = clock.getAsLong();
    }

    void remove(WaitingBundle waiting) {
        if (waiting.bundle instanceof RequestBundle requests) {
            line(requests.session()).byNumber.remove(requests.number());
        } else {
            singles.remove(key(waiting.bundle));
        }
        byDigest.remove(waiting.bundle.digest());
        (waiting.hasTurn() ? ready : later).remove(waiting);
        order.remove(waiting);
    }

    /** Drops the session's bundles that have been ordered, and gives its next bundle a turn. */
    void advance(LedgerSession session) {
        SessionBundles sessionBundles = bySession.get(session.id());
        if (sessionBundles == null) {
            return;
        }
        while (!sessionBundles.byNumber.isEmpty() && sessionBundles.byNumber.firstKey() < session.next()) {
            remove(sessionBundles.byNumber.firstEntry().getValue());
        }
        WaitingBundle next = sessionBundles.byNumber.get(session.next());
        if (next != null && !next.hasTurn()) {
            sendToBack(next);
        }
    }

    void end(SessionId session) {
        SessionBundles sessionBundles = bySession.get(session);
        if (sessionBundles != null) {
            List.copyOf(sessionBundles.byNumber.values()).forEach(this::remove);
            bySession.remove(session);
        }
    }

    List<SessionId> sessions() {
        return List.copyOf(bySession.keySet());
    }

    List<WaitingBundle> singles() {
        return singles.isEmpty() ? List.of() : List.copyOf(singles.values());
    }

    private static Object key(Bundle single) {
        if (single instanceof ReconfigurationBundle change) {
            return List.of(change.amendment(), change.leader());
        }
        return single instanceof OpenSessionBundle open
                ? open.claim()
                : Integer.valueOf(((RejoinBundle) single).replica());
    }
}
