package io.quorate.kv.state;

import io.quorate.kv.wire.KvEncoding;
import io.quorate.kv.wire.Request;

/** A request needs history that has been dropped. It has changed nothing, and its reply is {@link Request#GONE}. */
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
