package io.quorate.testkit.disk;

import io.quorate.chain.Batch;
import io.quorate.chain.BatchHeader;
import io.quorate.chain.Bundle;
import io.quorate.chain.Certificate;
import io.quorate.chain.Decision;
import io.quorate.chain.Lock;
import io.quorate.chain.Operation;
import io.quorate.chain.Request;
import io.quorate.chain.Requests;
import io.quorate.chain.SessionId;
import io.quorate.chain.Subject;
import io.quorate.chain.Vote;
import io.quorate.codec.Encodable;
import io.quorate.crypto.Digest;
import io.quorate.storage.Checkpoint;
import io.quorate.storage.Checkpoints;
import io.quorate.storage.LogRecord;
import io.quorate.storage.Regency;
import io.quorate.storage.StorageProvider.Place;
import io.quorate.storage.Votes;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;

/** Records and checkpoints with nothing signed, which is all the same to storage. */
final class Samples {
    static final Digest CLUSTER = new Digest(1, 2, 3, 4);

    private Samples() {}

    static Place place(Path root) {
        return new Place(CLUSTER, 5, root.resolve("log"), root.resolve("checkpoints"));
    }

    static byte[] bytes(long seed, int count) {
        byte[] bytes = new byte[count];
        new SplittableRandom(seed).nextBytes(bytes);
        return bytes;
    }

    static Batch batch(long instance, byte[] payload) {
        List<Request> requests = List.of(new Request(Operation.COMMAND, payload));
        Bundle bundle = Requests.of(CLUSTER, null, new SessionId(1, 1), 0, 0, false, requests);
        BatchHeader header = new BatchHeader(CLUSTER, instance, Digest.ZERO, 0, 0, List.of(bundle.digest()), null);
        return new Batch(header, List.of(bundle));
    }

    static Certificate certificate(Subject.Kind kind, long regency, long instance, Digest digest) {
        return new Certificate(new Subject(kind, 0, regency, instance, digest), List.of(new Vote(1, new byte[] {7})));
    }

    static LogRecord.Locked locked(Batch batch, long regency) {
        return new LogRecord.Locked(
                new Lock(batch, certificate(Subject.Kind.WRITE, regency, batch.instance(), batch.digest())));
    }

    static LogRecord.Decided decided(Batch batch) {
        return new LogRecord.Decided(
                new Decision(batch, certificate(Subject.Kind.ACCEPT, 0, batch.instance(), batch.digest())));
    }

    static LogRecord.Entered entered(long regency) {
        return new LogRecord.Entered(new Regency(0, certificate(Subject.Kind.STOP, regency, 0, Digest.ZERO)));
    }

    static Checkpoint checkpoint(long instance, byte[] state) {
        Certificate decision = instance == 0 ? null : certificate(Subject.Kind.ACCEPT, 0, instance, Digest.ZERO);
        return new Checkpoint(Digest.of(state), state.length, decision, List.of());
    }

    static Checkpoint publish(Checkpoints checkpoints, long instance, byte[] state) throws IOException {
        try (Checkpoints.Draft draft = checkpoints.create()) {
            draft.out().write(state);
            draft.publish(checkpoint(instance, state));
        }
        return checkpoint(instance, state);
    }

    /** Equal for equal votes, which hold arrays and so cannot be compared themselves. */
    static String describe(Votes votes) {
        Lock lock = votes.lock();
        return "lost " + votes.lost() + ", regency " + hash(votes.regency()) + ", decision " + votes.decided() + " "
                + hash(votes.decision()) + ", lock "
                + (lock == null ? "none" : hash(lock.batch()) + " " + hash(lock.certificate()));
    }

    static String hash(Encodable value) {
        return value == null ? "none" : Digest.of(value).toString();
    }
}
