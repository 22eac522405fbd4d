package io.quorate.protocol.limits;

import org.jspecify.annotations.Nullable;

/**
 * The limit on the size of one request or result. It is {@code request.max-bytes}, or less if the agreed heap is too
 * small for that.
 *
 * @param heap the agreed heap. It is null until one is agreed, and so for everything that release 1.0.0 ordered.
 */
public record RequestSizeLimit(int settingBytes, @Nullable HeapShares heap) {
    public int bytes() {
        return heap == null ? settingBytes : (int) Math.min(settingBytes, heap.largestItemBytes());
    }

    /**
     * Describes the limit and its cause, for the message of a refusal. Results are replicated state, so changing these
     * words changes the format.
     */
    public String describe() {
        return heap == null || bytes() == settingBytes
                ? "request.max-bytes allows " + settingBytes
                : "the replicas' heap of " + heap.heapBytes() / ProtocolLimits.MIB + " MiB allows " + bytes();
    }
}
