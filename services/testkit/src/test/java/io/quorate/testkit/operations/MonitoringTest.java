package io.quorate.testkit.operations;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.quorate.Client;
import io.quorate.Cluster;
import io.quorate.ConfigurationException;
import io.quorate.Replica;
import io.quorate.atomicfiles.FileTrees;
import io.quorate.scratch.FreePorts;
import io.quorate.testkit.LocalCluster;
import io.quorate.testkit.fixtures.CountingService;
import io.quorate.testkit.fixtures.HttpAnswer;
import io.quorate.testkit.fixtures.LargeSnapshotCounter;
import io.quorate.testkit.fixtures.Polling;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MonitoringTest {
    @TempDir
    Path scratch;

    private static LocalCluster served() {
        return LocalCluster.builder(CountingService::new)
                .set("http.listen", "127.0.0.1")
                .set("checkpoint.period", "8")
                .start();
    }

    private static void awaitReady(LocalCluster cluster, int id) {
        Polling.until(
                "replica " + id + " is ready",
                () -> HttpAnswer.get(cluster.port(id), "/ready").status() == 200);
    }

    @Test
    void metricsAndProbesFollowTheGroup() throws IOException {
        try (LocalCluster cluster = served()) {
            Client client = cluster.client().withTimeout(Polling.PATIENT);
            IntStream.range(0, 20).forEach(i -> CountingService.add(client));
            var unused = client.query(new byte[0]);
            int port = cluster.port(1);
            awaitReady(cluster, 1);
            Polling.until("all is counted", () -> {
                HttpAnswer now = HttpAnswer.get(port, "/metrics");
                return now.sum("quorate_requests_total") >= 20
                        && now.sum("quorate_executed") >= 20
                        && now.sum("quorate_checkpoint_seconds_count") > 0;
            });
            HttpAnswer metrics = HttpAnswer.get(port, "/metrics");
            for (String stage : List.of("ordering", "agreement", "log_sync", "execution")) {
                assertThat(metrics.sum("quorate_" + stage + "_seconds_count"))
                        .as(stage)
                        .isPositive();
            }
            assertThat(metrics.sum("quorate_batch_requests_sum")).isGreaterThanOrEqualTo(20);
            assertThat(metrics.sum("quorate_clients")).isEqualTo(1);
            assertThat(metrics.text()).containsPattern("quorate_rejected_total\\{.*peer=\"3\"");

            String manual = Files.readString(Path.of("..", "..", "docs", "reference", "metrics.md"));
            assertThat(Pattern.compile("(?m)^# TYPE (\\w+?)(_max)? ")
                            .matcher(metrics.text())
                            .results()
                            .map(type -> type.group(1)))
                    .hasSizeGreaterThan(20)
                    .allSatisfy(name -> assertThat(manual).contains("`" + name + "`"));

            cluster.stop(client.status().leader() == 1 ? 2 : client.status().leader());
            CountingService.add(client);
            Polling.until(
                    "the change is counted",
                    () -> HttpAnswer.get(port, "/metrics").sum("quorate_leader_changes_total") >= 1);
            cluster.stop(3);
            Polling.until(
                    "it misses its quorum",
                    () -> HttpAnswer.get(port, "/ready").text().contains("quorum"));
            assertThat(HttpAnswer.get(port, "/ready").status()).isEqualTo(503);
            assertThat(HttpAnswer.get(port, "/live").status()).isEqualTo(200);
            assertThat(HttpAnswer.get(port, "/").text()).contains("Not ready", "not heard");
        }
    }

    @Test
    void aTransferShowsItsProgressAndIsNotReady() throws IOException {
        try (LocalCluster cluster = LocalCluster.builder(LargeSnapshotCounter::new)
                .set("http.listen", "127.0.0.1")
                .set("checkpoint.period", "4")
                .set("transfer.rate", "256KiB")
                .start()) {
            cluster.stop(3);
            FileTrees.delete(cluster.directory(3).resolve("data"));
            Client client = cluster.client().withTimeout(Polling.PATIENT);
            IntStream.range(0, 16).forEach(i -> CountingService.add(client));
            cluster.start(3);

            Polling.until("a part has come", () -> {
                HttpAnswer now = HttpAnswer.get(cluster.port(3), "/metrics");
                double received = now.sum("quorate_transfer_received_bytes");
                return received > 0
                        && received < LargeSnapshotCounter.BYTES
                        && now.sum("quorate_transfer_size_bytes") > LargeSnapshotCounter.BYTES;
            });
            assertThat(HttpAnswer.get(cluster.port(3), "/ready").status()).isEqualTo(503);
        }
    }

    @Test
    void aRollingRestartUnderLoadFailsNoCall() {
        try (LocalCluster cluster = served()) {
            Client client = cluster.client();
            AtomicBoolean rolling = new AtomicBoolean(true);
            List<CompletableFuture<Long>> callers = Stream.generate(() -> CompletableFuture.supplyAsync(
                            () -> {
                                long calls = 0;
                                for (; rolling.get(); calls++) {
                                    CountingService.add(client);
                                }
                                return calls;
                            },
                            task -> new Thread(task).start()))
                    .limit(4)
                    .toList();
            try {
                for (int id : cluster.ids()) {
                    long before = cluster.replica(id).status().executed();
                    cluster.stop(id);
                    Replica other = cluster.replica((id + 1) % 4);
                    Polling.until("calls go on without it", () -> other.status().executed() > before + 20);
                    cluster.start(id);
                    awaitReady(cluster, id);
                }
            } finally {
                rolling.set(false);
            }
            long calls = callers.stream().mapToLong(CompletableFuture::join).sum();
            assertThat(CountingService.add(client)).isEqualTo(calls + 1);
        }
    }

    @Test
    void anEmbeddersRegistryHasTheMetersWhileTheReplicaRuns() {
        int port = FreePorts.next();
        Cluster.builder().replica(5, "127.0.0.1", port).build().writeTo(scratch);
        MeterRegistry registry = new SimpleMeterRegistry();
        registry.counter("own").increment();
        for (int run = 0; run < 2; run++) {
            try (Replica replica = Replica.builder()
                            .directory(scratch.resolve("replica-5"))
                            .meterRegistry(registry)
                            .start(new CountingService());
                    Client client = Client.connect(scratch.resolve("client"))) {
                CountingService.add(client.withTimeout(Polling.PATIENT));
                System.gc(); // Micrometer holds what it measures only weakly.
                assertThat(registry.get("quorate.requests")
                                .tag("replica", "5")
                                .functionCounter()
                                .count())
                        .isPositive();
                Polling.until(
                        "it shows",
                        () -> registry.get("quorate.executed").gauge().value() > 0);
                assertThat(HttpAnswer.get(port, "/live").status())
                        .as("the default port")
                        .isEqualTo(200);
            }
            assertThat(registry.getMeters())
                    .extracting(meter -> meter.getId().getName())
                    .containsExactly("own");
            assertThat(registry.isClosed()).isFalse();
        }
    }

    @Test
    void aRegistryThatThrowsStopsNoReplica() {
        try (LocalCluster cluster =
                LocalCluster.builder(CountingService::new).replicas(2).build()) {
            AtomicBoolean threw = new AtomicBoolean();
            MeterRegistry registry = new SimpleMeterRegistry();
            registry.config().onMeterAdded(meter -> {
                if ("1".equals(meter.getId().getTag("peer"))) {
                    threw.set(true);
                    throw new IllegalStateException("too many tags");
                }
            });
            try (Replica replica = Replica.builder()
                    .directory(cluster.directory(0))
                    .meterRegistry(registry)
                    .start(new CountingService())) {
                cluster.start(1);
                Polling.until("it has thrown", threw::get);
                assertThat(CountingService.add(cluster.client().withTimeout(Polling.PATIENT)))
                        .isEqualTo(1);
            }
        }
    }

    @Test
    void aTakenPortForHttpStopsAStartOnlyIfItWasAskedFor() throws IOException {
        int port = FreePorts.run(4);
        Cluster.builder()
                .replica(0, "127.0.0.1", port)
                .replica(1, "127.0.0.1", port + 1)
                .build()
                .writeTo(scratch);
        Replica.Builder second = Replica.builder().directory(scratch.resolve("replica-1"));
        try (Replica first = Replica.start(scratch.resolve("replica-0"), new CountingService());
                ServerSocket taken = new ServerSocket(port + 2, 1, InetAddress.getLoopbackAddress())) {
            second.start(new CountingService()).close();
            assertThatThrownBy(() -> second.set("http.listen", "127.0.0.1").start(new CountingService()))
                    .isInstanceOf(ConfigurationException.class)
                    .hasMessageContaining(":" + (port + 2));
        }
    }
}
