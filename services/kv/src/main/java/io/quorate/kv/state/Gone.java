package io.quorate.kv.state;

import io.quorate.kv.wire.KvEncoding;
import io.quorate.kv.wire.Request;

/**
 * Ends a request that needs history which has been dropped. The request has changed nothing, and its reply starts with
 * {@link Request#GONE}. This is an expected outcome, so the exception has no stack trace.
 */
final class Gone extends RuntimeException {
    private final long oldestRevision;

    Gone(long oldestRevision) {
        super(null, null, false, false);
        this.oldestRevision = oldestRevision;
    }

    byte[] reply() {
        return KvEncoding.newWriter()
                .putByte(Request.GONE)
                .putLong(oldestRevision)
                .toBytes();
    }
}
