package io.quorate.acceptance.manual;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quorate.acceptance.EmbeddedCommand;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.TimeUnit;

/**
 * Runs in this JVM the commands that {@code quorate.sh} is given. A call is a directory of files, and the socket carries
 * only its name and the exit code.
 */
final class ShellCommandBridge implements AutoCloseable {
    /** These end their JVM, handle its signals or share its streams with a child. */
    private static final Set<String> NEED_A_JVM = Set.of("replica", "demo", "ycsb", "lock", "elect");

    private static final int NAME_BYTES = 8;

    private final Path calls;
    private final int basePort;
    private final HostedReplicas replicas = new HostedReplicas();
    private final ServerSocket server = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    private final ExecutorService threads = ManualTimeouts.threads();

    ShellCommandBridge(Path calls, int basePort) throws IOException {
        this.calls = calls;
        this.basePort = basePort;
        threads.execute(this::accept);
    }

    int port() {
        return server.getLocalPort();
    }

    @Override
    public void close() throws IOException, InterruptedException {
        server.close();
        threads.shutdownNow();
        replicas.close();
        if (!threads.awaitTermination(ManualTimeouts.FOR_A_STEP.toSeconds(), TimeUnit.SECONDS)) {
            throw new AssertionError("A command is still running after its frame has ended.");
        }
    }

    private void accept() {
        try {
            while (true) {
                Socket socket = server.accept();
                threads.execute(() -> answer(socket));
            }
        } catch (IOException e) {
            // It has been closed.
        }
    }

    private void answer(Socket socket) {
        try (socket) {
            socket.setSoTimeout((int) ManualTimeouts.FOR_A_STEP.toMillis());
            String name = new String(socket.getInputStream().readNBytes(NAME_BYTES), UTF_8);
            if (name.matches("\\w+")) {
                socket.getOutputStream().write((run(calls.resolve(name)) + "\n").getBytes(UTF_8));
            }
        } catch (IOException e) {
            // A shim that gets no answer fails its frame.
        }
    }

    private String run(Path call) throws IOException {
        List<String> fields = List.of(Files.readString(call.resolve("words")).split("\0", -1));
        Path directory = Path.of(fields.get(0));
        List<String> words = fields.subList(3, fields.size() - 1);
        if (needsJvm(words)) {
            return "launch";
        }
        EmbeddedCommand command = new EmbeddedCommand(
                directory,
                directory.resolve(fields.get(1)),
                basePort,
                fields.get(2).isEmpty() ? replicas : null);
        try (InputStream in = Files.newInputStream(call.resolve("in"));
                OutputStream out = Files.newOutputStream(call.resolve("out"));
                PrintStream err = new PrintStream(Files.newOutputStream(call.resolve("err")), true, UTF_8)) {
            return Integer.toString(command.run(words, in, out, err));
        }
    }

    private static boolean needsJvm(List<String> words) {
        try {
            return words.stream().anyMatch(NEED_A_JVM::contains)
                    && EmbeddedCommand.parse(words).stream().anyMatch(NEED_A_JVM::contains);
        } catch (RuntimeException e) {
            return false; // The command itself says what is wrong.
        }
    }
}
