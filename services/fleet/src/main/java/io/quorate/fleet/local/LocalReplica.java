package io.quorate.fleet.local;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quorate.atomicfiles.AtomicDirectory;
import io.quorate.atomicfiles.OwnerOnlyFiles;
import io.quorate.atomicfiles.SyncedFiles;
import java.io.IOException;
import java.io.InputStream;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/** A replica whose directory is on this host. It finds, starts and stops the replica's process. */
public record LocalReplica(int id, Path directory) {
    /** The prefix of the error message that the {@code quorate} command prints when it fails. */
    public static final String ERROR_PREFIX = "quorate: ";

    private static final long LOG_BYTES = 16 << 20;
    private static final String WAITING = " will keep trying: ";
    private static final int EXCERPT_BYTES = 4 << 10;
    private static final String REMOVED = "removed";

    public Path log() {
        return directory.resolve("replica.log");
    }

    public boolean isRunning() throws IOException {
        return PidFile.holder(directory).isPresent();
    }

    /**
     * Whether the directory is complete and has credentials. It has none yet if it holds only the keys that its replica
     * has made.
     */
    public boolean hasCredentials() {
        return Files.exists(directory.resolve("credentials.pem"))
                && Files.notExists(directory.resolve(AtomicDirectory.MARK));
    }

    public boolean isRemoved() {
        return Files.exists(directory.resolve(REMOVED));
    }

    /** Marks a replica's directory as that of a former member, so that no command starts it or relies on its files. */
    public static void markRemoved(Path directory) throws IOException {
        if (Files.isDirectory(directory) && Files.isWritable(directory)) {
            SyncedFiles.syncParent(OwnerOnlyFiles.createFile(directory.resolve(REMOVED)));
        }
    }

    public Optional<ProcessHandle> process() throws IOException {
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
            throw new IOException("Replica " + id + " is running, but not as process " + pid.getAsLong()
                    + " of this host. If it is in a container or on another host, stop it there.");
        }
        return foreign ? Optional.empty() : process;
    }

    /** Stops its process, if it has one. */
    public void stop() throws IOException, InterruptedException {
        var unused = ProcessStopper.stop(process().stream().toList());
    }

    /**
     * Starts the replica so that it outlives this process and its terminal.
     *
     * @param quorate the words that run the command
     */
    public Launch launch(List<String> quorate) throws IOException {
        if (Files.exists(log()) && Files.size(log()) > LOG_BYTES) {
            Files.move(log(), directory.resolve("replica.log.1"), StandardCopyOption.REPLACE_EXISTING);
        }
        List<String> command = new ArrayList<>();
        // Both programs exec the command without forking, so the child's process id is the JVM's.
        ExternalPrograms.onPath("setsid")
                .or(() -> ExternalPrograms.onPath("nohup"))
                .ifPresent(command::add);
        command.addAll(quorate);
        command.addAll(List.of("replica", directory.toAbsolutePath().toString()));

        long logOffset = OwnerOnlyFiles.createFile(log()).toFile().length();
        Process process = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(Redirect.appendTo(log().toFile()))
                .start();
        process.getOutputStream().close();
        return new Launch(this, process, logOffset);
    }

    /** One attempt to start a replica, whose output begins at this offset of its log. */
    public record Launch(LocalReplica replica, Process process, long logOffset) {
        /** Returns what the replica is waiting for, if the last line of its log says that it cannot start yet. */
        public Optional<String> obstacle() throws IOException {
            List<String> lines = lastLines();
            String last = lines.isEmpty() ? "" : lines.get(lines.size() - 1);
            int at = last.indexOf(WAITING);
            return at < 0 ? Optional.empty() : Optional.of(last.substring(at + WAITING.length()));
        }

        private List<String> lastLines() throws IOException {
            try (InputStream in = Files.newInputStream(replica.log())) {
                in.skipNBytes(Math.max(logOffset, Files.size(replica.log()) - EXCERPT_BYTES));
                return new String(in.readNBytes(EXCERPT_BYTES), UTF_8).lines().toList();
            }
        }

        /**
         * Returns why the process ended: the command's error message if there is one, and otherwise the last lines of
         * the log.
         */
        public String cause() throws IOException {
            List<String> lines = lastLines();
            for (String line : lines) {
                if (line.startsWith(ERROR_PREFIX)) {
                    return line.substring(ERROR_PREFIX.length());
                }
            }
            return "It exited with code " + process.exitValue() + ", and " + replica.log() + " ends:\n"
                    + String.join("\n", lines.subList(Math.max(0, lines.size() - 10), lines.size()));
        }
    }
}
