package io.quorate.execution.results;

import io.quorate.message.RequestResult;
import io.quorate.protocol.limits.HeapShares;
import io.quorate.protocol.limits.ProtocolLimits;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Limits the bytes of results that one batch may produce, for each identity and in total. All of a batch's results stay
 * in memory until they are sent, so small requests with large results could otherwise exhaust the heap. Once the budget
 * is spent, further requests are not run.
 *
 * <p>Commands and queries have separate budgets. An administrator may have a query skipped that was answered before, so
 * a query's result must never decide whether a command runs.
 */
public final class BatchResultBudget {
    private static final long MOST_IDENTITY_BYTES = 64L * ProtocolLimits.MIB;

    /** Queries get a smaller budget, because the client library sends a query that was not run again. */
    private static final int QUERY_DIVISOR = 4;

    private final long identityBytes;
    private final Map<String, Long> leftByIdentity = new HashMap<>();
    private long leftInAll;
    private String identity = "";
    private long left;

    /** Release 1.0.0 ran every request, so there is no limit until a heap is agreed. */
    private BatchResultBudget(@Nullable HeapShares heap, int divisor) {
        identityBytes = heap == null ? Long.MAX_VALUE : Math.min(MOST_IDENTITY_BYTES, heap.resultBytes()) / divisor;
        // One identity alone cannot spend the total budget.
        leftInAll = heap == null ? Long.MAX_VALUE : 2 * heap.resultBytes() / divisor;
    }

    public static BatchResultBudget forCommands(@Nullable HeapShares heap) {
        return new BatchResultBudget(heap, 1);
    }

    public static BatchResultBudget forQueries(@Nullable HeapShares heap) {
        return new BatchResultBudget(heap, QUERY_DIVISOR);
    }

    /** Charges the results that follow to this identity. */
    public void switchTo(String next) {
        leftByIdentity.put(identity, left);
        identity = next;
        left = leftByIdentity.getOrDefault(next, identityBytes);
    }

    public boolean isLeft() {
        return left > 0 && leftInAll > 0;
    }

    /** Charges a result to the budget, and returns it. */
    public RequestResult take(RequestResult result) {
        long bytes = (long) RequestResult.HEADER_BYTES + result.bytes().length;
        left -= bytes;
        leftInAll -= bytes;
        return result;
    }
}
