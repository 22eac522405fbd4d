package io.quorate.cli.invocation;

import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The options that every subcommand takes, before or after its name. */
public final class GlobalOptions {
    @Option(
            names = "--cluster",
            paramLabel = "DIR",
            scope = ScopeType.INHERIT,
            description = "The cluster's directory. Default: $QUORATE_CLUSTER, else ./cluster.")
    public @Nullable Path cluster;

    @Option(
            names = "--as",
            paramLabel = "NAME",
            scope = ScopeType.INHERIT,
            description = "Call with the identity in clients/NAME/, not the one in client/.")
    public @Nullable String identity;

    @Option(
            names = "--timeout",
            paramLabel = "TIME",
            scope = ScopeType.INHERIT,
            description = "How long each call may take, such as 500ms or 2m. Default: 10s.")
    public Duration timeout = Duration.ofSeconds(10);

    @Option(
            names = "--lookup",
            paramLabel = "URL",
            scope = ScopeType.INHERIT,
            description = "Where to ask for the members if none that is known answers.")
    public @Nullable String lookup;

    @Option(names = "--json", scope = ScopeType.INHERIT, description = "Print the result as one line of JSON.")
    public boolean json;

    @Option(names = "--verbose", scope = ScopeType.INHERIT, description = "Log more, and show stack traces.")
    public boolean verbose;

    public ClusterDirectory clusterDirectory() {
        if (cluster != null) {
            return new ClusterDirectory(cluster);
        }
        String fromEnvironment =
                System.getenv().getOrDefault("QUORATE_CLUSTER", "").strip();
        return new ClusterDirectory(Path.of(fromEnvironment.isEmpty() ? "cluster" : fromEnvironment));
    }

    public Path clientDirectory() {
        return clusterDirectory().existingClient(identity);
    }
}
