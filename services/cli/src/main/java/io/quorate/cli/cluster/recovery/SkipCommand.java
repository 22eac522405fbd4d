package io.quorate.cli.cluster.recovery;

import io.quorate.Maintenance;
import io.quorate.cli.invocation.ClusterDirectory;
import io.quorate.cli.invocation.CommandAction;
import io.quorate.cli.invocation.Invocation;
import io.quorate.cli.io.JsonObject;
import io.quorate.fleet.local.LocalReplica;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "skip",
        description = {
            "Order the replicas to skip a request that stops them all. It needs admin/ and stopped replicas.",
            "The order is a file in each replica's directory here; copy it to the directories on other hosts."
        },
        footer = "%nExample:%n  quorate down%n  quorate skip 4711%n  quorate up")
public final class SkipCommand implements CommandAction {
    @Parameters(paramLabel = "POSITION", description = "The position that the replicas named as they stopped.")
    long position;

    @Option(names = "--unchecked", description = "Take your word that no replica has executed the request.")
    boolean unchecked;

    @Override
    public void run(Invocation invocation) throws IOException {
        ClusterDirectory cluster = invocation.options().clusterDirectory();
        List<Path> replicas = cluster.replicas(List.of()).stream()
                .map(LocalReplica::directory)
                .toList();
        List<String> files =
                Maintenance.create().skip(cluster.path().resolve("admin"), position, replicas, !unchecked).stream()
                        .map(Path::toString)
                        .toList();
        invocation.result(
                JsonObject.ok().with("position", position).with("files", files),
                "Wrote " + String.join(", ", files) + ".\nCopy one into the directory of each replica on another host,"
                        + " and then start the replicas.");
    }
}
