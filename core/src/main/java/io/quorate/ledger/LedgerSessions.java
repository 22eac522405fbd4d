package io.quorate.ledger;

import static java.util.Objects.requireNonNull;

import io.quorate.accounting.UsageByHolder;
import io.quorate.crypto.Digest;
import io.quorate.protocol.batch.SessionId;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The open sessions, indexed by id, claim and identity. They iterate in the order of their opening, so every replica
 * writes and expires them in the same order.
 */
final class LedgerSessions {
    /** When an identity opens more sessions than this, its longest idle one ends. */
    static final int MOST_PER_IDENTITY = 10_000;

    /**
     * The order of eviction. Sessions that were never used go first, so that a faulty leader who replays old OPENs
     * cannot push out a session that is in use.
     */
    private static final Comparator<LedgerSession> DISPENSABLE = Comparator.<LedgerSession, Boolean>comparing(
                    session -> session.next() > 0)
            .thenComparingLong(LedgerSession::activeMillis);

    private final Map<SessionId, LedgerSession> byId = new LinkedHashMap<>();
    private final Map<Digest, LedgerSession> byClaim = new HashMap<>();
    private final Map<String, Set<LedgerSession>> byIdentity = new HashMap<>();
    private final UsageByHolder<String> counts = UsageByHolder.byName();

    Collection<LedgerSession> all() {
        return byId.values();
    }

    @Nullable
    LedgerSession find(SessionId id) {
        return byId.get(id);
    }

    @Nullable
    LedgerSession find(Digest claim) {
        return byClaim.get(claim);
    }

    void add(LedgerSession session) {
        byId.put(session.id(), session);
        byClaim.put(session.claim(), session);
        byIdentity
                .computeIfAbsent(session.identity(), identity -> new LinkedHashSet<>())
                .add(session);
        counts.add(session.identity(), 1);
    }

    void remove(LedgerSession session) {
        byId.remove(session.id());
        byClaim.remove(session.claim());
        byIdentity.computeIfPresent(session.identity(), (identity, held) -> {
            held.remove(session);
            return held.isEmpty() ? null : held;
        });
        counts.add(session.identity(), -1);
    }

    List<LedgerSession> expired(long agreedMillis) {
        return all().stream()
                .filter(session -> session.hasExpired(agreedMillis))
                .toList();
    }

    List<LedgerSession> of(String identity) {
        return List.copyOf(byIdentity.getOrDefault(identity, Set.of()));
    }

    /** The session to evict when there are too many in all. It belongs to the identity that has the most. */
    LedgerSession mostDispensable() {
        return Collections.min(requireNonNull(byIdentity.get(counts.largest())), DISPENSABLE);
    }

    /** The sessions that must end for this identity to be within its limit. */
    List<LedgerSession> surplus(String identity) {
        long surplus = counts.of(identity) - MOST_PER_IDENTITY;
        if (surplus <= 0) {
            return List.of();
        }
        return of(identity).stream().sorted(DISPENSABLE).limit(surplus).toList();
    }
}
