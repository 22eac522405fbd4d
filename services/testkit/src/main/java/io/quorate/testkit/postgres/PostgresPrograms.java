package io.quorate.testkit.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Finds an installed PostgreSQL, and runs its programs in one folder. PostgreSQL refuses to run as root, so under root
 * they run as another user.
 */
final class PostgresPrograms {
    private static final Path DEBIAN = Path.of("/usr/lib/postgresql");

    private final Path binaries;
    private final Path folder;
    private final List<String> asUser;

    /** Finds the programs. Under root, it also gives the folder to the user that will run them. */
    PostgresPrograms(Path folder) throws IOException, InterruptedException {
        this.binaries = find().orElseThrow(() -> new IOException("PostgreSQL's server is neither in " + DEBIAN
                + " nor on the PATH. Install it, as with: apt-get install postgresql"));
        this.folder = folder;
        this.asUser = "root".equals(System.getProperty("user.name")) ? handOver(folder) : List.of();
    }

    /** The newest of Debian's versions, or else the one on the PATH. */
    static Optional<Path> find() {
        String[] versions = Objects.requireNonNullElse(DEBIAN.toFile().list(), new String[0]);
        Stream<Path> packaged = Stream.of(versions)
                .filter(version -> version.matches("\\d{1,4}"))
                .sorted(Comparator.<String>comparingInt(Integer::parseInt).reversed())
                .map(version -> DEBIAN.resolve(version).resolve("bin"));
        Stream<Path> searched = Stream.of(
                        System.getenv().getOrDefault("PATH", "").split(File.pathSeparator, -1))
                .map(entry -> Path.of(entry).toAbsolutePath());
        return Stream.concat(packaged, searched)
                .filter(bin -> Stream.of("initdb", "pg_ctl", "postgres")
                        .allMatch(name -> Files.isExecutable(bin.resolve(name))))
                .findFirst();
    }

    void run(String input, String program, String... arguments) throws IOException {
        List<String> command = new ArrayList<>(asUser);
        command.add(binaries.resolve(program).toString());
        command.addAll(List.of(arguments));
        Path output = folder.resolve("command.out");
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectInput(
                        Files.writeString(folder.resolve("command.in"), input).toFile())
                .redirectErrorStream(true)
                .redirectOutput(output.toFile());
        // The PG* variables would point the programs at the user's own server.
        builder.environment().keySet().removeIf(name -> name.startsWith("PG"));
        // Not interruptible, so that no program is left at work in a folder that is being removed.
        int code = builder.start().onExit().join().exitValue();
        if (code != 0) {
            throw new IOException(program + " exited with " + code + " in " + folder + ": "
                    + new String(Files.readAllBytes(output), UTF_8).strip());
        }
    }

    private static List<String> handOver(Path folder) throws IOException, InterruptedException {
        for (String user : List.of("postgres", "nobody")) {
            Process id = new ProcessBuilder("id", "-g", user)
                    .redirectErrorStream(true)
                    .start();
            String group = new String(id.getInputStream().readAllBytes(), UTF_8).strip();
            if (id.waitFor() == 0) {
                Files.setOwner(
                        folder,
                        folder.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByName(user));
                return List.of("setpriv", "--reuid=" + user, "--regid=" + group, "--clear-groups");
            }
        }
        throw new IOException("PostgreSQL does not run as root, and there is no user postgres or nobody.");
    }
}
