package io.quorate.ordering.consensus;

import io.quorate.protocol.batch.Batch;
import org.jspecify.annotations.Nullable;

/**
 * Decides what a batch may contain. Consensus agrees on batches without looking inside them, so everything that depends
 * on requests, sessions or time is behind this interface.
 */
public interface BatchPolicy {
    /**
     * Builds the batch that this replica, as the leader, proposes for the open instance.
     *
     * @param evenIfEmpty whether an instance is needed although no request may be waiting
     * @return null if there is nothing to propose yet
     */
    @Nullable
    Batch build(boolean evenIfEmpty);

    /** Returns why this replica must not vote for a batch that the leader has proposed, or null if it may. */
    @Nullable
    String objection(Batch batch, int leader);
}
