package io.quorate.sql.snapshot;

import io.quorate.sql.engine.QueryStoppedException;
import io.quorate.sql.engine.StatementContext;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;

/**
 * Shares memory among the snapshot queries that run at once. It is handed out in portions, each a fixed fraction of
 * what one statement may use. A query may have to wait for a portion but is never refused one, so its outcome does not
 * depend on what else runs on this replica. Thread-safe.
 *
 * <p>Each query gets its first portion without asking. The query that holds the most never waits, which prevents
 * deadlock. The others share a pool, and each must leave as much of it free as it holds, so that a large query that is
 * waiting does not block smaller ones.
 */
final class QueryMemoryPool {
    private static final int PORTIONS_PER_STATEMENT = 32;
    private static final int POOL_PORTIONS = PORTIONS_PER_STATEMENT;
    private static final long STOP_CHECK_MILLIS = 20;

    /** The portions that each query has taken beyond its first. */
    private final Map<StatementContext, Integer> taken = new HashMap<>();

    /** Makes the query with this context take its memory from this pool. */
    void supply(StatementContext context) {
        context.memory().takeInPortions(PORTIONS_PER_STATEMENT, () -> awaitPortion(context));
    }

    synchronized void takeBack(StatementContext context) {
        if (taken.remove(context) != null) {
            notifyAll();
        }
    }

    private synchronized void awaitPortion(StatementContext context) {
        taken.putIfAbsent(context, 0);
        try {
            while (!mayGrow(taken.getOrDefault(context, 0))) {
                context.spend(0);
                wait(STOP_CHECK_MILLIS);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new QueryStoppedException();
        }
        taken.merge(context, 1, Integer::sum);
    }

    private boolean mayGrow(int own) {
        int most = Collections.max(taken.values());
        int free = POOL_PORTIONS
                - (taken.values().stream().mapToInt(Integer::intValue).sum() - most);
        return own == most || free - 1 >= own + 1;
    }
}
