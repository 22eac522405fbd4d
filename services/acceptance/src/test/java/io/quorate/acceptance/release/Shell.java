package io.quorate.acceptance.release;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.fleet.local.LocalReplica;
import io.quorate.fleet.local.ProcessStopper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Runs Bash in a directory, with the archive unpacked there and on its PATH. Closing it stops the replicas below. */
final class Shell implements AutoCloseable {
    static final Path CHECKOUT = Path.of("..", "..").toAbsolutePath().normalize();
    static final String VERSION = System.getProperty("quorate.version");

    record Outcome(int exitCode, String out, String err) {}

    final Path directory;
    final Map<String, String> environment = new HashMap<>();

    Shell(Path directory) throws IOException {
        this.directory = Files.createDirectories(directory);
    }

    /** Returns the installation's folder. */
    Path install() throws IOException, InterruptedException {
        environment.put(
                "archive",
                CHECKOUT.resolve("services/cli/target/quorate-" + VERSION + ".tar.gz")
                        .toString());
        run("tar -xzf \"$archive\"");
        Path home = directory.resolve("quorate-" + VERSION);
        String java = System.getProperty("java.home");
        environment.put("JAVA_HOME", java);
        environment.put("XDG_CACHE_HOME", directory.resolve(".cache").toString());
        environment.put("PATH", home.resolve("bin") + ":" + Path.of(java, "bin") + ":" + System.getenv("PATH"));
        return home;
    }

    /** Returns what it printed, once it has succeeded. */
    String run(String script) throws IOException, InterruptedException {
        Outcome outcome = attempt(script);
        assertThat(outcome.exitCode())
                .as("%s%n%s%n%s", script, outcome.out(), outcome.err())
                .isZero();
        return outcome.out();
    }

    Outcome attempt(String script) throws IOException, InterruptedException {
        Path out = Files.createTempFile("quorate", ".out");
        Path err = Files.createTempFile("quorate", ".err");
        ProcessBuilder builder = new ProcessBuilder("bash", "-euo", "pipefail", "-c", script)
                .directory(directory.toFile())
                .redirectOutput(out.toFile())
                .redirectError(err.toFile());
        builder.environment().remove("REPLICA_JAVA_OPTS");
        builder.environment().putAll(environment);
        Process process = builder.start();
        try {
            process.getOutputStream().close();
            assertThat(process.waitFor(4, TimeUnit.MINUTES))
                    .as("%s%n%s", script, Files.readString(err))
                    .isTrue();
            return new Outcome(process.exitValue(), Files.readString(out), Files.readString(err));
        } finally {
            process.descendants().forEach(ProcessHandle::destroyForcibly);
            process.destroyForcibly();
            Files.delete(out);
            Files.delete(err);
        }
    }

    /** The blocks of one language under a heading of the manual, up to the next heading. */
    static List<String> blocks(String page, String heading, String language) throws IOException {
        String text = Files.readString(CHECKOUT.resolve(page));
        assertThat(text).contains(heading + "\n");
        String section =
                text.substring(text.indexOf(heading + "\n") + heading.length()).split("\n##+ ", 2)[0];
        return Pattern.compile("(?s)```" + language + "\n(.*?)```")
                .matcher(section)
                .results()
                .map(block -> block.group(1))
                .toList();
    }

    @Override
    public void close() throws IOException, InterruptedException {
        List<ProcessHandle> running = new ArrayList<>();
        try (Stream<Path> files = Files.walk(directory)) {
            for (Path file : files.filter(path -> path.endsWith("replica.pid")).toList()) {
                new LocalReplica(0, file.getParent()).process().ifPresent(running::add);
            }
        } finally {
            ProcessStopper.kill(running);
        }
    }
}
