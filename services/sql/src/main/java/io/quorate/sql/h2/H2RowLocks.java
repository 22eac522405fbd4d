package io.quorate.sql.h2;

import io.quorate.sql.engine.EngineSession;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Records which session has locked or written which row. H2 knows this too, but reveals it only by making the other
 * session wait, and all transactions here share one thread.
 */
final class H2RowLocks {
    /**
     * A lock on the row with this number in H2. Without a row, it only records that a session has written to the table,
     * and several sessions may hold it.
     */
    record Lock(DeterministicTable table, @Nullable Long row) {}

    private final Map<Lock, Set<EngineSession>> holders = new HashMap<>();

    /** Returns false if the session had it already. */
    boolean take(Lock lock, EngineSession session) {
        return holders.computeIfAbsent(lock, key -> new HashSet<>(2)).add(session);
    }

    void release(Lock lock, EngineSession session) {
        holders.computeIfPresent(
                lock, (key, sessions) -> sessions.remove(session) && sessions.isEmpty() ? null : sessions);
    }

    Set<EngineSession> others(Lock lock, EngineSession session) {
        Set<EngineSession> sessions = holders.get(lock);
        if (sessions == null) {
            return Set.of();
        }
        Set<EngineSession> others = new HashSet<>(sessions);
        others.remove(session);
        return others;
    }
}
