package io.quorate.cli.cluster.recovery;

import io.quorate.Administrator;
import io.quorate.Backup;
import io.quorate.ConfigurationException;
import io.quorate.DeniedException;
import io.quorate.Replica;
import io.quorate.cli.cluster.ServiceResolver;
import io.quorate.cli.invocation.ClusterDirectory;
import io.quorate.cli.invocation.CommandAction;
import io.quorate.cli.invocation.InterruptOnShutdown;
import io.quorate.cli.invocation.Invocation;
import io.quorate.cli.invocation.ProgressPrinter;
import io.quorate.cli.io.CommandFailure;
import io.quorate.cli.io.JsonObject;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code quorate backup}, and the description of a backup that {@code restore} prints as well. */
@Command(
        name = "backup",
        description = {
            "Write a running cluster's whole state, as f+1 replicas vouch for it, to a new file.",
            "--timeout bounds a stall, not the whole backup."
        },
        footer = "%nExample:%n  quorate backup monday.backup")
public final class BackupCommand implements CommandAction {
    @Parameters(paramLabel = "FILE", description = "A file that does not exist yet.")
    Path file = Path.of("");

    @Option(
            names = "--admin",
            description = "Fetch it with admin/. Only that may, unless the service lets a client read everything.")
    boolean admin;

    @Override
    public void run(Invocation invocation) throws IOException {
        String service = service(invocation.options().clusterDirectory());
        Backup backup;
        try (Administrator administrator = admin ? invocation.administer() : null;
                InterruptOnShutdown interruption = new InterruptOnShutdown()) {
            backup = administrator != null
                    ? administrator.backup(file, service, new ProgressPrinter(invocation))
                    : invocation.client().backup(file, service, new ProgressPrinter(invocation));
        } catch (DeniedException e) {
            throw admin ? e : CommandFailure.of(e).prefixedWith("This backup needs --admin.");
        }
        invocation.result(
                describe(
                        backup,
                        JsonObject.ok().with("file", file.toAbsolutePath().toString())),
                "Wrote " + file + ": " + describe(backup));
    }

    static JsonObject describe(Backup backup, JsonObject json) {
        return json.with("instance", backup.instance())
                .with("position", backup.position())
                .with("time", backup.time().toString())
                .with("bytes", backup.bytes())
                .with("digest", backup.digest());
    }

    static String describe(Backup backup) {
        return backup.bytes() + " bytes of state, up to position " + backup.position() + " (" + backup.time()
                + "), with the digest " + backup.digest() + ".";
    }

    /**
     * Finds the service's name, to record in the backup. Only a replica's settings hold it, so it is empty on a host
     * that has no replica directory which this user may read.
     */
    private static String service(ClusterDirectory cluster) {
        try {
            Path replica = cluster.replicas(List.of()).get(0).directory();
            return Replica.builder()
                    .directory(replica)
                    .get(ServiceResolver.SERVICE)
                    .orElse("");
        } catch (IOException | CommandFailure | ConfigurationException e) {
            return "";
        }
    }
}
