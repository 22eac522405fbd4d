package io.quorate.testkit;

import static io.quorate.testkit.fixtures.Polling.PATIENT;
import static java.nio.file.StandardOpenOption.APPEND;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quorate.Client;
import io.quorate.Cluster;
import io.quorate.ConfigurationException;
import io.quorate.Credentials;
import io.quorate.DeniedException;
import io.quorate.RefusedException;
import io.quorate.Replica;
import io.quorate.scratch.FreePorts;
import io.quorate.testkit.fixtures.CountingService;
import io.quorate.testkit.fixtures.Polling;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BadInputTest {
    private final LocalCluster cluster = LocalCluster.builder(CountingService::new)
            .set("request.max-bytes", "1KiB")
            .build();

    @AfterEach
    void closeCluster() {
        cluster.close();
    }

    private Replica.Builder replica(int id) {
        return Replica.builder().directory(cluster.directory(id));
    }

    /** Each file and directory, with its size and the time of its last change. */
    private static List<String> listing(Path tree) throws IOException {
        List<String> entries = new ArrayList<>();
        try (Stream<Path> paths = Files.walk(tree)) {
            for (Path path : paths.sorted().toList()) {
                entries.add(path + " " + Files.size(path) + " " + Files.getLastModifiedTime(path));
            }
        }
        return entries;
    }

    private void assertRefusedUntouched(ThrowingCallable attempt, String... words) throws IOException {
        List<String> before = listing(cluster.directory());
        assertThatThrownBy(attempt).isInstanceOf(ConfigurationException.class).hasMessageContainingAll(words);
        assertThat(listing(cluster.directory())).isEqualTo(before);
    }

    @Test
    void aRecordOfAStopThatALaterReleaseWroteIsRefusedAndKept() throws IOException {
        try (LocalCluster later =
                LocalCluster.builder(CountingService::new).replicas(1).build()) {
            Path file = Files.writeString(later.directory(0).resolve("stopped-at"), "QSTP\0\0\0\3");
            assertThatThrownBy(() -> later.start(0)).hasMessageContaining("format 3 is unknown");
            assertThat(file).exists();
        }
    }

    @Test
    void anOversizeRequestIsRefusedWithNoReplicaUp() {
        Client client = cluster.client();
        assertThatThrownBy(() -> client.invoke(new byte[1025]))
                .isInstanceOf(RefusedException.class)
                .hasMessageContaining("request.max-bytes");
        assertThat(client.submitQuery(new byte[1025])).isCompletedExceptionally();
    }

    @Test
    void aRequestPastTheReplicasOwnLimitIsRefusedToo() {
        cluster.startAll();
        try (Client client = Client.builder()
                .directory(cluster.directory().resolve("client"))
                .set("request.max-bytes", "1MiB")
                .timeout(PATIENT)
                .connect()) {
            assertThatThrownBy(() -> client.invoke(new byte[2000]))
                    .isInstanceOf(RefusedException.class)
                    .hasMessageContaining("request.max-bytes");
            assertThat(CountingService.add(client)).isEqualTo(1);
        }
    }

    @Test
    void anUnknownOrContradictorySettingTouchesNothing() throws IOException {
        Files.writeString(cluster.directory(0).resolve("quorate.properties"), "log.mod=sync\n", APPEND);
        assertRefusedUntouched(() -> cluster.start(0), "quorate.properties, line", "log.mode");
        assertRefusedUntouched(
                () -> replica(1).set("log.mode", "memory").set("log.dir", "x").start(new CountingService()),
                "contradicts");
        assertRefusedUntouched(
                () -> replica(1).set("log.mode", "memory").start(new CountingService()), "contradicts the log");
        assertRefusedUntouched(
                () -> replica(1).set("log.dir", "data").start(new CountingService()), "inside the other");
        assertRefusedUntouched(
                () -> replica(1).set("log.dir", "elsewhere").start(new CountingService()), "Move it there");
    }

    @Test
    void aPortInUseTouchesNothing() throws IOException {
        try (ServerSocket taken = new ServerSocket(cluster.port(0), 1, InetAddress.getLoopbackAddress())) {
            assertRefusedUntouched(() -> cluster.start(0), ":" + taken.getLocalPort(), "in use");
        }
        assertThat(cluster.start(0).stopped()).isNotDone();
    }

    @Test
    void aDataDirectoryInUseIsRefusedAndThePortGivenBack() throws IOException {
        cluster.start(0);
        int port = FreePorts.next();
        assertThatThrownBy(() -> replica(0).set("listen", ":" + port).start(new CountingService()))
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContaining("lock");
        new ServerSocket(port, 1, InetAddress.getLoopbackAddress()).close();
    }

    @Test
    void theDataOfAnotherReplicaOrClusterIsLeftAlone() throws IOException {
        Path data = cluster.directory(0).resolve("data");
        assertRefusedUntouched(() -> replica(1).dataDirectory(data).start(new CountingService()), "replica 0");
        Credentials stranger = Cluster.builder()
                .replica(0, "127.0.0.1", FreePorts.next())
                .build()
                .replica(0);
        assertRefusedUntouched(
                () -> Replica.builder()
                        .credentials(stranger)
                        .dataDirectory(data)
                        .start(new CountingService()),
                "another cluster");
        assertRefusedUntouched(() -> replica(0).format(), data.toString());
    }

    @Test
    void theWrongDirectoryIsNamed() throws IOException {
        assertRefusedUntouched(() -> Client.connect(cluster.directory(0)), "replica '0'", "client's");
        assertRefusedUntouched(() -> Client.connect(cluster.directory()), "credentials.pem");
        assertRefusedUntouched(() -> Client.connect(cluster.directory().resolve("absent")), "does not exist");
        assertRefusedUntouched(
                () -> Replica.start(cluster.directory().resolve("admin"), new CountingService()), "authority");
    }

    @Test
    void aClusterThatCannotWorkIsNotMade(@TempDir Path elsewhere) throws IOException {
        Supplier<Cluster.Builder> two =
                () -> Cluster.builder().replica(0, "a.invalid", 1).replica(1, "a.invalid", 2);
        assertRefusedUntouched(() -> Cluster.builder().build(), "1 to 256");
        assertRefusedUntouched(() -> two.get().replica(1, "b.invalid", 3), "id of its own");
        assertRefusedUntouched(() -> two.get().replica(2, "A.invalid", 1), "share");
        assertRefusedUntouched(() -> two.get().replica(2, "b.invalid:80", 3), "without a port");
        assertRefusedUntouched(() -> two.get().set("listen", ":9").build(), "share a host");
        assertRefusedUntouched(
                () -> two.get().set("log.dir", elsewhere.toString()).build(), "one directory for all");
        assertRefusedUntouched(() -> two.get().build().writeTo(cluster.directory()), "not empty");
    }

    @Test
    void aClientOfAnotherClusterIsDenied() {
        cluster.startAll();
        Cluster.Builder lookalike = Cluster.builder();
        cluster.ids().forEach(id -> lookalike.replica(id, "127.0.0.1", cluster.port(id)));
        try (Client client = Client.builder()
                .credentials(lookalike.build().client("client"))
                .timeout(PATIENT)
                .connect()) {
            assertThatThrownBy(client::status).isInstanceOf(DeniedException.class);
            assertThatThrownBy(() -> CountingService.add(client.withTimeout(Polling.BRIEF)))
                    .isInstanceOf(DeniedException.class)
                    .hasMessageContaining("another cluster");
        }
    }
}
