package io.quorate.durability.files.log;

import io.quorate.codec.ByteReader;
import io.quorate.codec.ByteWriter;
import io.quorate.codec.Encodable;
import io.quorate.codec.MalformedException;
import io.quorate.crypto.Digest;
import io.quorate.protocol.vote.QuorumCertificate;
import io.quorate.protocol.vote.Regency;
import org.jspecify.annotations.Nullable;

/**
 * A replica's votes as the log stores them. The lock refers to its batch by position instead of holding it.
 *
 * @param unsyncedBoot the machine's boot id while the log is open in unsynced mode, and otherwise null. A start
 *     that finds another id here knows that unsynced votes may have been lost.
 */
record StoredVotes(
        boolean lost,
        @Nullable Regency regency,
        @Nullable QuorumCertificate decision,
        @Nullable CertifiedBatchPosition lock,
        @Nullable Digest unsyncedBoot)
        implements Encodable {
    static final StoredVotes NONE = new StoredVotes(false, null, null, null, null);

    long decided() {
        return decision == null ? 0 : decision.instance();
    }

    StoredVotes withLost(boolean now) {
        return new StoredVotes(now, regency, decision, lock, unsyncedBoot);
    }

    StoredVotes withRegency(Regency entered) {
        return new StoredVotes(lost, entered, decision, lock, unsyncedBoot);
    }

    StoredVotes withDecision(QuorumCertificate certificate) {
        return new StoredVotes(lost, regency, certificate, null, unsyncedBoot);
    }

    StoredVotes withLock(@Nullable CertifiedBatchPosition locked) {
        return new StoredVotes(lost, regency, decision, locked, unsyncedBoot);
    }

    StoredVotes withUnsyncedBoot(@Nullable Digest boot) {
        return new StoredVotes(lost, regency, decision, lock, boot);
    }

    static StoredVotes decode(ByteReader reader) throws MalformedException {
        return new StoredVotes(
                reader.getBoolean(),
                reader.getOptional(Regency::decode),
                reader.getOptional(QuorumCertificate::decode),
                reader.getOptional(CertifiedBatchPosition::decode),
                reader.getOptional(Digest::decode));
    }

    @Override
    public void encode(ByteWriter writer) {
        writer.putBoolean(lost)
                .putOptional(regency)
                .putOptional(decision)
                .putOptional(lock)
                .putOptional(unsyncedBoot);
    }
}
