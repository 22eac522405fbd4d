package io.quorate.acceptance.processes;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.quorate.Client;
import io.quorate.Replica;
import io.quorate.acceptance.EmbeddedCommand;
import io.quorate.cli.Main;
import io.quorate.cli.TestCluster;
import io.quorate.cli.cluster.NewClusterOptions;
import io.quorate.cli.cluster.ReplicaLaunchLine;
import io.quorate.cli.io.LogConfigurator;
import io.quorate.kv.KeyValueClient;
import java.io.FileInputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Real processes that may open 256 files. */
@DisabledOnOs(OS.WINDOWS)
class DescriptorLimitIT {
    private static final int CROWD = 300;

    private final Deque<AutoCloseable> opened = new ArrayDeque<>();

    /** Replica 0 is the limited one, and is needed for every quorum. */
    @Test
    void aReplicaCheckpointsAndAcceptsWhileOthersTryToHoldAllItsDescriptors(@TempDir Path scratch) throws Exception {
        try (TestCluster cluster = new TestCluster(scratch.resolve("cluster"))) {
            String basePort = Integer.toString(cluster.basePort);
            cluster.run("init", "--base-port", basePort, "--set", "checkpoint.period=50")
                    .succeeds();
            Path log = scratch.resolve("limited.log");
            Path home = cluster.directory.directories().of(0).directory();
            Process limited = startLimited(log, Main.class, "replica", home.toString());
            try {
                cluster.run("up", "1", "2").succeeds();
                // Those two are no quorum, so `up` has not waited for replica 0 to start.
                ReadinessProbe.awaitReady(cluster.basePort + 1);
                writeThroughCheckpoints(cluster);

                crowd(cluster.basePort);
                crowd(cluster.basePort + 1);
                writeThroughCheckpoints(cluster);

                // A peer that starts now links up, and the one that it replaces in the quorum leaves.
                crowd(cluster.basePort);
                cluster.run("up", "3").succeeds();
                ReadinessProbe.awaitReady(cluster.basePort + 3 * NewClusterOptions.PORTS_PER_REPLICA + 1);
                // Another identity takes every place for a client, and goes on asking for more.
                cluster.run("client", "add", "crowd").succeeds();
                for (int i = 0; i < 150; i++) {
                    opened.push(Client.connect(cluster.directory.path().resolve("clients/crowd")));
                }
                awaitLines(log, "the limit on clients is reached", 1);
                cluster.run("down", "2").succeeds();
                crowd(cluster.basePort);
                writeThroughCheckpoints(cluster);

                ReadinessProbe.awaitReady(cluster.basePort + 1);
                assertThat(limited.isAlive()).isTrue();
                assertThat(log).content().contains("Raise `ulimit -n`").doesNotContain("Too many open files");
            } finally {
                limited.destroyForcibly().waitFor();
            }
        }
    }

    @Test
    void fourReplicasInOneJvmShareTheLimitAndAcceptAgainAfterTheirEmbedderExhaustsIt(@TempDir Path scratch)
            throws Exception {
        try (TestCluster cluster = new TestCluster(scratch.resolve("cluster"))) {
            String basePort = Integer.toString(cluster.basePort);
            cluster.run("init", "--base-port", basePort, "--set", "checkpoint.period=50")
                    .succeeds();
            Path log = scratch.resolve("limited.log");
            Process limited =
                    startLimited(log, Embedder.class, cluster.directory.path().toString());
            try {
                List<Integer> ports = IntStream.range(0, 4)
                        .mapToObj(id -> cluster.basePort + id * NewClusterOptions.PORTS_PER_REPLICA)
                        .toList();
                for (int port : ports) {
                    ReadinessProbe.awaitReady(port + 1);
                }
                // The embedder goes first, while the replicas are idle and so open no file.
                limited.getOutputStream().write('x');
                limited.getOutputStream().flush();
                awaitLines(log, Embedder.EXHAUSTED, 1);
                opened.push(new Socket(InetAddress.getLoopbackAddress(), cluster.basePort));
                opened.push(new Socket(InetAddress.getLoopbackAddress(), cluster.basePort + 1));
                awaitLines(log, "Cannot accept a connection", 2);
                limited.getOutputStream().close();
                ReadinessProbe.awaitReady(cluster.basePort + 1);

                for (int port : ports) {
                    crowd(port);
                    crowd(port + 1);
                }
                writeThroughCheckpoints(cluster);
                for (int port : ports) {
                    ReadinessProbe.awaitReady(port + 1);
                }
            } finally {
                limited.destroyForcibly().waitFor();
            }
        }
    }

    @AfterEach
    void closeConnections() throws Exception {
        while (!opened.isEmpty()) {
            opened.pop().close();
        }
    }

    /** Runs four replicas. From the first byte of its input to the end of it, it holds every descriptor that is free. */
    static final class Embedder {
        static final String EXHAUSTED = "No descriptor is left.";

        private Embedder() {}

        public static void main(String[] arguments) throws IOException {
            LogConfigurator.showProgress(true);
            for (int id = 0; id < 4; id++) {
                Path home = Path.of(arguments[0], "replica-" + id);
                var unused = Replica.start(home, EmbeddedCommand.service(home).get());
            }
            if (System.in.read() < 0) {
                return;
            }
            List<InputStream> files = new ArrayList<>();
            // The replicas count descriptors now and then, and the one that they count with must be taken too.
            for (int round = 0; round < 20; round++) {
                try {
                    while (files.size() < 256) {
                        files.add(new FileInputStream("/dev/null"));
                    }
                } catch (FileNotFoundException noneLeft) {
                    LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(10));
                }
            }
            System.out.println(EXHAUSTED);
            System.in.readAllBytes();
            for (InputStream file : files) {
                file.close();
            }
        }
    }

    private static void awaitLines(Path log, String text, int count) throws IOException, InterruptedException {
        long deadlineNanos = System.nanoTime() + TimeUnit.MINUTES.toNanos(1);
        while (Files.readAllLines(log).stream()
                        .filter(line -> line.contains(text))
                        .count()
                < count) {
            assertThat(System.nanoTime() - deadlineNanos)
                    .as(Files.readString(log))
                    .isNegative();
            Thread.sleep(20);
        }
    }

    private static Process startLimited(Path log, Class<?> main, String... arguments) throws IOException {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        List<String> command = new ArrayList<>(List.of("sh", "-c", "ulimit -n 256 && exec \"$@\"", "sh", java));
        command.addAll(List.of("-XX:TieredStopAtLevel=1", "-cp", ReplicaLaunchLine.classPath(), main.getName()));
        command.addAll(List.of(arguments));
        return new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
    }

    /** Half of them say nothing, and half stall after the first byte of a handshake. */
    private void crowd(int port) throws IOException {
        for (int i = 0; i < CROWD; i++) {
            Socket socket = new Socket(InetAddress.getLoopbackAddress(), port);
            opened.push(socket);
            if (i % 2 == 0) {
                socket.getOutputStream().write(0x16);
            }
        }
    }

    /** With a client that connects now. */
    private static void writeThroughCheckpoints(TestCluster cluster) {
        long before = checkpoint(cluster);
        try (Client client = Client.connect(cluster.directory.client())) {
            KeyValueClient store = new KeyValueClient(client.withTimeout(Duration.ofSeconds(60)));
            for (int i = 0; i < 150; i++) {
                store.put("key " + i, "value");
            }
        }
        assertThat(checkpoint(cluster)).isGreaterThan(before);
    }

    /** Under the crowd one connection may take longer than the status waits for a single replica, so it asks again. */
    private static long checkpoint(TestCluster cluster) {
        long deadlineNanos = System.nanoTime() + TimeUnit.MINUTES.toNanos(1);
        while (System.nanoTime() - deadlineNanos < 0) {
            JsonNode replica = cluster.run("status", "--json").json().at("/replicas/0");
            if (!replica.get("state").asText().equalsIgnoreCase("down")) {
                return replica.get("checkpoint").asLong();
            }
        }
        throw new AssertionError("Replica 0 never gave its status.");
    }
}
