package io.quorate.acceptance;

import io.quorate.Replica;
import io.quorate.Service;
import io.quorate.cli.CommandLineParser;
import io.quorate.cli.QuorateCommand;
import io.quorate.cli.cluster.DownCommand;
import io.quorate.cli.cluster.NewClusterOptions;
import io.quorate.cli.cluster.ReplicaLaunchLine;
import io.quorate.cli.cluster.ServiceResolver;
import io.quorate.cli.cluster.UpCommand;
import io.quorate.cli.cluster.members.NewReplicaOptions;
import io.quorate.cli.invocation.ClusterDirectory;
import io.quorate.cli.invocation.CommandAction;
import io.quorate.cli.invocation.GlobalOptions;
import io.quorate.cli.invocation.Invocation;
import io.quorate.cli.io.ResultOutput;
import io.quorate.cli.io.ShellWords;
import io.quorate.fleet.local.LocalReplica;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;

/**
 * The command in this JVM, as if started in another directory, for tests outside this package.
 *
 * @param cluster what stands in for {@code ./cluster}
 * @param basePort what stands in for the default port
 * @param host where {@code up} starts replicas, or null for processes of their own
 */
public record EmbeddedCommand(Path directory, Path cluster, int basePort, Host host) {
    /** Runs replicas in place of {@code up} and {@code down}. */
    public interface Host {
        void start(List<LocalReplica> replicas) throws InterruptedException;

        void stop(List<LocalReplica> replicas);
    }

    /** The names of the command and its subcommands. It throws if the words do not parse. */
    public static List<String> parse(List<String> words) {
        CommandSpec root = CommandSpec.forAnnotatedObject(new QuorateCommand(new GlobalOptions()));
        new CommandLineParser(root).parse(words.toArray(String[]::new));
        return path(root).stream().map(CommandLine::getCommandName).toList();
    }

    public static List<String> split(String line) {
        return ShellWords.split(line);
    }

    /** The service that {@code quorate replica} would run there. */
    public static Supplier<Service> service(Path home) throws IOException {
        Replica.Builder settings = Replica.builder().directory(home);
        return ServiceResolver.find(key -> settings.get(key).orElse(""), home);
    }

    /** The words that start the command in a JVM of its own. */
    public static List<String> launcher() throws IOException {
        return ReplicaLaunchLine.words();
    }

    public int run(List<String> words, InputStream in, OutputStream out, PrintStream err) {
        try (Invocation invocation = new Invocation(in, new ResultOutput(out), err)) {
            return invocation.perform(ignored -> {
                CommandSpec root = CommandSpec.forAnnotatedObject(new QuorateCommand(invocation.options()));
                CommandLineParser parser = new CommandLineParser(root);
                root.commandLine()
                        .registerConverter(
                                Path.class, text -> text.equals("-") ? Path.of(text) : directory.resolve(text));
                CommandAction action = parser.parse(words.toArray(String[]::new));
                if (invocation.options().cluster == null) {
                    invocation.options().cluster = cluster;
                }
                for (CommandLine command : path(root)) {
                    for (Object mixin : command.getMixins().values()) {
                        localize(mixin, invocation.options().clusterDirectory());
                    }
                }
                perform(action, invocation);
            });
        }
    }

    private void perform(CommandAction action, Invocation invocation) throws IOException, InterruptedException {
        ClusterDirectory target = invocation.options().clusterDirectory();
        if (host != null && action instanceof UpCommand up) {
            if (target.isMissingOrEmpty()) {
                up.description.create(target.path());
            }
            for (LocalReplica replica : target.replicas(up.ids)) {
                up.description.requireMatches(replica);
            }
            host.start(target.replicas(up.ids));
        } else if (host != null && action instanceof DownCommand down) {
            host.stop(target.replicasEver(down.ids));
        } else {
            action.run(invocation);
        }
    }

    private void localize(Object options, ClusterDirectory target) throws IOException {
        if (options instanceof NewClusterOptions description) {
            if (description.basePort == null && target.isMissingOrEmpty()) {
                description.basePort = basePort;
            }
            description.hosts = new ArrayList<>(description.hosts);
            description.hosts.replaceAll(name -> "127.0.0.1");
            description.classPath = resolve(description.classPath);
        } else if (options instanceof NewReplicaOptions newcomer) {
            newcomer.classPath = resolve(newcomer.classPath);
        }
    }

    private String resolve(String classPath) {
        return classPath == null
                ? null
                : Arrays.stream(classPath.split(File.pathSeparator, -1))
                        .map(entry -> directory.resolve(entry).toString())
                        .collect(Collectors.joining(File.pathSeparator));
    }

    private static List<CommandLine> path(CommandSpec parsed) {
        return parsed.commandLine().getParseResult().asCommandLineList();
    }
}
