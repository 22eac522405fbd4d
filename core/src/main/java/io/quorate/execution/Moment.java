package io.quorate.execution;

import io.quorate.chain.Batch;
import io.quorate.chain.HeapShares;
import io.quorate.chain.SizeLimit;
import io.quorate.crypto.Digest;
import io.quorate.ledger.AgreedClock;
import io.quorate.ledger.Ledger;
import org.jspecify.annotations.Nullable;

/**
 * The agreed facts that all steps of one batch share: its instance, digest and time, the service's version and the
 * heap.
 *
 * @param heap the agreed heap; null for batches that release 1.0.0 ordered
 */
public record Moment(
        long instance,
        Digest batch,
        AgreedClock clock,
        int serviceVersion,
        @Nullable HeapShares heap) {
    /** The context of the last batch that the ledger applied, in which unordered queries run. */
    static Moment of(Ledger ledger) {
        return new Moment(
                ledger.instance(), ledger.head(), ledger.clock(), ledger.view().serviceVersion(), ledger.agreedHeap());
    }

    /** The context of a batch that the ledger is about to apply. */
    static Moment of(Ledger ledger, Batch next) {
        return new Moment(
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
    public SizeLimit sizeLimit(int maxReplyBytes) {
        return new SizeLimit(maxReplyBytes, heap);
    }

    long memoryBudget() {
        return heap == null ? Long.MAX_VALUE : heap.serviceBytes();
    }
}
