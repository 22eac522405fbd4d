package io.quorate.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Stream;

/** A replica whose directory is on this host, as a process to start and find. */
record LocalReplica(int id, Path directory) {
    private static final long LOG_BYTES = 16 << 20;
    private static final int EXCERPT_BYTES = 4 << 10;

    Path log() {
        return directory.resolve("replica.log");
    }

    boolean isRunning() throws IOException {
        return PidFile.holder(directory).isPresent();
    }

    Optional<ProcessHandle> process() throws IOException {
        OptionalLong pid = PidFile.holder(directory);
        if (pid.isEmpty()) {
            return Optional.empty();
        }
        Optional<ProcessHandle> process = ProcessHandle.of(pid.getAsLong());
        // A process that is exiting has no command any more.
        boolean foreign = process.map(
                        found -> !found.info().command().orElse("java").contains("java"))
                .orElse(true);
        if (foreign && isRunning()) {
            throw Failure.invalid("Replica " + id + " is running, but not as process " + pid.getAsLong()
                    + " of this host. If it is in a container or on another host, stop it there.");
        }
        return foreign ? Optional.empty() : process;
    }

    /** Starts the replica's JVM so that it outlives this one and its terminal. */
    Launch launch() throws IOException {
        if (Files.exists(log()) && Files.size(log()) > LOG_BYTES) {
            Files.move(log(), directory.resolve("replica.log.1"), StandardCopyOption.REPLACE_EXISTING);
        }
        List<String> command = new ArrayList<>();
        // Both become the JVM rather than fork it, so the child's id is the JVM's.
        onPath("setsid").or(() -> onPath("nohup")).ifPresent(command::add);
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.add("-D" + Logging.TRACES_PROPERTY + "=true");
        command.addAll(jvmFlags());
        command.addAll(List.of("-cp", ClasspathCommand.classPath(), Main.class.getName()));
        command.addAll(List.of("replica", directory.toAbsolutePath().toString()));
        long logOffset = log().toFile().length();
        Process process = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(Redirect.appendTo(log().toFile()))
                .start();
        process.getOutputStream().close();
        return new Launch(this, process, logOffset);
    }

    /** The launcher lists the flags, a line each. Without it there is only {@code JAVA_OPTS}. */
    private static List<String> jvmFlags() {
        String listed = System.getenv("QUORATE_JVM_FLAGS");
        Stream<String> flags = listed != null
                ? listed.lines()
                : Arrays.stream(System.getenv().getOrDefault("JAVA_OPTS", "").split("\\s+"));
        return flags.filter(flag -> !flag.isEmpty()).toList();
    }

    private static Optional<String> onPath(String program) {
        return Arrays.stream(System.getenv().getOrDefault("PATH", "").split(File.pathSeparator))
                .map(entry -> Path.of(entry, program))
                .filter(path -> path.isAbsolute() && Files.isExecutable(path))
                .map(Path::toString)
                .findFirst();
    }

    /** One attempt to start a replica, whose output begins at this offset of its log. */
    record Launch(LocalReplica replica, Process process, long logOffset) {
        /** Why the process ended: the command's own message, or else its last words, such as the JVM's. */
        String cause() throws IOException {
            List<String> lines;
            try (InputStream in = Files.newInputStream(replica.log())) {
                in.skipNBytes(Math.max(logOffset, Files.size(replica.log()) - EXCERPT_BYTES));
                lines = new String(in.readNBytes(EXCERPT_BYTES), UTF_8).lines().toList();
            }
            for (String line : lines) {
                if (line.startsWith(Invocation.ERROR_PREFIX)) {
                    return line.substring(Invocation.ERROR_PREFIX.length());
                }
            }
            return "It exited with code " + process.exitValue() + ", and " + replica.log() + " ends:\n"
                    + String.join("\n", lines.subList(Math.max(0, lines.size() - 10), lines.size()));
        }
    }
}
