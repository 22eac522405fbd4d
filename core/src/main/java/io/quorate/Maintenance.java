package io.quorate;

import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;

/**
 * Work on backups and on the files of stopped replicas. It needs {@code quorate-durability}.
 *
 * <p>Every method throws {@link ConfigurationException} if a path is not what it should be, has an unknown format or
 * is in use by a replica, and {@link java.io.UncheckedIOException} if a disk fails.
 *
 * @see Client#backup
 * @see Cluster.Builder#restore
 */
public interface Maintenance {
    /** Returns an instance. It has no state, and may be shared. */
    static Maintenance create() {
        return BuilderLoader.fresh(Maintenance.class);
    }

    /** Reads a backup's header, and checks that and the file's length. */
    Backup describe(Path backup);

    /**
     * Checks that a backup belongs to this service, by letting the service restore the first MiB of its snapshot. It
     * throws if the service rejects that. The service must not be used afterwards. A service that does not declare
     * {@link Service#executesEarly} may have external effects, so it is not checked.
     */
    void probe(Path backup, Service service);

    /**
     * Checks a {@code replica-ID} directory or a backup for damage, and changes nothing.
     *
     * @param log is given each batch in the log, in order
     */
    Verification verify(Path path, Consumer<Verification.Entry> log, Progress progress);

    /**
     * Makes a backup from the directories of a cluster that has lost its quorum, and changes nothing in them.
     *
     * @param service restores a checkpoint and executes the log after it, perhaps several times over
     * @param backup a file that does not exist yet
     * @throws DisagreementException if the replicas' states differ, and f+1 of them support none
     */
    Salvage salvage(List<Path> replicas, Service service, Path backup, Progress progress);

    /**
     * Signs an order to skip the request at this position, and writes it into these replicas' directories, where their
     * next start finds it. Every other replica needs a copy.
     *
     * @param admin the cluster's {@code admin} directory
     * @param checked whether the directories must show that no caller can have had the request's result. Either way, a
     *     checkpoint that reflects the request makes this fail
     * @return the order's file in each directory
     */
    List<Path> skip(Path admin, long position, List<Path> replicas, boolean checked);
}
