package io.quorate.sql.engine;

import java.util.Set;

/** A statement needs a lock that another session holds. */
public final class Blocked extends RuntimeException {
    private final transient Set<Session> holders;

    public Blocked(Set<Session> holders) {
        super(null, null, false, false);
        this.holders = Set.copyOf(holders);
    }

    /** At least one session. Where the engine cannot tell which has the lock, all that may. */
    public Set<Session> holders() {
        return holders;
    }
}
