package io.quorate.kv;

import io.quorate.ServiceException;
import io.quorate.kv.wire.Cursor;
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
        bytes /= 4;
    }

    Cursor fetch(Calls calls, IntFunction<Request> requestOfSize) {
        while (true) {
            try {
                return calls.call(requestOfSize.apply(bytes));
            } catch (ServiceException e) {
                shrinkAfter(e);
            }
        }
    }
}
