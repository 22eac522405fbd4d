package io.quorate.durability.backup;

import io.quorate.Progress;
import io.quorate.codec.ByteReader;
import io.quorate.codec.MalformedException;
import io.quorate.crypto.Digest;
import io.quorate.crypto.Ed25519Scheme;
import io.quorate.durability.disk.RealDisk;
import io.quorate.durability.files.StorageInspection;
import io.quorate.execution.state.LibraryState;
import io.quorate.maintenance.StoppedReplica;
import io.quorate.membership.View;
import io.quorate.protocol.batch.Batch;
import io.quorate.protocol.vote.LockedBatch;
import io.quorate.protocol.vote.QuorumCertificate;
import io.quorate.protocol.vote.ViewChain;
import io.quorate.protocol.vote.VoteSignatures;
import io.quorate.protocol.vote.VoteSubject;
import io.quorate.storage.Checkpoint;
import java.io.IOException;
import java.io.InputStream;

/**
 * A stopped replica's opened files, with the checks of their certificates and digests. Checksums alone are not enough,
 * because a faulty replica could have written anything with valid checksums.
 */
final class ReplicaFiles implements AutoCloseable {
    final StoppedReplica replica;
    final StorageInspection files;
    final VoteSignatures signatures;

    ReplicaFiles(StoppedReplica replica, Progress progress) throws IOException {
        progress.report("Reading the log of replica " + replica.id(), 0, 0);
        this.replica = replica;
        signatures = new VoteSignatures(replica.genesis().id(), new Ed25519Scheme());
        files = StorageInspection.open(new RealDisk(), replica.location());
    }

    /** Verifies a checkpoint's view proofs and certificate, and returns the library's part of its state. */
    LibraryState prove(Checkpoint checkpoint) throws IOException, MalformedException {
        ViewChain views = ViewChain.of(replica.genesis().view()).follow(checkpoint.views(), signatures);
        ByteReader.require(views.proofs().size() == checkpoint.views().size(), "the proof of one of its views fails");
        QuorumCertificate decision = checkpoint.decision();
        Digest initial = replica.genesis().initialState();
        if (decision != null) {
            View view = views.through(decision.instance() - 1).current();
            ByteReader.require(signatures.isValid(view, VoteSubject.Kind.ACCEPT, decision), "its certificate fails");
        } else if (initial != null) {
            ByteReader.require(initial.equals(checkpoint.digest()), "it is not the state that the cluster began with");
        }
        try (InputStream in = files.read(checkpoint, 0)) {
            LibraryState libraryState = LibraryState.read(in);
            libraryState.ledger().attachProofs(views, decision);
            return libraryState;
        }
    }

    /**
     * Whether the batch's bundles match the digests in its header. Reading a batch from the log does not check that.
     */
    static boolean isWhole(Batch batch) {
        try {
            return ByteReader.whole(batch.toBytes(), Batch::decode).digest().equals(batch.digest());
        } catch (MalformedException e) {
            return false;
        }
    }

    /** Whether the lock is valid: a quorum of this view signed WRITEs for exactly its batch. */
    boolean holds(LockedBatch lock, View view) {
        return lock.certificate().instance() == lock.instance()
                && lock.certificate().digest().equals(lock.batch().digest())
                && signatures.isValid(view, VoteSubject.Kind.WRITE, lock.certificate())
                && isWhole(lock.batch());
    }

    @Override
    public void close() {
        files.close();
    }
}
