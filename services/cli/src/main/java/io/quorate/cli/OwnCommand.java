package io.quorate.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** The words that run this very command in another JVM. */
final class OwnCommand {
    private OwnCommand() {}

    static List<String> words() throws IOException {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.add("-D" + Logging.TRACES_PROPERTY + "=true");
        command.addAll(jvmFlags());
        command.addAll(List.of("-cp", ClasspathCommand.classPath(), Main.class.getName()));
        return command;
    }

    /** The launcher lists the flags, a line each. Without it there are only the two variables. */
    private static List<String> jvmFlags() {
        String listed = System.getenv("QUORATE_JVM_FLAGS");
        Stream<String> flags = listed != null
                ? listed.lines()
                : Arrays.stream((System.getenv().getOrDefault("JAVA_OPTS", "") + " "
                                + System.getenv().getOrDefault("REPLICA_JAVA_OPTS", ""))
                        .split("\\s+"));
        return flags.filter(flag -> !flag.isEmpty()).toList();
    }
}
