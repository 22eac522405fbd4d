package io.quorate.testkit;

import static io.quorate.testkit.fixtures.Polling.BRIEF;
import static io.quorate.testkit.fixtures.Polling.PATIENT;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quorate.Audit;
import io.quorate.Client;
import io.quorate.Cluster;
import io.quorate.ClusterStatus;
import io.quorate.Command;
import io.quorate.FaultModel;
import io.quorate.LocalFailureException;
import io.quorate.Query;
import io.quorate.Replica;
import io.quorate.ReplicaStatus;
import io.quorate.ReplicaStatus.State;
import io.quorate.Service;
import io.quorate.UnavailableException;
import io.quorate.scratch.FreePorts;
import io.quorate.testkit.fixtures.CountingService;
import io.quorate.testkit.fixtures.Polling;
import io.quorate.testkit.fixtures.PortForwarder;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LocalClusterTest {
    @Test
    void servesWithoutItsFirstLeaderWhateverTheIds() {
        try (LocalCluster cluster =
                LocalCluster.builder(CountingService::new).ids(5, 9, 12, 40).build()) {
            List.of(9, 12, 40).forEach(cluster::start);
            Client client = cluster.client().withTimeout(PATIENT);
            assertThat(CountingService.add(client)).isEqualTo(1);
            ClusterStatus status = client.status();
            assertThat(status.leader()).isIn(9, 12, 40);
            assertThat(status.replicas()).extracting(ReplicaStatus::id).containsExactly(5, 9, 12, 40);
            assertThat(status.replicas().get(0).state()).isEqualTo(State.DOWN);
            assertThat(client.audit().digests()).containsOnlyKeys(9, 12, 40);
        }
    }

    @Test
    void aClientMadeBeforeAnyReplicaFailsCleanlyAndThenWorks() {
        try (LocalCluster cluster = LocalCluster.builder(CountingService::new).build()) {
            Client client = cluster.client().withTimeout(PATIENT);
            for (int i = 0; i < 2; i++) {
                assertThatThrownBy(() -> CountingService.add(client.withTimeout(BRIEF)))
                        .isInstanceOfSatisfying(
                                UnavailableException.class,
                                e -> assertThat(e.mayHaveRun()).isFalse());
            }
            assertThatThrownBy(client::status).isInstanceOf(UnavailableException.class);
            cluster.startAll();
            assertThat(CountingService.add(client)).isEqualTo(1);
        }
    }

    @Test
    void aHundredThreadsShareTwoClientsWithOneIdentity() throws Exception {
        ExecutorService threads = Executors.newFixedThreadPool(100);
        try (LocalCluster cluster = LocalCluster.builder(CountingService::new).start()) {
            List<Client> clients = List.of(cluster.client(), cluster.client());
            List<Callable<Long>> calls = IntStream.range(0, 2000)
                    .<Callable<Long>>mapToObj(
                            i -> () -> CountingService.add(clients.get(i % 2).withTimeout(PATIENT)))
                    .toList();
            Set<Long> counts = new HashSet<>();
            for (Future<Long> call : threads.invokeAll(calls)) {
                counts.add(call.get());
            }
            assertThat(counts).hasSize(2000).allMatch(count -> count >= 1 && count <= 2000);
            assertThat(cluster.client("alice").withTimeout(PATIENT).invoke(new byte[] {CountingService.WHO}))
                    .asString(UTF_8)
                    .isEqualTo("alice");
        } finally {
            threads.shutdown();
        }
    }

    @Test
    void carriesTheLargestRequestAndReply() {
        try (LocalCluster cluster = LocalCluster.builder(CountingService::new)
                .set("memory.heap", "1GiB")
                .start()) {
            byte[] largest = new byte[16 << 20];
            new Random(1).nextBytes(largest);
            largest[0] = CountingService.ECHO;
            byte[] reply = cluster.client().withTimeout(PATIENT).invoke(largest);
            assertThat(Arrays.mismatch(reply, largest)).isEqualTo(-1);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"sync", "unsynced", "memory"})
    void aRestartedReplicaReturnsInEveryLogMode(String mode) {
        try (LocalCluster cluster =
                LocalCluster.builder(CountingService::new).set("log.mode", mode).start()) {
            Client client = cluster.client().withTimeout(PATIENT);
            Polling.untilVoting(cluster);
            assertThat(CountingService.add(client)).isEqualTo(1);
            cluster.restart(0);
            assertThat(CountingService.add(client)).isEqualTo(2);
            Polling.untilVoting(cluster);
            Audit audit = client.audit();
            assertThat(audit.agree()).isTrue();
            assertThat(audit.digests()).hasSize(4);
            assertThat(Files.exists(cluster.directory(0).resolve("data"))).isEqualTo(!mode.equals("memory"));
            if (!mode.equals("memory")) {
                cluster.ids().forEach(cluster::stop);
                cluster.startAll();
                assertThat(CountingService.read(client)).isEqualTo(2);
            }
        }
    }

    @Test
    void threeReplicasOfTheCrashModelOutliveTheirLeader() {
        try (LocalCluster cluster = LocalCluster.builder(CountingService::new)
                .replicas(3)
                .faultModel(FaultModel.CRASH)
                .start()) {
            Client client = cluster.client().withTimeout(PATIENT);
            Polling.untilVoting(cluster);
            CountingService.add(client);
            cluster.stop(client.status().leader());
            assertThat(CountingService.add(client)).isEqualTo(2);
        }
    }

    @Test
    void listensOnOneAddressAndIsReachedAtAnother(@TempDir Path data) throws Exception {
        int advertised = FreePorts.next();
        int bound = FreePorts.next();
        Cluster cluster = Cluster.builder().replica(3, "localhost", advertised).build();
        try (PortForwarder forwarder = new PortForwarder(advertised, bound);
                Replica replica = Replica.builder()
                        .credentials(cluster.replica(3))
                        .dataDirectory(data)
                        .set("listen", "127.0.0.1:" + bound)
                        .format()
                        .start(new CountingService());
                Client client = Client.builder()
                        .credentials(cluster.client("app"))
                        .timeout(PATIENT)
                        .connect()) {
            assertThat(CountingService.add(client)).isEqualTo(1);
            assertThat(data.resolve("log")).isNotEmptyDirectory();
        }
    }

    @Test
    void bytesThatAreNoFrameDisturbNobody() throws IOException {
        try (LocalCluster cluster =
                LocalCluster.builder(CountingService::new).replicas(1).start()) {
            Client client = cluster.client().withTimeout(PATIENT);
            CountingService.add(client);
            try (Socket stalled = new Socket(InetAddress.getLoopbackAddress(), cluster.port(0));
                    Socket browser = new Socket(InetAddress.getLoopbackAddress(), cluster.port(0))) {
                browser.getOutputStream().write("GET / HTTP/1.1\r\n\r\n".getBytes(UTF_8));
                assertThat(browser.getInputStream().readAllBytes()).hasSizeLessThan(100);
                assertThat(CountingService.add(client)).isEqualTo(2);
            }
        }
    }

    @Test
    void aLocalFailureStopsTheReplicaAndFreesItsPortAndFiles() {
        AtomicBoolean broken = new AtomicBoolean(true);
        Service failing = new Service() {
            @Override
            public byte[] execute(Command command) {
                throw new LocalFailureException("the database is gone", new IOException());
            }

            @Override
            public byte[] query(Query query) {
                return CountingService.ADD;
            }

            @Override
            public void snapshot(OutputStream out) throws IOException {
                new CountingService().snapshot(out);
            }

            @Override
            public void restore(InputStream in) {}
        };
        try (LocalCluster cluster = LocalCluster.builder(
                        () -> broken.getAndSet(false) ? failing : new CountingService())
                .replicas(1)
                .start()) {
            CompletableFuture<byte[]> call =
                    cluster.client().withTimeout(PATIENT).submit(CountingService.ADD);
            assertThat(cluster.replica(0).stopped())
                    .failsWithin(PATIENT)
                    .withThrowableThat()
                    .withStackTraceContaining("the database is gone");
            assertThat(cluster.replica(0).status().state()).isEqualTo(State.DOWN);
            cluster.start(0);
            assertThat(CountingService.number(call.join())).isEqualTo(1);
        }
    }
}
