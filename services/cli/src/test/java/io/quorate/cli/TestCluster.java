package io.quorate.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quorate.cli.cluster.NewClusterOptions;
import io.quorate.cli.cluster.ReplicaLaunchLine;
import io.quorate.cli.invocation.ClusterDirectory;
import io.quorate.fleet.local.LocalReplica;
import io.quorate.fleet.local.ProcessStopper;
import io.quorate.fleet.local.ReplicaDirectories;
import io.quorate.scratch.FreePorts;
import io.quorate.testkit.postgres.PostgresServer;
import java.io.ByteArrayInputStream;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A cluster directory to run commands against. Closing it kills whatever still runs there. */
public final class TestCluster implements AutoCloseable {
    static {
        // Once there is a jar, replicas run from it. The programs that tests start also need the tests' own classes.
        String jar = System.getProperty("quorate.jar");
        if (jar != null) {
            Stream<String> tests = Stream.of(
                            System.getProperty("java.class.path").split(File.pathSeparator))
                    .filter(entry -> entry.endsWith("test-classes") || entry.endsWith("-tests.jar"));
            System.setProperty(
                    "java.class.path",
                    Stream.concat(Stream.of(jar), tests).collect(Collectors.joining(File.pathSeparator)));
        }
    }

    public final ClusterDirectory directory;
    public final int basePort = FreePorts.run(10 * NewClusterOptions.PORTS_PER_REPLICA);

    /** What {@link #runAsProcess} adds to this JVM's. */
    public final Map<String, String> environment = new HashMap<>();

    public TestCluster(Path path) {
        directory = new ClusterDirectory(path);
    }

    public Run run(String... words) {
        return runWithInput("", words);
    }

    public Run runWithInput(String input, String... words) {
        return runWithInput(input.getBytes(UTF_8), words);
    }

    public Run runWithInput(byte[] input, String... words) {
        return Run.withInput(new ByteArrayInputStream(input), line(words));
    }

    /** For a command that ends its JVM. */
    public Run runAsProcess(String... words) throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-cp",
                ReplicaLaunchLine.classPath(),
                Main.class.getName()));
        command.addAll(List.of(line(words)));
        Path err = directory.path().resolveSibling("stderr");
        ProcessBuilder builder = new ProcessBuilder(command).redirectError(err.toFile());
        builder.environment().putAll(environment);
        Process process = builder.start();
        try {
            String out = new String(process.getInputStream().readAllBytes(), UTF_8);
            return new Run(process.waitFor(), out, Files.readString(err));
        } finally {
            process.destroyForcibly();
        }
    }

    public Run up(String... options) {
        return run(Stream.concat(Stream.of("up", "--base-port", Integer.toString(basePort)), Stream.of(options))
                .toArray(String[]::new));
    }

    /** The words of the command that makes this a cluster of the SQL service, with any further options. */
    public String[] sqlInit(String dialect, String... options) {
        return Stream.concat(
                        Stream.of(
                                "init",
                                "--service",
                                "sql",
                                "--base-port",
                                "" + basePort,
                                "--set",
                                "sql.dialect=" + dialect),
                        Stream.of(options))
                .toArray(String[]::new);
    }

    public List<ProcessHandle> processes(Integer... ids) throws IOException {
        List<ProcessHandle> processes = new ArrayList<>();
        for (LocalReplica replica : directory.replicasEver(List.of(ids))) {
            replica.process().ifPresent(processes::add);
        }
        return processes;
    }

    /** Adds lines to one replica's settings. */
    public void configure(int id, String... settings) throws IOException {
        Files.write(
                directory.directories().of(id).directory().resolve("quorate.properties"),
                List.of(settings),
                StandardOpenOption.APPEND);
    }

    public void configure(int id, PostgresServer server) throws IOException {
        configure(
                id,
                "sql.url=" + server.url(),
                "sql.user=" + server.user(),
                "sql.password-file=" + server.passwordFile());
    }

    /** As if a stopped replica's disk had been replaced. */
    public void wipe(int id) throws IOException {
        ReplicaDirectories.delete(directory.directories().of(id).directory().resolve("data"));
    }

    @Override
    public void close() throws IOException, InterruptedException {
        if (!directory.isMissingOrEmpty()) {
            ProcessStopper.kill(processes());
        }
    }

    private String[] line(String... words) {
        return Stream.concat(Stream.of("--cluster", directory.path().toString(), "--timeout", "60s"), Stream.of(words))
                .toArray(String[]::new);
    }
}
