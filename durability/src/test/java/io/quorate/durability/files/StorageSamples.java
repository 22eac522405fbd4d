package io.quorate.durability.files;

import io.quorate.codec.Encodable;
import io.quorate.crypto.Digest;
import io.quorate.protocol.batch.Batch;
import io.quorate.protocol.batch.BatchHeader;
import io.quorate.protocol.batch.Bundle;
import io.quorate.protocol.batch.ClientRequest;
import io.quorate.protocol.batch.RequestBundle;
import io.quorate.protocol.batch.RequestKind;
import io.quorate.protocol.batch.SessionId;
import io.quorate.protocol.vote.Decision;
import io.quorate.protocol.vote.LockedBatch;
import io.quorate.protocol.vote.LogRecord;
import io.quorate.protocol.vote.QuorumCertificate;
import io.quorate.protocol.vote.Regency;
import io.quorate.protocol.vote.Vote;
import io.quorate.protocol.vote.VoteSubject;
import io.quorate.protocol.vote.VotingState;
import io.quorate.storage.Checkpoint;
import io.quorate.storage.CheckpointStore;
import io.quorate.storage.StorageProvider.StorageLocation;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;

/** Records and checkpoints with nothing signed, which is all the same to storage. */
final class StorageSamples {
    static final Digest CLUSTER = new Digest(1, 2, 3, 4);

    private StorageSamples() {}

    static StorageLocation place(Path root) {
        return new StorageLocation(CLUSTER, 5, root.resolve("log"), root.resolve("checkpoints"));
    }

    static byte[] bytes(long seed, int count) {
        byte[] bytes = new byte[count];
        new SplittableRandom(seed).nextBytes(bytes);
        return bytes;
    }

    static Batch batch(long instance, byte[] payload) {
        List<ClientRequest> requests = List.of(new ClientRequest(RequestKind.COMMAND, payload));
        Bundle bundle = RequestBundle.of(CLUSTER, null, new SessionId(1, 1), 0, 0, false, requests);
        BatchHeader header = new BatchHeader(CLUSTER, instance, Digest.ZERO, 0, 0, List.of(bundle.digest()), null);
        return new Batch(header, List.of(bundle));
    }

    static QuorumCertificate certificate(VoteSubject.Kind kind, long regency, long instance, Digest digest) {
        return new QuorumCertificate(
                new VoteSubject(kind, 0, regency, instance, digest), List.of(new Vote(1, new byte[] {7})));
    }

    static LogRecord.Locked locked(Batch batch, long regency) {
        return new LogRecord.Locked(
                new LockedBatch(batch, certificate(VoteSubject.Kind.WRITE, regency, batch.instance(), batch.digest())));
    }

    static LogRecord.Decided decided(Batch batch) {
        return new LogRecord.Decided(
                new Decision(batch, certificate(VoteSubject.Kind.ACCEPT, 0, batch.instance(), batch.digest())));
    }

    static LogRecord.Entered entered(long regency) {
        return new LogRecord.Entered(new Regency(0, certificate(VoteSubject.Kind.STOP, regency, 0, Digest.ZERO)));
    }

    static Checkpoint checkpoint(long instance, byte[] state) {
        QuorumCertificate decision =
                instance == 0 ? null : certificate(VoteSubject.Kind.ACCEPT, 0, instance, Digest.ZERO);
        return new Checkpoint(Digest.of(state), state.length, decision, List.of());
    }

    static Checkpoint publish(CheckpointStore checkpoints, long instance, byte[] state) throws IOException {
        try (CheckpointStore.Draft draft = checkpoints.create()) {
            draft.out().write(state);
            draft.publish(checkpoint(instance, state));
        }
        return checkpoint(instance, state);
    }

    /** Equal for equal votes, which hold arrays and so cannot be compared themselves. */
    static String describe(VotingState votes) {
        LockedBatch lock = votes.lock();
        return "lost " + votes.lost() + ", regency " + hash(votes.regency()) + ", decision " + votes.decided() + " "
                + hash(votes.decision()) + ", lock "
                + (lock == null ? "none" : hash(lock.batch()) + " " + hash(lock.certificate()));
    }

    static String hash(Encodable value) {
        return value == null ? "none" : Digest.of(value).toString();
    }
}
