package io.quorate.execution.service;

import io.quorate.crypto.Digest;
import io.quorate.ledger.AgreedClock;
import io.quorate.ledger.Ledger;
import io.quorate.protocol.batch.Batch;
import io.quorate.protocol.limits.HeapShares;
import io.quorate.protocol.limits.RequestSizeLimit;
import org.jspecify.annotations.Nullable;

/**
 * The agreed facts that all steps of one batch share: its instance, digest and time, the service's version and the
 * heap.
 *
 * @param heap the agreed heap; null for batches that release 1.0.0 ordered
 */
public record BatchContext(
        long instance,
        Digest batch,
        AgreedClock clock,
        int serviceVersion,
        @Nullable HeapShares heap) {
    /** The context of the last batch that the ledger applied, in which unordered queries run. */
    public static BatchContext of(Ledger ledger) {
        return new BatchContext(
                ledger.instance(), ledger.head(), ledger.clock(), ledger.view().serviceVersion(), ledger.agreedHeap());
    }

    /** The context of a batch that the ledger is about to apply. */
    public static BatchContext of(Ledger ledger, Batch next) {
        return new BatchContext(
                next.instance(),
                next.digest(),
                ledger.clockAfter(next),
                ledger.view().serviceVersion(),
                ledger.agreedHeapAfter(next.bundles()));
    }

    public long agreedMillis() {
        return clock.agreedMillis();
    }

    /** The limit on a result for a caller that takes this many bytes. */
    public RequestSizeLimit sizeLimit(int maxReplyBytes) {
        return new RequestSizeLimit(maxReplyBytes, heap);
    }

    long memoryBudget() {
        return heap == null ? Long.MAX_VALUE : heap.serviceBytes();
    }
}
