package io.quorate.acceptance.manual;

import io.quorate.acceptance.EmbeddedCommand;
import io.quorate.fleet.local.LocalReplica;
import io.quorate.fleet.local.ProcessStopper;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Has Bash run a frame, in a directory that has a checkout's examples and configuration. */
final class ShellRun {
    private final List<SourceLine> code;
    private final Path scratch;
    private final Path work;

    private ShellRun(List<SourceLine> code, Path scratch) {
        this.code = code;
        this.scratch = scratch;
        this.work = scratch.resolve("work");
    }

    static void run(List<SourceLine> code, Path scratch) throws IOException, InterruptedException {
        ShellRun run = new ShellRun(code, scratch);
        Path calls = Files.createDirectory(scratch.resolve("calls"));
        try (LoopbackAddresses loopback = new LoopbackAddresses()) {
            try (ShellCommandBridge bridge =
                    new ShellCommandBridge(calls, loopback.port(LoopbackAddresses.DEFAULT_PORT))) {
                run.furnish(calls, bridge.port());
                run.execute(loopback.redirect(SourceLine.join(code)));
            } finally {
                run.killReplicas();
            }
        }
    }

    /** The shim holds its settings, since a provisioner starts it without the frame's environment. */
    private void furnish(Path calls, int port) throws IOException {
        Path shim = Files.createDirectories(work.resolve("scripts")).resolve("quorate");
        String launcher =
                EmbeddedCommand.launcher().stream().map(ShellRun::quote).collect(Collectors.joining(" "));
        Files.writeString(
                shim,
                "#!/usr/bin/env bash\ncalls=%s port=%s launcher=(%s)\n%s"
                        .formatted(
                                quote(calls),
                                port,
                                launcher,
                                Files.readString(Manual.RESOURCES.resolve("quorate.sh"))));
        Files.setPosixFilePermissions(shim, PosixFilePermissions.fromString("rwx------"));
        for (String shared : List.of("config", "examples/src/main/java")) {
            copy(Manual.ROOT.resolve(shared), work.resolve(shared));
        }
    }

    private void execute(String text) throws IOException, InterruptedException {
        // On the frame's first line, so that Bash counts lines as the frame does.
        String prelude = "source " + quote(Manual.RESOURCES.resolve("prelude.sh")) + "; ";
        Path script = Files.writeString(scratch.resolve("frame"), prelude + text);
        ProcessBuilder builder = new ProcessBuilder("bash", script.toString())
                .directory(work.toFile())
                .redirectErrorStream(true)
                .redirectOutput(scratch.resolve("log").toFile());
        Map<String, String> environment = builder.environment();
        environment.remove("QUORATE_CLUSTER");
        environment.remove("REAL_PROCESSES");
        environment.remove("REPLICA_JAVA_OPTS");
        environment.put("MANUAL_SCRATCH", scratch.toString());
        environment.put("MANUAL_THOROUGH", Boolean.toString(Boolean.getBoolean("manual.thorough")));
        environment.put(
                "PATH",
                String.join(
                        File.pathSeparator,
                        work.resolve("scripts").toString(),
                        Path.of(System.getProperty("java.home"), "bin").toString(),
                        environment.get("PATH")));
        Process bash = builder.start();
        try {
            bash.getOutputStream().close();
            if (!bash.waitFor(ManualTimeouts.FOR_A_FRAME.toSeconds(), TimeUnit.SECONDS)) {
                throw failure("The frame did not end in " + ManualTimeouts.FOR_A_FRAME.toSeconds() + " s.");
            }
        } finally {
            ProcessStopper.kill(Stream.concat(Stream.of(bash.toHandle()), bash.descendants())
                    .toList());
        }
        if (!read("failures").isEmpty()) {
            String[] first = read("failures").split("\\s", -1);
            throw failure(
                    SourceLine.describe(code, Long.parseLong(first[0])) + "\nfailed with exit code " + first[1] + ".");
        }
        if (bash.exitValue() != 0) {
            throw failure("Bash exited with " + bash.exitValue() + ".");
        }
    }

    private AssertionError failure(String what) throws IOException {
        return new AssertionError(
                what + "\n-- Log:\n" + read("log") + "-- The last block's output:\n" + read("output"));
    }

    private String read(String name) throws IOException {
        return Files.exists(scratch.resolve(name)) ? Files.readString(scratch.resolve(name)) : "";
    }

    /** Those that run as processes have left Bash's tree. */
    private void killReplicas() throws IOException, InterruptedException {
        List<ProcessHandle> processes = new ArrayList<>();
        collectReplicas(work.toFile(), processes);
        ProcessStopper.kill(processes);
    }

    /** Unlike {@link Files#walk}, this bears with files that a running replica deletes. */
    private static void collectReplicas(File directory, List<ProcessHandle> processes) throws IOException {
        new LocalReplica(0, directory.toPath()).process().ifPresent(processes::add);
        File[] children = directory.listFiles(child -> child.isDirectory() && !Files.isSymbolicLink(child.toPath()));
        for (File child : children == null ? new File[0] : children) {
            collectReplicas(child, processes);
        }
    }

    private static void copy(Path from, Path to) throws IOException {
        try (Stream<Path> files = Files.walk(from)) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                Path copy = to.resolve(from.relativize(file));
                Files.createDirectories(copy.getParent());
                Files.copy(file, copy);
            }
        }
    }

    private static String quote(Object word) {
        return "'" + word.toString().replace("'", "'\\''") + "'";
    }
}
