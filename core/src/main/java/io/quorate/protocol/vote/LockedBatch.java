package io.quorate.protocol.vote;

import io.quorate.protocol.batch.Batch;

/**
 * A batch with its WRITE certificate. A replica logs it before sending ACCEPT, and reports it to each new leader until
 * the instance is decided, so that a batch which may have been decided somewhere is never replaced.
 */
public record LockedBatch(Batch batch, QuorumCertificate certificate) {
    public long instance() {
        return batch.instance();
    }
}
