package io.quorate.execution.results;

import io.quorate.crypto.Digest;
import io.quorate.message.ResultContent;
import org.jspecify.annotations.Nullable;

/**
 * A run of one bundle's encoded results, starting with the request at index {@code first}. Each is sent as one reply.
 */
public final class ResultPart {
    private final int first;
    private final byte[] bytes;
    private @Nullable Digest digest;

    public ResultPart(int first, byte[] bytes) {
        this.first = first;
        this.bytes = bytes;
    }

    /** An empty part, which tells the client that the results from this index to the bundle's end were not kept. */
    static ResultPart dropped(int first) {
        return new ResultPart(first, new byte[0]);
    }

    public int first() {
        return first;
    }

    public byte[] bytes() {
        return bytes;
    }

    /**
     * The bytes if they are few, and otherwise their digest. Every replica but the client's chosen replier sends this.
     */
    public ResultContent brief() {
        if (bytes.length <= ResultContent.SMALL_BYTES) {
            return new ResultContent.Whole(bytes);
        }
        if (digest == null) {
            digest = Digest.of(bytes);
        }
        return new ResultContent.Digested(digest);
    }

    public ResultContent content(boolean whole) {
        return whole ? new ResultContent.Whole(bytes) : brief();
    }
}
