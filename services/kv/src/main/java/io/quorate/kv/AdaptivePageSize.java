package io.quorate.kv;

import io.quorate.ServiceException;
import io.quorate.kv.wire.KvLimits;
import io.quorate.kv.wire.KvRequest;
import java.util.function.IntFunction;

/**
 * Chooses how many bytes to ask for in each page of a scan, history or watch. The cluster's {@code request.max-bytes}
 * may be smaller than a full page, and the client learns that only when a request fails. So it starts with full pages
 * and shrinks them after each failure.
 */
final class AdaptivePageSize {
    private int bytes = KvLimits.PAGE_BYTES;

    int bytes() {
        return bytes;
    }

    /** Quarters the page size. If it is already one byte, the size was not the cause, and the failure is thrown. */
    void shrinkAfter(ServiceException failure) {
        if (bytes == 1) {
            throw failure;
        }
        bytes = Math.max(1, bytes / 4);
    }

    /**
     * Doubles the page size, up to a full page. A watch calls this after each success, because a reply can also fail
     * just because many large ones were in flight at that moment.
     */
    void grow() {
        bytes = Math.min(KvLimits.PAGE_BYTES, 2 * bytes);
    }

    /** Sends the request with ever smaller page sizes until it succeeds, and returns the undecoded reply. */
    byte[] fetch(KvRequestSender sender, IntFunction<KvRequest> requestOfSize) {
        while (true) {
            try {
                return sender.send(requestOfSize.apply(bytes), 0);
            } catch (ServiceException e) {
                shrinkAfter(e);
            }
        }
    }
}
