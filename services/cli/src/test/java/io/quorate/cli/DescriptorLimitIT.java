package io.quorate.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.Client;
import io.quorate.kv.KeyValueClient;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Replica 0 may open 256 files, and is needed for every quorum. */
@DisabledOnOs(OS.WINDOWS)
class DescriptorLimitIT {
    private static final int CROWD = 300;

    private final Deque<AutoCloseable> opened = new ArrayDeque<>();

    @Test
    void aReplicaCheckpointsAndAcceptsWhileOthersTryToHoldAllItsDescriptors(@TempDir Path scratch) throws Exception {
        try (TestCluster cluster = new TestCluster(scratch.resolve("cluster"))) {
            String basePort = Integer.toString(cluster.basePort);
            cluster.run("init", "--base-port", basePort, "--set", "checkpoint.period=50")
                    .succeeds();
            Path log = scratch.resolve("limited.log");
            Process limited = startLimited(cluster.directory.homes().of(0).directory(), log);
            try {
                cluster.run("up", "1", "2").succeeds();
                writeThroughCheckpoints(cluster);

                crowd(cluster.basePort);
                crowd(cluster.basePort + 1);
                writeThroughCheckpoints(cluster);

                // A peer that starts now links up, and the one that it replaces in the quorum leaves.
                crowd(cluster.basePort);
                cluster.run("up", "3").succeeds();
                Probes.awaitReady(cluster.basePort + 3 * ClusterOptions.PORTS_PER_REPLICA + 1);
                cluster.run("down", "2").succeeds();
                crowd(cluster.basePort);
                writeThroughCheckpoints(cluster);

                Probes.awaitReady(cluster.basePort + 1);
                assertThat(limited.isAlive()).isTrue();
                assertThat(log).content().contains("Raise `ulimit -n`").doesNotContain("Too many open files");
            } finally {
                limited.destroyForcibly().waitFor();
                while (!opened.isEmpty()) {
                    opened.pop().close();
                }
            }
        }
    }

    private static Process startLimited(Path home, Path log) throws IOException {
        List<String> command = new ArrayList<>(List.of("sh", "-c", "ulimit -n 256 && exec \"$@\"", "sh"));
        command.addAll(OwnCommand.words());
        command.addAll(List.of("replica", home.toString()));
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

    private static long checkpoint(TestCluster cluster) {
        return cluster.run("status", "--json")
                .json()
                .at("/replicas/0/checkpoint")
                .asLong();
    }
}
