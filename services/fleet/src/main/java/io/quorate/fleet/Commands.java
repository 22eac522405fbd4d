package io.quorate.fleet;

import static java.util.Objects.requireNonNull;

import io.quorate.ConfigurationException;
import io.quorate.ReplicaStatus;
import io.quorate.fleet.local.ExternalPrograms;
import io.quorate.fleet.local.ReplicaDirectories;
import io.quorate.text.DecodedText;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A provisioner that runs the operator's own commands to place, start and stop replicas. No shell is involved. The
 * fleet's journal records this class's name, so renaming it would strand a step that an earlier release had begun.
 */
final class Commands implements Provisioner {
    private static final Pattern PLACEHOLDER = Pattern.compile("\\{(id|host|port|directory)}");

    /**
     * The allowed host names. None can be mistaken for an option, or has a special meaning to a remote shell that ssh
     * starts.
     */
    private static final Pattern HOST = Pattern.compile("[A-Za-z0-9_:][A-Za-z0-9._:%-]{0,252}");

    private static final Pattern ADDRESS = Pattern.compile("(?:\\[(.+)]|([^:]+)):(\\d{1,5})");
    private static final int KEPT_BYTES = 4096;

    private final List<String> place;
    private final List<List<String>> start;
    private final List<List<String>> stop;
    private final Duration patience;

    Commands(List<String> place, List<List<String>> start, List<List<String>> stop, Duration patience) {
        this.place = checked("place", List.of(place)).get(0);
        this.start = checked("start", start);
        this.stop = checked("stop", stop);
        this.patience = patience;
        if (place.stream()
                .anyMatch(word -> PLACEHOLDER.matcher(word.replace("{id}", "")).find())) {
            throw new ConfigurationException("The place command comes before there is a site, so it has only {id}.");
        }
    }

    private static List<List<String>> checked(String name, List<List<String>> commands) {
        if (commands.isEmpty()
                || commands.stream()
                        .anyMatch(words -> words.isEmpty() || words.get(0).isBlank())) {
            throw new ConfigurationException("The " + name + " command names no program.");
        }
        return commands.stream().map(List::copyOf).toList();
    }

    @Override
    public InetSocketAddress place(int id, List<ReplicaStatus> present) throws IOException, InterruptedException {
        String line = run(place, Map.of("id", Integer.toString(id)))
                .strip()
                .lines()
                .reduce("", (earlier, later) -> later.strip());
        Matcher address = ADDRESS.matcher(line);
        if (address.matches()) {
            String host = Objects.requireNonNullElse(address.group(1), address.group(2));
            int port = Integer.parseInt(address.group(3));
            if (HOST.matcher(host).matches() && port >= 1 && port <= 65_535) {
                return InetSocketAddress.createUnresolved(host, port);
            }
        }
        throw new IOException("The place command must print HOST:PORT last, and printed '" + printable(line) + "'.");
    }

    @Override
    public void start(Site site) throws IOException, InterruptedException {
        runAll(start, site);
    }

    @Override
    public void stop(Site site) throws IOException, InterruptedException {
        runAll(stop, site);
    }

    private void runAll(List<List<String>> commands, Site site) throws IOException, InterruptedException {
        if (!HOST.matcher(site.host()).matches()) {
            throw new IOException("'" + printable(site.host()) + "' is no host name.");
        }
        Map<String, String> values = Map.of(
                "id", Integer.toString(site.id()),
                "host", site.host(),
                "port", Integer.toString(site.port()),
                "directory", site.directory().toAbsolutePath().toString());
        for (List<String> command : commands) {
            run(command, values);
        }
    }

    /**
     * Runs one command, and returns the last 4 KiB of its standard output. The output goes to a file, because a daemon
     * that the command starts would keep a pipe open.
     */
    private String run(List<String> template, Map<String, String> values) throws IOException, InterruptedException {
        List<String> words = template.stream()
                .map(word -> PLACEHOLDER
                        .matcher(word)
                        .replaceAll(name -> Matcher.quoteReplacement(requireNonNull(values.get(name.group(1))))))
                .toList();
        Path scratch = Files.createTempDirectory("quorate-fleet-");
        try {
            Path out = scratch.resolve("out");
            Path err = scratch.resolve("err");
            Process process = ExternalPrograms.ofUser(words)
                    .redirectOutput(out.toFile())
                    .redirectError(err.toFile())
                    .start();
            process.getOutputStream().close();
            awaitExit(process, words);
            if (process.exitValue() != 0) {
                throw new IOException(printable(words + " exited with " + process.exitValue() + ": " + end(err)));
            }
            return end(out);
        } finally {
            ReplicaDirectories.delete(scratch);
        }
    }

    private void awaitExit(Process process, List<String> words) throws IOException, InterruptedException {
        try {
            if (!process.waitFor(patience.toMillis(), TimeUnit.MILLISECONDS)) {
                throw new IOException(printable(words + " did not end within " + patience.toSeconds() + " s."));
            }
        } finally {
            if (process.isAlive()) {
                List<ProcessHandle> children = process.descendants().toList();
                process.destroyForcibly();
                children.forEach(ProcessHandle::destroyForcibly);
            }
        }
    }

    private static String end(Path file) throws IOException {
        try (InputStream in = Files.newInputStream(file)) {
            in.skipNBytes(Math.max(0, Files.size(file) - KEPT_BYTES));
            return DecodedText.decode(in.readNBytes(KEPT_BYTES));
        }
    }

    private static String printable(String text) {
        return text.replaceAll("\\p{C}+", " ").strip();
    }
}
