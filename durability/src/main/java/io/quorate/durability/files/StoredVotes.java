package io.quorate.durability.files;

import io.quorate.chain.Certificate;
import io.quorate.codec.Encodable;
import io.quorate.codec.MalformedException;
import io.quorate.codec.Sink;
import io.quorate.codec.Source;
import io.quorate.crypto.Digest;
import io.quorate.storage.Regency;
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
        @Nullable Certificate decision,
        @Nullable Certified lock,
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

    StoredVotes withDecision(Certificate certificate) {
        return new StoredVotes(lost, regency, certificate, null, unsyncedBoot);
    }

    StoredVotes withLock(@Nullable Certified locked) {
        return new StoredVotes(lost, regency, decision, locked, unsyncedBoot);
    }

    StoredVotes withUnsyncedBoot(@Nullable Digest boot) {
        return new StoredVotes(lost, regency, decision, lock, boot);
    }

    static StoredVotes decode(Source source) throws MalformedException {
        return new StoredVotes(
                source.getBoolean(),
                source.getOptional(Regency::decode),
                source.getOptional(Certificate::decode),
                source.getOptional(Certified::decode),
                source.getOptional(Digest::decode));
    }

    @Override
    public void encode(Sink sink) {
        sink.putBoolean(lost)
                .putOptional(regency)
                .putOptional(decision)
                .putOptional(lock)
                .putOptional(unsyncedBoot);
    }
}
