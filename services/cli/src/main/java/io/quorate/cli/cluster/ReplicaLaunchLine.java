package io.quorate.cli.cluster;

import io.quorate.cli.io.LogConfigurator;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Builds the command line that starts {@code quorate} itself in a new JVM, in order to run a replica there. */
public final class ReplicaLaunchLine {
    /** A string, because the package of that class depends on this one. */
    private static final String MAIN_CLASS = "io.quorate.cli.Main";

    private static final String REPLICA_OPTIONS = "REPLICA_JAVA_OPTS";
    private static final Pattern SPACES = Pattern.compile("\\s+");

    private ReplicaLaunchLine() {}

    /**
     * Returns the words that precede the subcommand. They use the launcher script if this process came from it, because
     * it chooses the JVM flags that suit the replica's service. Otherwise they run {@code java} with only the user's
     * flags.
     */
    public static List<String> words() throws IOException {
        String options = "-D" + LogConfigurator.TRACES_PROPERTY + "=true " + variable(REPLICA_OPTIONS);
        String launcher = System.getProperty("quorate.launcher");
        if (launcher != null) {
            return List.of("env", REPLICA_OPTIONS + "=" + options, "bash", launcher);
        }
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(SPACES.splitAsStream((variable("JAVA_OPTS") + " " + options).strip())
                .toList());
        command.addAll(List.of("-cp", classPath(), MAIN_CLASS));
        return command;
    }

    /** This JVM's class path with absolute entries, so that it works from any directory. */
    public static String classPath() {
        return Arrays.stream(System.getProperty("java.class.path").split(File.pathSeparator))
                .map(entry -> Path.of(entry).toAbsolutePath().toString())
                .collect(Collectors.joining(File.pathSeparator));
    }

    private static String variable(String name) {
        return System.getenv().getOrDefault(name, "");
    }
}
