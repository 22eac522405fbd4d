package io.quorate.maintenance;

import io.quorate.Backup;
import io.quorate.Progress;
import io.quorate.Salvage;
import io.quorate.Service;
import io.quorate.Verification;
import io.quorate.membership.View;
import io.quorate.storage.Checkpoint;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Implements backups and the offline operations of {@link io.quorate.Maintenance}. The durability module supplies it
 * through {@link java.util.ServiceLoader}.
 */
public interface MaintenanceProvider {
    /** A backup's state, converted into the first checkpoint of a new cluster. */
    interface InitialState {
        /** Describes the new cluster's checkpoint of instance 0. */
        Checkpoint checkpoint();

        /** Writes that checkpoint's bytes, and fails if the backup has changed. */
        void writeTo(OutputStream out, String task) throws IOException;
    }

    /**
     * How far a stopped replica got.
     *
     * @param checkpointed the last position that a checkpoint reflects
     * @param reached the last instance whose results it may have given
     */
    record ReplicaExtent(long checkpointed, long reached) {}

    Backup backUp(BackupSource cluster, Path file, String service, Progress progress) throws IOException;

    Backup describe(Path backup) throws IOException;

    /**
     * Throws if the service rejects the start of the backup's snapshot, which shows that another service wrote it. A
     * service that does not execute early is not tried.
     */
    void probe(Path backup, Service service) throws IOException;

    /** Reads and checks the whole backup, and prepares it as the state of a new cluster with this first view. */
    InitialState seed(Path backup, View first, Progress progress) throws IOException;

    Verification verify(Path backup, Progress progress) throws IOException;

    Verification verify(StoppedReplica replica, Consumer<Verification.Entry> log, Progress progress) throws IOException;

    /**
     * Writes a backup of the newest state that these replicas' files support. They must be distinct members of one
     * cluster.
     */
    Salvage salvage(List<StoppedReplica> replicas, Set<Long> skipped, Service service, Path backup, Progress progress)
            throws IOException;

    ReplicaExtent extent(StoppedReplica replica) throws IOException;
}
