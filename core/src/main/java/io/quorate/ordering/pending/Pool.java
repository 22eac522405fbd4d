package io.quorate.ordering.pending;

import static java.util.Objects.requireNonNull;

import io.quorate.accounting.Holdings;
import io.quorate.chain.Bundle;
import io.quorate.chain.Change;
import io.quorate.chain.Limits;
import io.quorate.chain.Open;
import io.quorate.chain.Rejoin;
import io.quorate.chain.Requests;
import io.quorate.chain.SessionId;
import io.quorate.crypto.Digest;
import io.quorate.ledger.Session;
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
final class Pool {
    /** Counted for each bundle on top of its bytes. */
    private static final int OVERHEAD_BYTES = 512;

    /**
     * Either the bundles that are next in their sessions or those that are not, grouped by identity in order of
     * arrival.
     */
    private static final class Section {
        final Holdings<String> holdings = Holdings.byName();
        final Map<String, NavigableSet<Waiting>> byParty = new HashMap<>();

        void add(Waiting waiting) {
            holdings.add(waiting.party, bytesOf(waiting));
            byParty.computeIfAbsent(waiting.party, first -> new TreeSet<>(Waiting.BY_ARRIVAL))
                    .add(waiting);
        }

        void remove(Waiting waiting) {
            NavigableSet<Waiting> held = byParty.get(waiting.party);
            if (held != null && held.remove(waiting)) {
                holdings.add(waiting.party, -bytesOf(waiting));
                if (held.isEmpty()) {
                    byParty.remove(waiting.party);
                }
            }
        }
    }

    private final LongSupplier clock;
    private final long mostBytes;
    private final Map<SessionId, Line> lines = new LinkedHashMap<>();
    private final Map<Digest, Waiting> byDigest = new HashMap<>();
    /**
     * The bundles that belong to no session. One is kept for each OPEN's claim, each rejoining replica and each
     * distinct reconfiguration.
     */
    private final Map<Object, Waiting> singles = new LinkedHashMap<>();

    private final Section ready = new Section();
    private final Section later = new Section();
    private final Turns turns = new Turns();
    private long arrivals;

    Pool(LongSupplier clock, long mostBytes) {
        this.clock = clock;
        this.mostBytes = mostBytes;
    }

    /** The order of the bundles that are next in their sessions. */
    Turns turns() {
        return turns;
    }

    @Nullable
    Waiting find(Digest digest) {
        return byDigest.get(digest);
    }

    long bytes() {
        return ready.holdings.total() + later.holdings.total();
    }

    private static long bytesOf(Waiting waiting) {
        return (long) waiting.bundle.size() + OVERHEAD_BYTES;
    }

    Line line(SessionId session) {
        return lines.computeIfAbsent(session, id -> new Line());
    }

    /**
     * Returns the bundle that already waits in this one's place, such as the same number of the same session, or null.
     */
    @Nullable
    Waiting rival(Bundle bundle) {
        return bundle instanceof Requests requests
                ? line(requests.session()).byNumber.get(requests.number())
                : singles.get(key(bundle));
    }

    @Nullable
    Waiting after(Waiting waiting) {
        return waiting.bundle instanceof Requests requests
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
    boolean add(Waiting waiting, boolean next, boolean urgent) {
        if (!next
                && waiting.bundle instanceof Requests requests
                && line(requests.session()).byNumber.size() >= Limits.UNACKNOWLEDGED_BUNDLES) {
            return false;
        }
        if (!makeRoom(waiting, next, urgent)) {
            return false;
        }
        if (waiting.bundle instanceof Requests requests) {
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

    private boolean makeRoom(Waiting waiting, boolean next, boolean urgent) {
        while (bytes() >= mostBytes || (!next && later.holdings.total() >= mostBytes / 2)) {
            Section section = next && later.holdings.total() == 0 ? ready : later;
            String largest = section.holdings.largest();
            // An identity loses a bundle only if it holds over twice as much. Identities of similar size would
            // otherwise keep displacing each other's bundles.
            boolean outranks = (next && section == later)
                    || (next && urgent)
                    || (largest != null
                            && section.holdings.of(largest)
                                    > 2 * section.holdings.of(waiting.party) + bytesOf(waiting));
            if (largest == null || !outranks) {
                return false;
            }
            NavigableSet<Waiting> held = requireNonNull(section.byParty.get(largest));
            remove(held.descendingSet().stream()
                    .filter(each -> !each.isHurried())
                    .findFirst()
                    .orElse(held.last()));
        }
        return true;
    }

    /** Gives a bundle that is next in its session a turn, behind the others of its identity. */
    void sendToBack(Waiting waiting) {
        if (!waiting.hasTurn()) {
            later.remove(waiting);
            ready.add(waiting);
        }
        turns.add(waiting);
        waiting.readyMillis = clock.getAsLong();
    }

    void remove(Waiting waiting) {
        if (waiting.bundle instanceof Requests requests) {
            line(requests.session()).byNumber.remove(requests.number());
        } else {
            singles.remove(key(waiting.bundle));
        }
        byDigest.remove(waiting.bundle.digest());
        (waiting.hasTurn() ? ready : later).remove(waiting);
        turns.remove(waiting);
    }

    /** Drops the session's bundles that have been ordered, and gives its next bundle a turn. */
    void advance(Session session) {
        Line line = lines.get(session.id());
        if (line == null) {
            return;
        }
        while (!line.byNumber.isEmpty() && line.byNumber.firstKey() < session.next()) {
            remove(line.byNumber.firstEntry().getValue());
        }
        Waiting next = line.byNumber.get(session.next());
        if (next != null && !next.hasTurn()) {
            sendToBack(next);
        }
    }

    void end(SessionId session) {
        Line line = lines.get(session);
        if (line != null) {
            List.copyOf(line.byNumber.values()).forEach(this::remove);
            lines.remove(session);
        }
    }

    List<SessionId> sessions() {
        return List.copyOf(lines.keySet());
    }

    List<Waiting> singles() {
        return singles.isEmpty() ? List.of() : List.copyOf(singles.values());
    }

    private static Object key(Bundle single) {
        if (single instanceof Change change) {
            return List.of(change.amendment(), change.leader());
        }
        return single instanceof Open open ? open.claim() : Integer.valueOf(((Rejoin) single).replica());
    }
}
