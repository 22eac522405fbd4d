package io.quorate.cli.cluster;

import io.quorate.atomicfiles.AtomicDirectory;
import io.quorate.cli.invocation.ClusterDirectory;
import io.quorate.cli.invocation.CommandAction;
import io.quorate.cli.invocation.Invocation;
import io.quorate.cli.io.CommandFailure;
import io.quorate.cli.io.JsonObject;
import io.quorate.fleet.local.LocalReplica;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/**
 * {@code quorate up}: starts a cluster's local replicas, and first makes the cluster if there is none. It refuses to
 * make an empty cluster where a restore has not finished.
 */
@Command(
        name = "up",
        description = {
            "Start replicas in the background, making the cluster first if need be.",
            "Returns when they serve or, if they are too few for a quorum, listen."
        },
        footer = "%nExample:%n  quorate up --replicas 7%n  quorate up 2")
public final class UpCommand implements CommandAction {
    @Parameters(paramLabel = "ID", description = "Which replicas. Default: all that are not running.")
    public List<Integer> ids = new ArrayList<>();

    @Mixin
    public NewClusterOptions description = new NewClusterOptions();

    @Override
    public void run(Invocation invocation) throws IOException, InterruptedException {
        ClusterDirectory cluster = invocation.options().clusterDirectory();
        if (!cluster.isMissingOrEmpty()) {
            for (LocalReplica replica : cluster.replicas(ids)) {
                description.requireMatches(replica);
            }
            cluster.restrictOldFiles();
            if (description.describesMembers()) {
                invocation.note(cluster.path() + " exists, so it keeps its replicas, addresses and fault model.");
            }
            start(invocation, cluster);
            return;
        }
        if (AtomicDirectory.isBeingRestored(cluster.path())) {
            throw CommandFailure.invalid("`quorate restore` has not finished making " + cluster.path()
                    + ". Run it again, or" + " run `quorate init` for an empty cluster there.");
        }
        boolean existed = Files.exists(cluster.path());
        description.warning(description.create(cluster.path()).size()).ifPresent(invocation::note);
        try {
            start(invocation, cluster);
            // Say so, in case the user expected data here, as after a mistyped path or a failed restore.
            invocation.note("There was no cluster in " + cluster.path() + ", so this one is new and empty.");
        } catch (CommandFailure failure) {
            // Remove the new cluster. The next attempt would otherwise reuse the ports and settings that have just
            // failed.
            if (failure.kind() == CommandFailure.Kind.INVALID && !isAnyRunning(cluster)) {
                cluster.clear();
                if (!existed) {
                    Files.delete(cluster.path());
                }
            }
            throw failure;
        }
    }

    private void start(Invocation invocation, ClusterDirectory cluster) throws IOException, InterruptedException {
        List<LocalReplica> replicas = cluster.replicas(ids);
        LocalReplicaStarter starter = new LocalReplicaStarter(invocation, cluster, replicas);
        boolean serving = starter.run();
        invocation.result(
                JsonObject.ok().with("started", starter.launched()).with("serving", serving),
                "Replicas " + replicas.stream().map(LocalReplica::id).toList()
                        + (serving ? " are serving." : " are listening, but no quorum is known to be up."));
    }

    private static boolean isAnyRunning(ClusterDirectory cluster) throws IOException {
        for (LocalReplica replica : cluster.replicas(List.of())) {
            if (replica.isRunning()) {
                return true;
            }
        }
        return false;
    }
}
