package io.quorate.chain;

import org.jspecify.annotations.Nullable;

/**
 * The largest request or result, which is what {@code request.max-bytes} allows unless the heap allows less.
 *
 * @param heap absent until the replicas have agreed on one, and so for all that release 1.0.0 ordered
 */
public record SizeLimit(int settingBytes, @Nullable HeapShares heap) {
    public int bytes() {
        return heap == null ? settingBytes : (int) Math.min(settingBytes, heap.largestItemBytes());
    }

    /** Names the limit and its cause, for a refusal. Results are replicated, so the words are part of the format. */
    public String describe() {
        return heap == null || bytes() == settingBytes
                ? "request.max-bytes allows " + settingBytes
                : "the replicas' heap of " + heap.heapBytes() / Limits.MIB + " MiB allows " + bytes();
    }
}
