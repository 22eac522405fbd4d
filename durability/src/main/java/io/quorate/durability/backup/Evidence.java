package io.quorate.durability.backup;

import io.quorate.Progress;
import io.quorate.chain.Batch;
import io.quorate.chain.Certificate;
import io.quorate.chain.Lock;
import io.quorate.chain.Notary;
import io.quorate.chain.Subject;
import io.quorate.chain.ViewChain;
import io.quorate.codec.MalformedException;
import io.quorate.codec.Source;
import io.quorate.crypto.Digest;
import io.quorate.crypto.Ed25519Scheme;
import io.quorate.durability.disk.RealDisk;
import io.quorate.durability.files.Inspection;
import io.quorate.execution.Preamble;
import io.quorate.maintenance.StoppedReplica;
import io.quorate.membership.View;
import io.quorate.storage.Checkpoint;
import java.io.IOException;
import java.io.InputStream;

/**
 * A stopped replica's opened files, with the checks of their certificates and digests. Checksums alone are not enough,
 * because a faulty replica could have written anything with valid checksums.
 */
final class Evidence implements AutoCloseable {
    final StoppedReplica replica;
    final Inspection files;
    final Notary notary;

    Evidence(StoppedReplica replica, Progress progress) throws IOException {
        progress.report("Reading the log of replica " + replica.id(), 0, 0);
        this.replica = replica;
        notary = new Notary(replica.genesis().id(), new Ed25519Scheme());
        files = Inspection.open(new RealDisk(), replica.place());
    }

    /** Verifies a checkpoint's view proofs and certificate, and returns the library's part of its state. */
    Preamble prove(Checkpoint checkpoint) throws IOException, MalformedException {
        ViewChain views = ViewChain.of(replica.genesis().view()).follow(checkpoint.views(), notary);
        Source.require(views.proofs().size() == checkpoint.views().size(), "the proof of one of its views fails");
        Certificate decision = checkpoint.decision();
        Digest initial = replica.genesis().initialState();
        if (decision != null) {
            View view = views.through(decision.instance() - 1).current();
            Source.require(notary.isValid(view, Subject.Kind.ACCEPT, decision), "its certificate fails");
        } else if (initial != null) {
            Source.require(initial.equals(checkpoint.digest()), "it is not the state that the cluster began with");
        }
        try (InputStream in = files.read(checkpoint, 0)) {
            Preamble preamble = Preamble.read(in);
            preamble.ledger().anchor(views, decision);
            return preamble;
        }
    }

    /**
     * Whether the batch's bundles match the digests in its header. Reading a batch from the log does not check that.
     */
    static boolean isWhole(Batch batch) {
        try {
            return Source.whole(batch.toBytes(), Batch::decode).digest().equals(batch.digest());
        } catch (MalformedException e) {
            return false;
        }
    }

    /** Whether the lock is valid: a quorum of this view signed WRITEs for exactly its batch. */
    boolean holds(Lock lock, View view) {
        return lock.certificate().instance() == lock.instance()
                && lock.certificate().digest().equals(lock.batch().digest())
                && notary.isValid(view, Subject.Kind.WRITE, lock.certificate())
                && isWhole(lock.batch());
    }

    @Override
    public void close() {
        files.close();
    }
}
