package io.quorate.kv.state;

import io.quorate.kv.wire.KvEncoding;
import io.quorate.kv.wire.KvRequest;

/**
 * Ends a request that needs history which has been dropped. The request has changed nothing, and its reply starts with
 * {@link KvRequest#GONE}. This is an expected outcome, so the exception has no stack trace.
 */
final class RevisionGoneException extends RuntimeException {
    private final long oldestRevision;

    RevisionGoneException(long oldestRevision) {
        super(null, null, false, false);
        this.oldestRevision = oldestRevision;
    }

    byte[] reply() {
        return KvEncoding.newWriter()
                .putByte(KvRequest.GONE)
                .putLong(oldestRevision)
                .toBytes();
    }
}
