package io.quorate.durability.backup;

import io.quorate.Backup;
import io.quorate.ConfigurationException;
import io.quorate.Progress;
import io.quorate.Salvage;
import io.quorate.Service;
import io.quorate.UnavailableException;
import io.quorate.Verification;
import io.quorate.codec.ByteReader;
import io.quorate.codec.MalformedException;
import io.quorate.execution.state.HashingOutput;
import io.quorate.execution.state.LibraryState;
import io.quorate.execution.state.ReplicatedStateMachine;
import io.quorate.maintenance.BackupSource;
import io.quorate.maintenance.MaintenanceProvider;
import io.quorate.maintenance.MaintenanceProvider.InitialState;
import io.quorate.maintenance.MaintenanceProvider.ReplicaExtent;
import io.quorate.maintenance.StoppedReplica;
import io.quorate.maintenance.VerificationFindings;
import io.quorate.membership.View;
import io.quorate.protocol.vote.VotingState;
import io.quorate.storage.Checkpoint;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** Implements taking, verifying and restoring backups, and verifying and salvaging stopped replicas, on real files. */
public final class FileMaintenance implements MaintenanceProvider {
    /**
     * How often a backup is ordered. Replicas that restart, or serve several backups at once, may drop the state before
     * it is fetched.
     */
    private static final int ATTEMPTS = 5;

    /** For {@link java.util.ServiceLoader}. */
    public FileMaintenance() {}

    @Override
    public Backup backUp(BackupSource cluster, Path file, String service, Progress progress) throws IOException {
        try (BackupDraft draft = new BackupDraft(file, cluster.clusterId(), service)) {
            for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
                VouchedBackupState state = VouchedBackupState.order(cluster, progress);
                if (state != null && new BackupDownload(cluster, state, draft, progress).run()) {
                    return draft.publish(state.digest());
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new UnavailableException("The backup was interrupted.", false);
        }
        throw new UnavailableException(
                "The replicas dropped the state " + ATTEMPTS
                        + " times before it could be fetched. They are restarting, lack the disk space, or serve many other backups.",
                false);
    }

    @Override
    public Backup describe(Path backup) throws IOException {
        try (BackupFile file = BackupFile.open(backup)) {
            return file.header();
        } catch (MalformedException e) {
            throw new ConfigurationException(damaged(backup, e), e);
        }
    }

    @Override
    public void probe(Path backup, Service service) throws IOException {
        if (!service.executesEarly()) {
            return;
        }
        try (BackupFile file = BackupFile.open(backup)) {
            InputStream state = file.state("", Progress.NONE);
            LibraryState.read(state);
            Optional<Throwable> objection = SnapshotServiceCheck.objection(service, state);
            if (objection.isPresent()) {
                throw new ConfigurationException(
                        "The backup is of another service than "
                                + service.getClass().getName() + ", which rejects it: "
                                + objection.get().getMessage(),
                        objection.get());
            }
        } catch (MalformedException e) {
            throw new ConfigurationException(damaged(backup, e), e);
        }
    }

    @Override
    public InitialState seed(Path backup, View first, Progress progress) throws IOException {
        HashingOutput hashing = new HashingOutput(OutputStream.nullOutputStream());
        try (BackupFile file = BackupFile.open(backup)) {
            file.check(state -> LibraryState.copyForNewCluster(state, first, hashing), progress);
        } catch (MalformedException e) {
            throw new ConfigurationException(damaged(backup, e), e);
        }
        return new StateFromBackup(
                backup, first, new Checkpoint(hashing.finish(), hashing.bytes(), null, List.of()), progress);
    }

    @Override
    public Verification verify(Path backup, Progress progress) throws IOException {
        try (BackupFile file = BackupFile.open(backup)) {
            file.check(LibraryState::read, progress);
            BackupHeader header = file.header();
            return new VerificationFindings(
                    List.of(),
                    List.of(
                            "This is a backup of cluster " + header.clusterId() + " at instance " + header.instance()
                                    + ", position " + header.position() + " (" + header.time() + ").",
                            "Its state has " + header.bytes() + " bytes and the digest " + header.digest() + "."));
        } catch (MalformedException e) {
            return new VerificationFindings(List.of(damaged(backup, e)), List.of());
        }
    }

    @Override
    public Verification verify(StoppedReplica replica, Consumer<Verification.Entry> log, Progress progress)
            throws IOException {
        try (ReplicaFiles evidence = new ReplicaFiles(replica, progress)) {
            return new StoppedReplicaVerifier(evidence, progress).run(log);
        }
    }

    @Override
    public Salvage salvage(
            List<StoppedReplica> replicas, Set<Long> skipped, Service service, Path backup, Progress progress)
            throws IOException {
        StoppedReplica any = replicas.get(0);
        List<ReplicaFiles> opened = new ArrayList<>();
        try (BackupDraft draft = new BackupDraft(backup, any.genesis().id(), any.service())) {
            for (StoppedReplica replica : replicas) {
                opened.add(new ReplicaFiles(replica, progress));
            }
            ReplicatedStateMachine machine = new ReplicatedStateMachine(service, any.genesis(), skipped, () -> false);
            return new Salvager(opened, machine, draft, progress).run();
        } finally {
            opened.forEach(ReplicaFiles::close);
        }
    }

    @Override
    public ReplicaExtent extent(StoppedReplica replica) throws IOException {
        try (ReplicaFiles evidence = new ReplicaFiles(replica, Progress.NONE)) {
            long position = 0;
            for (Checkpoint checkpoint : evidence.files.checkpoints()) {
                try {
                    position = Math.max(position, evidence.prove(checkpoint).position());
                } catch (IOException | MalformedException e) {
                    // A replica would not start from this checkpoint either.
                }
            }
            VotingState votes = evidence.files.votes();
            return new ReplicaExtent(position, votes.reached());
        }
    }

    private static String damaged(Path backup, MalformedException cause) {
        return "The backup " + backup + " is damaged: " + cause.getMessage() + ".";
    }

    private record StateFromBackup(Path backup, View first, Checkpoint checkpoint, Progress progress)
            implements InitialState {
        @Override
        public void writeTo(OutputStream out, String task) throws IOException {
            HashingOutput hashing = new HashingOutput(out);
            try (BackupFile file = BackupFile.open(backup)) {
                LibraryState.copyForNewCluster(file.state(task, progress), first, hashing);
                ByteReader.require(hashing.finish().equals(checkpoint.digest()), "it has changed since it was checked");
            } catch (MalformedException e) {
                throw new IOException(damaged(backup, e), e);
            }
        }
    }
}
