package io.quorate.kv;

import io.quorate.ServiceException;
import io.quorate.kv.wire.Limits;
import io.quorate.kv.wire.Request;
import java.util.function.IntFunction;

/** A cluster may allow smaller replies than a full page, and only a failure says so. */
final class PageSize {
    private int bytes = Limits.PAGE_BYTES;

    int bytes() {
        return bytes;
    }

    /** Makes the pages smaller, or throws the failure if it cannot have been their size. */
    void shrinkAfter(ServiceException failure) {
        if (bytes == 1) {
            throw failure;
        }
        bytes = Math.max(1, bytes / 4);
    }

    /** For a reader that lives long, since a result can also fail for the moment, when many large ones are on their way. */
    void grow() {
        bytes = Math.min(Limits.PAGE_BYTES, 2 * bytes);
    }

    byte[] fetch(Calls calls, IntFunction<Request> requestOfSize) {
        while (true) {
            try {
                return calls.send(requestOfSize.apply(bytes), 0);
            } catch (ServiceException e) {
                shrinkAfter(e);
            }
        }
    }
}
