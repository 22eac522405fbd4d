package io.quorate.acceptance.processes;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.Client;
import io.quorate.Replica;
import io.quorate.acceptance.EmbeddedCommand;
import io.quorate.cli.TestCluster;
import io.quorate.cli.cluster.NewClusterOptions;
import io.quorate.cli.cluster.ReplicaLaunchLine;
import io.quorate.cli.io.LogConfigurator;
import io.quorate.kv.KeyValueClient;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.security.Security;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.slf4j.LoggerFactory;

/** Only Linux answers at every address of 127.0.0.0/8. */
@EnabledOnOs(OS.LINUX)
class NewAddressesIT {
    private static final int REPLICAS = 4;

    @Test
    void aRollingRestartOntoNewAddressesFailsNoCall(@TempDir Path scratch) throws Exception {
        try (TestCluster cluster = new TestCluster(scratch.resolve("cluster"))) {
            String basePort = Integer.toString(cluster.basePort);
            cluster.run("init", "--base-port", basePort, "--hosts", "r0.invalid,r1.invalid,r2.invalid,r3.invalid")
                    .succeeds();
            Path log = scratch.resolve("embedder.log");
            Process embedder = new ProcessBuilder(
                            Path.of(System.getProperty("java.home"), "bin", "java")
                                    .toString(),
                            "-XX:TieredStopAtLevel=1",
                            "-Djdk.net.hosts.file=" + scratch.resolve("hosts"),
                            "-cp",
                            ReplicaLaunchLine.classPath(),
                            Embedder.class.getName(),
                            cluster.directory.path().toString(),
                            basePort)
                    .redirectErrorStream(true)
                    .redirectOutput(log.toFile())
                    .start();
            try {
                boolean ended = embedder.waitFor(3, TimeUnit.MINUTES);
                assertThat(ended && embedder.exitValue() == 0)
                        .as(Files.readString(log))
                        .isTrue();
            } finally {
                embedder.destroyForcibly().waitFor();
            }
        }
    }

    /**
     * Has all the replicas and a client in one JVM, which remembers every answer and every failure for ever. So nothing
     * passes by waiting for the cache, and even a replica's own name is stale when it starts again.
     */
    static final class Embedder {
        private final Path hostsFile = Path.of(System.getProperty("jdk.net.hosts.file"));
        private final String[] hosts = {"", "", "", ""};
        private final Replica[] replicas = new Replica[REPLICAS];
        private final Path cluster;
        private final int basePort;

        private Embedder(Path cluster, int basePort) {
            this.cluster = cluster;
            this.basePort = basePort;
        }

        public static void main(String[] arguments) {
            Security.setProperty("networkaddress.cache.ttl", "-1");
            Security.setProperty("networkaddress.cache.negative.ttl", "-1");
            LogConfigurator.showProgress(true);
            int exitCode = 1;
            try {
                new Embedder(Path.of(arguments[0]), Integer.parseInt(arguments[1])).run();
                exitCode = 0;
            } catch (Exception | AssertionError e) {
                LoggerFactory.getLogger(Embedder.class).error("The rolling restart failed", e);
            } finally {
                Runtime.getRuntime().halt(exitCode);
            }
        }

        private void run() throws Exception {
            for (int id = 0; id < REPLICAS; id++) {
                name(id, "127.0.1." + (id + 1));
            }
            for (int id = 0; id < REPLICAS; id++) {
                start(id, Replica.builder());
            }
            for (int id = 0; id < REPLICAS; id++) {
                awaitReady(id);
            }
            try (Client client = Client.connect(cluster.resolve("client"))) {
                KeyValueClient store = new KeyValueClient(client.withTimeout(Duration.ofSeconds(20)));
                store.put("started", "yes");
                AtomicBoolean restarting = new AtomicBoolean(true);
                CompletableFuture<Long> calls = CompletableFuture.supplyAsync(() -> count(store, restarting));
                int[] upThenDown = {0, 1, 2, 3, 3, 2, 1, 0};
                for (int step = 0; step < upThenDown.length && !calls.isDone(); step++) {
                    String address = "127.0.2." + (step + 1);
                    // On the way up each is told where to listen, and on the way down it must look its own name up.
                    Replica.Builder builder = Replica.builder();
                    move(upThenDown[step], address, step < REPLICAS ? builder.set("listen", address) : builder, store);
                }
                restarting.set(false);
                long made = calls.get();
                if (store.add("n", 0) != made) {
                    throw new AssertionError("The count is not that of the " + made + " calls.");
                }
            }
        }

        private static long count(KeyValueClient store, AtomicBoolean restarting) {
            long calls = 0;
            for (; restarting.get(); calls++) {
                store.add("n", 1);
            }
            return calls;
        }

        /** As with a pod, the name leads nowhere while the replica is away. */
        private void move(int id, String address, Replica.Builder builder, KeyValueClient store)
                throws IOException, InterruptedException {
            name(id, "");
            replicas[id].close();
            store.put("without", "replica " + id);
            name(id, address);
            start(id, builder);
            // Loopback still has the old address, where a replica could stay unnoticed.
            new Socket(address, basePort + id * NewClusterOptions.PORTS_PER_REPLICA).close();
            awaitReady(id);
        }

        private void name(int id, String address) throws IOException {
            hosts[id] = address.isEmpty() ? "" : address + " r" + id + ".invalid";
            Path next = Files.writeString(hostsFile.resolveSibling("hosts.next"), String.join("\n", hosts) + "\n");
            Files.move(next, hostsFile, StandardCopyOption.ATOMIC_MOVE);
        }

        private void start(int id, Replica.Builder builder) throws IOException {
            Path home = cluster.resolve("replica-" + id);
            replicas[id] =
                    builder.directory(home).start(EmbeddedCommand.service(home).get());
        }

        private void awaitReady(int id) throws InterruptedException {
            ReadinessProbe.awaitReady(basePort + id * NewClusterOptions.PORTS_PER_REPLICA + 1);
        }
    }
}
