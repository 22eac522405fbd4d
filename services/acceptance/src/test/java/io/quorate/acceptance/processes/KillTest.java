package io.quorate.acceptance.processes;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.quorate.Client;
import io.quorate.cli.TestCluster;
import io.quorate.fleet.local.ProcessStopper;
import io.quorate.kv.KeyValueClient;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KillTest {
    private static final int WRITERS = 4;

    private final Queue<Long> sums = new ConcurrentLinkedQueue<>();
    private final Semaphore acknowledged = new Semaphore(0);
    private volatile boolean stopping;

    @Test
    void everyIncrementCountsOnceThroughKillsOfTheLeaderAndOfAll(@TempDir Path scratch) throws Exception {
        ExecutorService pool = Executors.newFixedThreadPool(WRITERS);
        try (TestCluster cluster = new TestCluster(scratch.resolve("cluster"))) {
            cluster.up().succeeds();
            try (Client client = Client.connect(cluster.directory.client())) {
                KeyValueClient store = new KeyValueClient(client.withTimeout(Duration.ofSeconds(90)));
                List<Future<?>> writers = new ArrayList<>();
                for (int i = 0; i < WRITERS; i++) {
                    writers.add(pool.submit(() -> increment(store)));
                }
                awaitProgress();

                int leader =
                        cluster.run("status", "--json").json().get("leader").asInt();
                ProcessStopper.kill(cluster.processes(leader));
                awaitProgress();
                JsonNode status = cluster.run("status", "--json").succeeds().json();
                assertThat(status.get("leader").asInt()).isNotEqualTo(leader);
                assertThat(status.at("/replicas/" + leader + "/state").asText()).isEqualTo("down");
                cluster.run("kv", "put", "secret key", "secret value").succeeds();
                assertThat(cluster.directory.directories().of((leader + 1) % 4).log())
                        .content()
                        .contains("Leader " + leader + " was replaced because", "check its log")
                        .doesNotContain("secret", "KEY");

                ProcessStopper.kill(cluster.processes());
                assertThat(cluster.run("up", "--json").succeeds().json().get("started"))
                        .hasSize(4);
                awaitProgress();

                stopping = true;
                for (Future<?> writer : writers) {
                    writer.get();
                }
            }
            assertThat(sums.stream().sorted().toList())
                    .isEqualTo(LongStream.rangeClosed(1, sums.size()).boxed().toList());
            assertThat(cluster.run("kv", "get", "n").out()).isEqualTo(sums.size() + "\n");
            JsonNode audit = cluster.run("audit", "--json").succeeds().json();
            assertThat(audit.get("agree").asBoolean()).isTrue();
            assertThat(audit.get("replicas")).hasSize(4);
        } finally {
            stopping = true;
            pool.shutdownNow();
        }
    }

    private void increment(KeyValueClient store) {
        while (!stopping) {
            sums.add(store.add(new byte[] {'n'}, 1));
            acknowledged.release();
        }
    }

    private void awaitProgress() throws InterruptedException {
        acknowledged.drainPermits();
        assertThat(acknowledged.tryAcquire(40, 90, TimeUnit.SECONDS)).isTrue();
    }
}
