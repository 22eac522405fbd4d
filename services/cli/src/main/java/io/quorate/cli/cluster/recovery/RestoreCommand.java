package io.quorate.cli.cluster.recovery;

import io.quorate.Backup;
import io.quorate.Cluster;
import io.quorate.Maintenance;
import io.quorate.Progress;
import io.quorate.Replica;
import io.quorate.Salvage;
import io.quorate.atomicfiles.AtomicDirectory;
import io.quorate.cli.cluster.NewClusterOptions;
import io.quorate.cli.cluster.ServiceResolver;
import io.quorate.cli.invocation.ClusterDirectory;
import io.quorate.cli.invocation.CommandAction;
import io.quorate.cli.invocation.InterruptOnShutdown;
import io.quorate.cli.invocation.Invocation;
import io.quorate.cli.invocation.ProgressPrinter;
import io.quorate.cli.io.JsonObject;
import io.quorate.cli.io.TerminalText;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/**
 * {@code quorate restore}: makes a new cluster from a backup. Given the directories of stopped replicas, it first
 * salvages their state into a temporary backup. Where it can, it tries the service on the state before it writes the
 * new directory, so that a wrong service fails here and not in every replica.
 */
@Command(
        name = "restore",
        description = {
            "Make a new cluster's directory, with fresh keys, from a backup or from stopped replicas' directories.",
            "The service defaults to the one that they name."
        },
        footer = "%nExample:%n  quorate restore monday.backup --cluster new"
                + "%n  quorate restore old/replica-0 old/replica-2 --cluster new")
public final class RestoreCommand implements CommandAction {
    @Parameters(paramLabel = "FILE|DIR", arity = "1..*", description = "One backup, or replica-ID directories.")
    List<Path> sources = new ArrayList<>();

    @Option(names = "--renamed", description = "--service is the same service as before, under another name.")
    boolean renamed;

    @Mixin
    NewClusterOptions description = new NewClusterOptions();

    private final Maintenance maintenance = Maintenance.create();

    @Override
    public void run(Invocation invocation) throws IOException {
        ClusterDirectory target = invocation.options().clusterDirectory();
        AtomicDirectory.requireVacant(target.path());
        Progress progress = new ProgressPrinter(invocation);
        try (InterruptOnShutdown interruption = new InterruptOnShutdown()) {
            if (sources.size() == 1 && !Files.isDirectory(sources.get(0))) {
                fromBackup(invocation, sources.get(0), target.path(), progress);
            } else {
                fromReplicas(invocation, target.path(), progress);
            }
        }
    }

    private void fromBackup(Invocation invocation, Path file, Path target, Progress progress) throws IOException {
        Backup backup = maintenance.describe(file);
        if (backup.service().isPresent()) {
            description.continueService(backup.service().get(), renamed);
        }
        Cluster cluster = description.describe().restore(file, progress).build();
        maintenance.probe(file, description.findService().get());
        cluster.writeTo(target);
        description.warning(cluster.replicaIds().size()).ifPresent(invocation::note);
        invocation.result(made(target, cluster, backup), madeText(target, cluster, backup));
    }

    private void fromReplicas(Invocation invocation, Path target, Progress progress) throws IOException {
        for (Path source : sources) {
            Optional<String> service = Replica.builder().directory(source).get(ServiceResolver.SERVICE);
            if (service.isPresent()) {
                description.continueService(service.get(), renamed);
            }
        }
        description.requireService();
        Cluster.Builder builder = description.describe();
        Cluster unused = builder.build(); // Finds wrong options before the long replay.
        Path scratch = Files.createTempDirectory(nearestDirectory(target), "quorate-");
        Path file = scratch.resolve("salvage");
        try {
            Salvage salvage =
                    maintenance.salvage(sources, description.findService().get(), file, progress);
            Cluster cluster = builder.restore(file, progress).build();
            cluster.writeTo(target);
            description.warning(cluster.replicaIds().size()).ifPresent(invocation::note);
            invocation.result(
                    made(target, cluster, salvage.backup())
                            .with("vouched", salvage.vouched())
                            .with("complete", salvage.complete())
                            .with("notes", salvage.notes()),
                    madeText(target, cluster, salvage.backup()) + "\n"
                            + salvage.notes().stream()
                                    .map(TerminalText::oneLine)
                                    .collect(Collectors.joining("\n")));
        } finally {
            Files.deleteIfExists(file);
            Files.delete(scratch);
        }
    }

    /**
     * Chooses the place for the temporary backup: the nearest writable directory above the new cluster. That disk needs
     * room for the state anyway, whereas the system's temporary directory may be in memory.
     */
    private static Path nearestDirectory(Path target) {
        for (Path above = target.toAbsolutePath().normalize().getParent(); above != null; above = above.getParent()) {
            if (Files.isDirectory(above) && Files.isWritable(above)) {
                return above;
            }
        }
        return Path.of(System.getProperty("java.io.tmpdir"));
    }

    private static JsonObject made(Path target, Cluster cluster, Backup backup) {
        return BackupCommand.describe(
                backup,
                JsonObject.ok()
                        .with("cluster", target.toAbsolutePath().toString())
                        .with("replicas", cluster.replicaIds()));
    }

    private static String madeText(Path target, Cluster cluster, Backup backup) {
        return "Made " + target + " with replicas " + cluster.replicaIds() + " from " + BackupCommand.describe(backup);
    }
}
