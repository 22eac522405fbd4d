package io.quorate.fleet;

import io.quorate.Administrator;
import io.quorate.ConfigurationException;
import io.quorate.QuorateException;
import io.quorate.RefusedException;
import io.quorate.Replica;
import io.quorate.ReplicaStatus;
import io.quorate.fleet.local.LocalReplica;
import io.quorate.fleet.local.ReplicaDirectories;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Carries out one step of a fleet: it adds a replica, removes one, or adds one and then removes another. The step is
 * first written to the {@link FleetJournal}, and every part of it is safe to repeat, so it can be resumed after a crash at
 * any point.
 */
final class FleetStepRunner {
    private static final long POLL_MILLIS = 100;

    private final Administrator administrator;
    private final Provisioner provisioner;
    private final FleetJournal journal;
    private final ReplicaDirectories directories;
    private final Fleet.Options options;

    FleetStepRunner(
            Administrator administrator,
            Provisioner provisioner,
            FleetJournal journal,
            ReplicaDirectories directories,
            Fleet.Options options) {
        this.administrator = administrator;
        this.provisioner = provisioner;
        this.journal = journal;
        this.directories = directories;
        this.options = options;
    }

    /** Chooses an id that this cluster's directory has never used, and asks the provisioner for an address. */
    Site place() throws IOException, InterruptedException {
        List<ReplicaStatus> present = administrator.status().replicas();
        int id = IntStream.concat(
                        present.stream().mapToInt(ReplicaStatus::id),
                        directories.all().stream().mapToInt(LocalReplica::id))
                .map(used -> used + 1)
                .reduce(journal.nextId(), Math::max);
        var unused =
                directories.describe(id, options.settings); // A wrong setting is refused before anything is rented.
        InetSocketAddress address = provisioner.place(id, present);
        return new Site(
                id,
                address.getHostString(),
                address.getPort(),
                directories.of(id).directory());
    }

    void take(Optional<Site> joining, Optional<ReplicaStatus> leaving) throws IOException, InterruptedException {
        // If f is 0 now, the removal may leave it at 0. Adding the new replica may raise f for a moment, but the step
        // as a whole loses nothing.
        journal.begin(
                joining,
                leaving,
                options.settings,
                kind(),
                options.allowsFZero || administrator.status().f() == 0);
        finish();
    }

    private String kind() {
        return provisioner.getClass().getName();
    }

    /**
     * Finishes the step in the journal, if there is one. If the newcomer cannot be made to vote it is taken out again,
     * and nobody else leaves. While the cluster is unavailable the step stays in the journal.
     */
    void finish() throws IOException, InterruptedException {
        if (!journal.provisioner().equals(kind())) {
            throw new ConfigurationException("The step that was cut short used another kind of provisioner, "
                    + journal.provisioner() + ". Finish it with that one.");
        }
        Optional<Site> joining = journal.joining();
        if (joining.isPresent()) {
            try {
                join(joining.get());
                journal.record(Optional.empty(), journal.leaving());
            } catch (IOException | RefusedException | ConfigurationException e) {
                undo(joining.get(), e);
                throw e;
            }
        }
        Optional<Site> leaving = journal.leaving();
        if (leaving.isPresent()) {
            leave(leaving.get());
        }
    }

    private void undo(Site newcomer, Exception cause) throws IOException, InterruptedException {
        note("Replica " + newcomer.id() + " has not joined, and is taken out again. " + cause.getMessage());
        journal.record(Optional.empty(), Optional.of(newcomer));
        try {
            leave(newcomer);
        } catch (IOException | QuorateException e) {
            cause.addSuppressed(e);
        }
    }

    private void join(Site site) throws IOException, InterruptedException {
        Optional<ReplicaStatus> listed = row(site.id());
        // The id may be listed with keys that the journal does not have. If it is down, at this address and without a
        // directory, this step issued them just before a crash. Otherwise somebody else did.
        if (listed.filter(row -> !row.fingerprint().equals(journal.keyOf(site))
                        && (Files.exists(site.directory())
                                || row.state() != ReplicaStatus.State.DOWN
                                || !journal.siteOf(row).equals(site)))
                .isPresent()) {
            journal.clear();
            throw new IllegalStateException("Somebody else has added a replica " + site.id() + "; try again.");
        }
        if (listed.isEmpty() || Files.notExists(site.directory())) {
            note("Adding replica " + site.id() + " at " + site.host() + ":" + site.port() + ".");
            Replica.Builder newcomer = directories.describe(site.id(), journal.settings());
            newcomer.credentials(administrator.addReplica(site.id(), site.host(), site.port()));
            journal.recordKey(row(site.id()).orElseThrow(() -> new IOException("The newcomer was removed at once.")));
            directories.install(site.id(), newcomer);
        }
        if (!listed.map(FleetStepRunner::votes).orElse(false)) {
            provisioner.start(site);
        }
        long startNanos = System.nanoTime();
        for (listed = row(site.id()); !listed.map(FleetStepRunner::votes).orElse(false); listed = row(site.id())) {
            if (listed.isEmpty() || System.nanoTime() - startNanos > options.patience.toNanos()) {
                throw new IOException("Replica " + site.id() + " did not gain its vote within "
                        + options.patience.toSeconds() + " s"
                        + listed.map(row -> ": it is " + row.state().name().toLowerCase(Locale.ROOT)
                                        + (row.note().isEmpty() ? "" : "; " + row.note()))
                                .orElse(": it was removed")
                        + ".");
            }
            Thread.sleep(POLL_MILLIS);
        }
        note("Replica " + site.id() + " votes.");
    }

    private void leave(Site site) throws IOException, InterruptedException {
        if (row(site.id())
                .filter(row ->
                        !journal.keyOf(site).isEmpty() && !row.fingerprint().equals(journal.keyOf(site)))
                .isPresent()) {
            note("Replica " + site.id() + " has other keys by now, and stays.");
            journal.clear();
            return;
        }
        try {
            (journal.allowsFZero() ? administrator.allowingFZero() : administrator).removeReplica(site.id());
        } catch (RefusedException e) {
            journal.clear();
            throw e;
        }
        LocalReplica.markRemoved(site.directory());
        try {
            provisioner.stop(site);
            ReplicaDirectories.delete(site.directory());
            note("Replica " + site.id() + " has left.");
        } catch (IOException e) {
            // Often its host is gone, which is why it was replaced. That must not hold up the next step.
            note("Replica " + site.id() + " has left, but what it had on " + site.host() + " is not freed. "
                    + e.getMessage());
        }
        journal.clear();
    }

    private Optional<ReplicaStatus> row(int id) {
        return administrator.status().replicas().stream()
                .filter(row -> row.id() == id)
                .findAny();
    }

    static boolean votes(ReplicaStatus row) {
        return row.state() == ReplicaStatus.State.VOTING;
    }

    private void note(String text) {
        options.notes.accept(text);
    }
}
