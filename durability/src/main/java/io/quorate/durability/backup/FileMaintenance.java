package io.quorate.durability.backup;

import io.quorate.Backup;
import io.quorate.ConfigurationException;
import io.quorate.Progress;
import io.quorate.Salvage;
import io.quorate.Service;
import io.quorate.UnavailableException;
import io.quorate.Verification;
import io.quorate.codec.MalformedException;
import io.quorate.codec.Source;
import io.quorate.execution.HashingOutput;
import io.quorate.execution.Machine;
import io.quorate.execution.Preamble;
import io.quorate.maintenance.Findings;
import io.quorate.maintenance.Holders;
import io.quorate.maintenance.MaintenanceProvider;
import io.quorate.maintenance.MaintenanceProvider.Extent;
import io.quorate.maintenance.MaintenanceProvider.Seed;
import io.quorate.maintenance.StoppedReplica;
import io.quorate.membership.View;
import io.quorate.storage.Checkpoint;
import io.quorate.storage.Votes;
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
    public Backup backUp(Holders holders, Path file, String service, Progress progress) throws IOException {
        try (BackupDraft draft = new BackupDraft(file, holders.clusterId(), service)) {
            for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
                VouchedState state = VouchedState.order(holders, progress);
                if (state != null && new Fetch(holders, state, draft, progress).run()) {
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
            Preamble.read(state);
            Optional<Throwable> objection = Probe.objection(service, state);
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
    public Seed seed(Path backup, View first, Progress progress) throws IOException {
        HashingOutput hashing = new HashingOutput(OutputStream.nullOutputStream());
        try (BackupFile file = BackupFile.open(backup)) {
            file.check(state -> Preamble.transplant(state, first, hashing), progress);
        } catch (MalformedException e) {
            throw new ConfigurationException(damaged(backup, e), e);
        }
        return new Transplant(
                backup, first, new Checkpoint(hashing.finish(), hashing.bytes(), null, List.of()), progress);
    }

    @Override
    public Verification verify(Path backup, Progress progress) throws IOException {
        try (BackupFile file = BackupFile.open(backup)) {
            file.check(Preamble::read, progress);
            BackupHeader header = file.header();
            return new Findings(
                    List.of(),
                    List.of(
                            "This is a backup of cluster " + header.clusterId() + " at instance " + header.instance()
                                    + ", position " + header.position() + " (" + header.time() + ").",
                            "Its state has " + header.bytes() + " bytes and the digest " + header.digest() + "."));
        } catch (MalformedException e) {
            return new Findings(List.of(damaged(backup, e)), List.of());
        }
    }

    @Override
    public Verification verify(StoppedReplica replica, Consumer<Verification.Entry> log, Progress progress)
            throws IOException {
        try (Evidence evidence = new Evidence(replica, progress)) {
            return new ReplicaCheck(evidence, progress).run(log);
        }
    }

    @Override
    public Salvage salvage(
            List<StoppedReplica> replicas, Set<Long> skipped, Service service, Path backup, Progress progress)
            throws IOException {
        StoppedReplica any = replicas.get(0);
        List<Evidence> opened = new ArrayList<>();
        try (BackupDraft draft = new BackupDraft(backup, any.genesis().id(), any.service())) {
            for (StoppedReplica replica : replicas) {
                opened.add(new Evidence(replica, progress));
            }
            Machine machine = new Machine(service, any.genesis(), skipped, () -> false);
            return new Salvager(opened, machine, draft, progress).run();
        } finally {
            opened.forEach(Evidence::close);
        }
    }

    @Override
    public Extent extent(StoppedReplica replica) throws IOException {
        try (Evidence evidence = new Evidence(replica, Progress.NONE)) {
            long position = 0;
            for (Checkpoint checkpoint : evidence.files.checkpoints()) {
                try {
                    position = Math.max(position, evidence.prove(checkpoint).position());
                } catch (IOException | MalformedException e) {
                    // A replica would not start from this checkpoint either.
                }
            }
            Votes votes = evidence.files.votes();
            return new Extent(position, votes.reached());
        }
    }

    private static String damaged(Path backup, MalformedException cause) {
        return "The backup " + backup + " is damaged: " + cause.getMessage() + ".";
    }

    private record Transplant(Path backup, View first, Checkpoint checkpoint, Progress progress) implements Seed {
        @Override
        public void writeTo(OutputStream out, String task) throws IOException {
            HashingOutput hashing = new HashingOutput(out);
            try (BackupFile file = BackupFile.open(backup)) {
                Preamble.transplant(file.state(task, progress), first, hashing);
                Source.require(hashing.finish().equals(checkpoint.digest()), "it has changed since it was checked");
            } catch (MalformedException e) {
                throw new IOException(damaged(backup, e), e);
            }
        }
    }
}
