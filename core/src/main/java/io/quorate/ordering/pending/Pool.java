package io.quorate.ordering.pending;

import io.quorate.chain.Bundle;
import io.quorate.chain.Change;
import io.quorate.chain.Limits;
import io.quorate.chain.Open;
import io.quorate.chain.Rejoin;
import io.quorate.chain.Requests;
import io.quorate.chain.SessionId;
import io.quorate.crypto.Digest;
import io.quorate.ledger.Session;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Holds waiting bundles within a budget, and keeps those that could be ordered now in the order of their turns. */
final class Pool {
    /** Past this, only a bundle that is next in its session is taken; past twice this, none. Clients send again. */
    private static final long BUDGET_BYTES = 48L * Limits.MIB;

    private static final long LINE_BYTES = 32L * Limits.MIB;

    /** Counted for each bundle on top of its bytes. */
    private static final int OVERHEAD_BYTES = 512;

    private final LongSupplier clock;
    private final Map<SessionId, Line> lines = new LinkedHashMap<>();
    private final Map<Digest, Waiting> byDigest = new HashMap<>();

    /** OPENs by their claim, REJOINs by their replica and changes by their content, of which one each is enough. */
    private final Map<Object, Waiting> singles = new LinkedHashMap<>();

    private final Set<Waiting> ready = new LinkedHashSet<>();
    private long bytes;

    Pool(LongSupplier clock) {
        this.clock = clock;
    }

    /** Those that are next in their sessions, the longest waiting first. */
    Set<Waiting> ready() {
        return ready;
    }

    @Nullable
    Waiting find(Digest digest) {
        return byDigest.get(digest);
    }

    long bytes() {
        return bytes;
    }

    Line line(SessionId session) {
        return lines.computeIfAbsent(session, id -> new Line());
    }

    /** Whatever already waits in this bundle's place. */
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

    /** Makes room at the cost of sessions that hold more than this bundle's would, and says whether there is any. */
    boolean makeRoom(Bundle bundle, boolean next) {
        long ownBytes = bundle.size();
        if (bundle instanceof Requests requests) {
            Line line = line(requests.session());
            if (!next && (line.bytes >= LINE_BYTES || line.byNumber.size() >= Limits.UNACKNOWLEDGED_BUNDLES)) {
                return false;
            }
            ownBytes += line.bytes;
        }
        while (bytes >= (next ? 2 * BUDGET_BYTES : BUDGET_BYTES)) {
            Line largest = lines.values().stream()
                    .filter(line -> line.bytes > 0
                            && (next
                                    || !ready.contains(line.byNumber.lastEntry().getValue())))
                    .max(Comparator.comparingLong(line -> line.bytes))
                    .orElse(null);
            // Sessions of much the same size would only push one another's bundles out.
            if (largest == null || largest.bytes <= 2 * ownBytes) {
                return false;
            }
            remove(largest.byNumber.lastEntry().getValue());
        }
        return true;
    }

    void add(Waiting waiting, boolean next) {
        if (waiting.bundle instanceof Requests requests) {
            Line line = line(requests.session());
            line.byNumber.put(requests.number(), waiting);
            line.bytes += requests.size();
        } else {
            singles.put(key(waiting.bundle), waiting);
        }
        byDigest.put(waiting.bundle.digest(), waiting);
        bytes += waiting.bundle.size() + OVERHEAD_BYTES;
        if (next) {
            sendToBack(waiting);
        }
    }

    void sendToBack(Waiting waiting) {
        ready.remove(waiting);
        ready.add(waiting);
        waiting.readyMillis = clock.getAsLong();
    }

    void remove(Waiting waiting) {
        if (waiting.bundle instanceof Requests requests) {
            Line line = line(requests.session());
            line.byNumber.remove(requests.number());
            line.bytes -= requests.size();
        } else {
            singles.remove(key(waiting.bundle));
        }
        byDigest.remove(waiting.bundle.digest());
        ready.remove(waiting);
        bytes -= waiting.bundle.size() + OVERHEAD_BYTES;
    }

    /** Drops what the session has got past, and queues its next bundle behind the other sessions'. */
    void advance(Session session) {
        Line line = lines.get(session.id());
        if (line == null) {
            return;
        }
        while (!line.byNumber.isEmpty() && line.byNumber.firstKey() < session.next()) {
            remove(line.byNumber.firstEntry().getValue());
        }
        Waiting next = line.byNumber.get(session.next());
        if (next != null && !ready.contains(next)) {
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
