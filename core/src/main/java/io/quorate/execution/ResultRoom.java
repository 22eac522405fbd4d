package io.quorate.execution;

import io.quorate.chain.HeapShares;
import io.quorate.chain.Limits;
import io.quorate.message.Result;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How many bytes of results one batch may produce. They are all kept until they have been sent, so once the room is
 * used up, further requests are not run.
 *
 * <p>Commands and queries each have a room of their own. An administrator may have a query skipped that was answered
 * before, and its result must therefore never decide whether a command runs.
 */
final class ResultRoom {
    private static final long MOST_IDENTITY_BYTES = 64L * Limits.MIB;

    /** A client sends a query that was not run again by itself, so queries can do with less. */
    private static final int QUERY_DIVISOR = 4;

    private final long identityBytes;
    private final Map<String, Long> leftByIdentity = new HashMap<>();
    private long leftInAll;
    private String identity = "";
    private long left;

    /** Release 1.0.0 ran every request, so there is no limit until a heap is agreed. */
    private ResultRoom(@Nullable HeapShares heap, int divisor) {
        identityBytes = heap == null ? Long.MAX_VALUE : Math.min(MOST_IDENTITY_BYTES, heap.resultBytes()) / divisor;
        // It takes two identities to use up the room for all.
        leftInAll = heap == null ? Long.MAX_VALUE : 2 * heap.resultBytes() / divisor;
    }

    static ResultRoom forCommands(@Nullable HeapShares heap) {
        return new ResultRoom(heap, 1);
    }

    static ResultRoom forQueries(@Nullable HeapShares heap) {
        return new ResultRoom(heap, QUERY_DIVISOR);
    }

    /** The requests that follow are this identity's. */
    void turnTo(String next) {
        leftByIdentity.put(identity, left);
        identity = next;
        left = leftByIdentity.getOrDefault(next, identityBytes);
    }

    boolean isLeft() {
        return left > 0 && leftInAll > 0;
    }

    /** Counts a result and gives it back. */
    Result take(Result result) {
        long bytes = (long) Result.HEADER_BYTES + result.bytes().length;
        left -= bytes;
        leftInAll -= bytes;
        return result;
    }
}
