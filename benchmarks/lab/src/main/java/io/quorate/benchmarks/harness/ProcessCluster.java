package io.quorate.benchmarks.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quorate.Client;
import io.quorate.Cluster;
import io.quorate.atomicfiles.FileTrees;
import io.quorate.scratch.FreePorts;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A cluster of real replica processes on loopback, in a temporary directory. It starts with four replicas, runs
 * {@code quorate} commands on them, and starts an experiment's other child processes.
 *
 * <p>Closing it, or stopping the JVM, kills every process and deletes the directory, so an interrupted experiment
 * leaves nothing running. Only the replicas' logs are kept.
 */
public final class ProcessCluster implements AutoCloseable {
    public static final List<Integer> IDS = List.of(0, 1, 2, 3);

    private static final int PORTS = 10 * 12;
    private static final Pattern HISTOGRAM_TOTAL = Pattern.compile("(?m)^Total\\s+\\d+\\s+(\\d+)");

    private final Path root;
    private final Path logs;
    private final Thread cleaner = new Thread(this::remove);
    private final List<Process> children = new ArrayList<>();
    private boolean removed;

    /**
     * Makes the temporary directory inside {@code scratch}, and starts nothing.
     *
     * @param logs where the replicas' logs are copied at the end
     */
    public ProcessCluster(Path scratch, Path logs) throws IOException {
        this.root = Files.createTempDirectory(scratch, "quorate-experiment-").toAbsolutePath();
        this.logs = logs;
        Runtime.getRuntime().addShutdownHook(cleaner);
    }

    /** A directory for other files that the replicas need. */
    public Path root() {
        return root;
    }

    public void init(String service, String... settings) throws IOException, InterruptedException {
        List<String> arguments =
                new ArrayList<>(List.of("init", "--service", service, "--base-port", String.valueOf(freeBasePort())));
        for (String setting : settings) {
            arguments.addAll(List.of("--set", setting));
        }
        quorate(javaOptions(), arguments);
    }

    /** Describes four replicas whose ports are ten apart, so that each has nine spare ports after its own. */
    public static Cluster.Builder describe(String host, int basePort) {
        Cluster.Builder builder = Cluster.builder();
        IDS.forEach(id -> builder.replica(id, host, port(basePort, id)));
        return builder;
    }

    public static int port(int basePort, int id) {
        return basePort + 10 * id;
    }

    /**
     * Creates the cluster's directories, as {@link #init} does, and returns its keys for a caller that needs more
     * identities.
     */
    public Cluster create(Cluster.Builder description) {
        Cluster cluster = description.build();
        cluster.writeTo(root.resolve("cluster"));
        return cluster;
    }

    /** Starts a replica as a child of this process, without waiting for it. */
    public Process start(int id, String javaOptions) throws IOException {
        ProcessBuilder builder =
                new ProcessBuilder(launcher(), "replica", directory(id).toString());
        builder.environment().put("JAVA_OPTS", javaOptions);
        return spawn(builder, logFile(id));
    }

    /** Starts a replica as a child of this process, from this class path and not through the launcher script. */
    public Process startWithoutLauncher(int id, List<String> jvmOptions) throws IOException {
        return java(
                jvmOptions,
                "io.quorate.cli.Main",
                logFile(id),
                "replica",
                directory(id).toString());
    }

    /**
     * Starts a main class of this class path as a child process, with the garbage collector and heap size of a replica.
     */
    public Process java(Class<?> main, Path log, String... arguments) throws IOException {
        return java(List.of("-XX:+UseParallelGC", "-Xmx4g"), main.getName(), log, arguments);
    }

    public Process java(List<String> options, String main, Path log, String... arguments) throws IOException {
        List<String> command = new ArrayList<>();
        command.add(jdkProgram("java"));
        command.addAll(options);
        command.addAll(
                List.of("--enable-native-access=ALL-UNNAMED", "-cp", System.getProperty("java.class.path"), main));
        command.addAll(List.of(arguments));
        return spawn(new ProcessBuilder(command), log);
    }

    private synchronized Process spawn(ProcessBuilder builder, Path log) throws IOException {
        if (removed) {
            throw new IOException("The experiment was stopped.");
        }
        children.removeIf(child -> !child.isAlive());
        Process child = builder.redirectErrorStream(true)
                .redirectOutput(Redirect.appendTo(log.toFile()))
                .start();
        children.add(child);
        return child;
    }

    /** The path of a program of the JDK that runs this process. */
    public static String jdkProgram(String name) {
        return Path.of(System.getProperty("java.home"), "bin", name).toString();
    }

    /** The last line that a child process has written to its log, or an empty string. */
    public static String lastLine(Path log) throws IOException {
        return new String(Files.readAllBytes(log), UTF_8).lines().reduce("", (earlier, later) -> later);
    }

    private static String launcher() {
        return System.getProperty("quorate.launcher", "quorate");
    }

    /** The JVM options that the user chose for the replicas. */
    public static String javaOptions() {
        return System.getenv().getOrDefault("JAVA_OPTS", "");
    }

    public void up(String javaOptions, List<Integer> ids) throws IOException, InterruptedException {
        quorate(
                javaOptions,
                Stream.concat(Stream.of("up"), ids.stream().map(String::valueOf))
                        .toList());
    }

    public void up() throws IOException, InterruptedException {
        up(javaOptions(), IDS);
    }

    /** Runs a {@code quorate} command on this cluster, and returns what it printed. */
    public String command(String... words) throws IOException, InterruptedException {
        return quorate(javaOptions(), List.of(words));
    }

    public void down() throws IOException, InterruptedException {
        quorate(javaOptions(), List.of("down"));
    }

    /**
     * Connects a client with a timeout of two minutes, so that a stall shows as a gap in the throughput and not as an
     * error.
     */
    public Client connect() {
        return Client.builder()
                .directory(root.resolve("cluster/client"))
                .timeout(Duration.ofMinutes(2))
                .connect();
    }

    /** Changes a setting in a replica's file. It takes effect at the replica's next start. */
    public void set(int id, String key, String value) throws IOException {
        Path file = directory(id).resolve("quorate.properties");
        List<String> lines = new ArrayList<>(Files.readAllLines(file));
        lines.removeIf(line -> line.matches(Pattern.quote(key) + "\\s*=.*"));
        lines.add(key + " = " + value);
        Files.write(file, lines);
    }

    /** Kills a replica with SIGKILL, and deletes its log and checkpoints. */
    public void wipe(int id) throws IOException {
        kill(id);
        FileTrees.delete(directory(id).resolve("data"));
    }

    public boolean isRunning(int id) throws IOException {
        return process(id).isPresent();
    }

    public ReplicaLogText log(int id) throws IOException {
        return new ReplicaLogText(new String(Files.readAllBytes(logFile(id)), UTF_8));
    }

    /** The size of a stopped replica's log and checkpoints. */
    public long diskBytes(int id) throws IOException {
        try (Stream<Path> files = Files.walk(directory(id).resolve("data"))) {
            return files.filter(Files::isRegularFile)
                    .mapToLong(file -> file.toFile().length())
                    .sum();
        }
    }

    /** Returns the size of the objects that survive a full garbage collection in this replica. */
    public long liveHeapBytes(int id) throws IOException, InterruptedException {
        String jcmd = jdkProgram("jcmd");
        String pid = String.valueOf(process(id).orElseThrow().pid());
        Matcher total = HISTOGRAM_TOTAL.matcher(run(new ProcessBuilder(jcmd, pid, "GC.class_histogram")));
        if (!total.find()) {
            throw new IOException("jcmd printed no total for the heap of replica " + id + ".");
        }
        return Long.parseLong(total.group(1));
    }

    @Override
    public void close() {
        remove();
        Runtime.getRuntime().removeShutdownHook(cleaner);
    }

    private synchronized void remove() {
        if (removed) {
            return;
        }
        removed = true;
        children.forEach(Process::destroyForcibly);
        children.forEach(child -> child.onExit().join());
        try {
            for (int id : present()) {
                kill(id);
            }
            try {
                keepLogs();
            } finally {
                FileTrees.delete(root);
            }
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot clear " + root + ": " + e, e);
        }
    }

    private List<Integer> present() {
        return IntStream.range(0, PORTS / 10)
                .filter(id -> Files.exists(directory(id)))
                .boxed()
                .toList();
    }

    private void keepLogs() throws IOException {
        Files.createDirectories(logs);
        for (int id : present()) {
            Path log = logFile(id);
            if (Files.exists(log)) {
                Files.copy(log, logs.resolve("replica-" + id + ".log"), StandardCopyOption.REPLACE_EXISTING);
            }
        }
    }

    public Path logFile(int id) {
        return directory(id).resolve("replica.log");
    }

    public Path directory(int id) {
        return root.resolve("cluster/replica-" + id);
    }

    /**
     * Finds a replica's process. The pid file counts only while it is locked, because the number in a stale file may
     * belong to another process by now.
     */
    private Optional<ProcessHandle> process(int id) throws IOException {
        Path file = directory(id).resolve("replica.pid");
        try (FileChannel channel = FileChannel.open(file, StandardOpenOption.READ);
                FileLock free = channel.tryLock(0, Long.MAX_VALUE, true)) {
            return free != null
                    ? Optional.empty()
                    : ProcessHandle.of(Long.parseLong(Files.readString(file).strip()));
        } catch (NoSuchFileException e) {
            return Optional.empty();
        }
    }

    public void kill(int id) throws IOException {
        process(id).ifPresent(ProcessHandle::destroyForcibly);
        // Wait for the pid file's lock, which is released at death. The process itself may remain a zombie for long.
        while (isRunning(id)) {
            LockSupport.parkNanos(10_000_000);
        }
    }

    /**
     * Runs the launcher, and returns what it printed. It is synchronized with the clean-up, which would otherwise miss
     * a replica that is just being started.
     */
    public synchronized String quorate(String javaOptions, List<String> arguments)
            throws IOException, InterruptedException {
        if (removed) {
            throw new IOException("The experiment was stopped.");
        }
        List<String> command = new ArrayList<>(
                List.of(launcher(), "--cluster", root.resolve("cluster").toString()));
        command.addAll(arguments);
        ProcessBuilder builder = new ProcessBuilder(command);
        builder.environment().put("JAVA_OPTS", javaOptions);
        return run(builder);
    }

    private String run(ProcessBuilder builder) throws IOException, InterruptedException {
        Path output = root.resolve("command.out");
        int code = builder.redirectErrorStream(true)
                .redirectOutput(Redirect.to(output.toFile()))
                .start()
                .waitFor();
        String text = new String(Files.readAllBytes(output), UTF_8);
        if (code != 0) {
            throw new IOException(String.join(" ", builder.command()) + " exited with " + code + ": " + text.strip());
        }
        return text;
    }

    public static int freeBasePort() {
        return FreePorts.run(PORTS);
    }
}
