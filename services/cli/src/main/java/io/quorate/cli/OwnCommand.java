package io.quorate.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** The words that run this very command for a replica, in another JVM. */
final class OwnCommand {
    private static final String REPLICA_OPTIONS = "REPLICA_JAVA_OPTS";
    private static final Pattern SPACES = Pattern.compile("\\s+");

    private OwnCommand() {}

    /** The launcher chooses the JVM's flags, which depend on the replica's service. Without it there are only the user's. */
    static List<String> words() throws IOException {
        String options = "-D" + Logging.TRACES_PROPERTY + "=true " + variable(REPLICA_OPTIONS);
        String launcher = System.getProperty("quorate.launcher");
        if (launcher != null) {
            return List.of("env", REPLICA_OPTIONS + "=" + options, "bash", launcher);
        }
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(SPACES.splitAsStream((variable("JAVA_OPTS") + " " + options).strip())
                .toList());
        command.addAll(List.of("-cp", ClasspathCommand.classPath(), Main.class.getName()));
        return command;
    }

    private static String variable(String name) {
        return System.getenv().getOrDefault(name, "");
    }
}
