package io.quorate.cli;

import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The options that every subcommand takes, before or after its name. */
final class Options {
    @Option(
            names = "--cluster",
            paramLabel = "DIR",
            scope = ScopeType.INHERIT,
            description = "The cluster's directory. Default: $QUORATE_CLUSTER, else ./cluster.")
    @Nullable
    Path cluster;

    @Option(
            names = "--as",
            paramLabel = "NAME",
            scope = ScopeType.INHERIT,
            description = "Call with the identity in clients/NAME/, not the one in client/.")
    @Nullable
    String identity;

    @Option(
            names = "--timeout",
            paramLabel = "TIME",
            scope = ScopeType.INHERIT,
            description = "How long each call may take, such as 500ms or 2m. Default: 10s.")
    Duration timeout = Duration.ofSeconds(10);

    @Option(
            names = "--lookup",
            paramLabel = "URL",
            scope = ScopeType.INHERIT,
            description = "Where to ask for the members if none that is known answers.")
    @Nullable
    String lookup;

    @Option(names = "--json", scope = ScopeType.INHERIT, description = "Print the result as one line of JSON.")
    boolean json;

    @Option(names = "--verbose", scope = ScopeType.INHERIT, description = "Log more, and show stack traces.")
    boolean verbose;

    ClusterDirectory clusterDirectory() {
        if (cluster != null) {
            return new ClusterDirectory(cluster);
        }
        String fromEnvironment =
                System.getenv().getOrDefault("QUORATE_CLUSTER", "").strip();
        return new ClusterDirectory(Path.of(fromEnvironment.isEmpty() ? "cluster" : fromEnvironment));
    }

    Path clientDirectory() {
        return clusterDirectory().existingClient(identity);
    }
}
