package io.quorate.sql.engine;

import java.util.Set;

/**
 * Thrown when a statement needs a lock that another session holds. A session never waits for a lock, so the caller
 * decides whether to try again later or to roll the holder back.
 */
public final class LockConflictException extends RuntimeException {
    private final transient Set<EngineSession> holders;

    public LockConflictException(Set<EngineSession> holders) {
        super(null, null, false, false);
        this.holders = Set.copyOf(holders);
    }

    /** Returns at least one session. If the engine cannot tell which one has the lock, it returns all that might. */
    public Set<EngineSession> holders() {
        return holders;
    }
}
