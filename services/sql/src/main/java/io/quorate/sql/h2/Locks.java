package io.quorate.sql.h2;

import io.quorate.sql.engine.Session;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Which session has written which row. H2 knows too, but tells only by making the other wait. */
final class Locks {
    /** A row by H2's key, or without one, the note that a session has written to the table. */
    record Lock(OrderedTable table, @Nullable Long row) {}

    private final Map<Lock, Set<Session>> holders = new HashMap<>();

    /** Returns false if the session had it already. */
    boolean take(Lock lock, Session session) {
        return holders.computeIfAbsent(lock, key -> new HashSet<>(2)).add(session);
    }

    void release(Lock lock, Session session) {
        holders.computeIfPresent(
                lock, (key, sessions) -> sessions.remove(session) && sessions.isEmpty() ? null : sessions);
    }

    Set<Session> others(Lock lock, Session session) {
        Set<Session> sessions = holders.get(lock);
        if (sessions == null) {
            return Set.of();
        }
        Set<Session> others = new HashSet<>(sessions);
        others.remove(session);
        return others;
    }
}
