package io.quorate.testkit.operations;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quorate.Audit;
import io.quorate.Client;
import io.quorate.ConfigurationException;
import io.quorate.Maintenance;
import io.quorate.Progress;
import io.quorate.Service;
import io.quorate.testkit.LocalCluster;
import io.quorate.testkit.fixtures.CountingService;
import io.quorate.testkit.fixtures.LargeSnapshotCounter;
import io.quorate.testkit.fixtures.Polling;
import io.quorate.testkit.fixtures.StoppedReplicaFiles;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Phaser;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SkipCommandTest {
    private final Maintenance maintenance = Maintenance.create();

    @TempDir
    Path scratch;

    @Test
    void aRequestThatStopsEveryReplicaIsSkippedAlikeOnAll() throws IOException {
        // Those that stop first could otherwise take with them the votes that the others need to decide.
        Phaser together = new Phaser(4);
        Runnable poison = () -> {
            if (together.getPhase() == 0) {
                together.arriveAndAwaitAdvance();
            }
            throw new StackOverflowError();
        };
        try (LocalCluster cluster =
                LocalCluster.builder(() -> new LargeSnapshotCounter(poison)).start()) {
            Client client = cluster.client().withTimeout(Polling.PATIENT);
            Polling.untilVoting(cluster);
            CountingService.add(client);
            CompletableFuture<byte[]> poisoned = client.submit(LargeSnapshotCounter.POISON);
            for (int id : cluster.ids()) {
                assertThatThrownBy(cluster.replica(id).stopped()::join).hasMessageContaining("position 2");
            }

            assertThatThrownBy(() -> skip(cluster, 1, true)).hasMessageContaining("only by [2]");
            List<Path> orders = skip(cluster, 2, true);
            Files.delete(orders.get(3));
            StoppedReplicaFiles.of(cluster.directory(), 3).wipe();

            cluster.start(0);
            cluster.start(1);
            cluster.start(2);
            assertThatThrownBy(poisoned::join).hasMessageContaining("position 2 skipped");
            assertThat(CountingService.add(client)).isEqualTo(2);
            assertThatThrownBy(cluster.start(3).stopped()::join).hasMessageContaining("position 2");

            assertThat(skip(cluster, 2, true)).allMatch(Files::exists);
            StoppedReplicaFiles.of(cluster.directory(), 3).wipe();
            cluster.start(3);
            Polling.untilVoting(cluster);
            Audit audit = client.audit();
            assertThat(audit.digests()).hasSize(4);
            assertThat(audit.agree()).isTrue();
        }
    }

    @Test
    void aRequestThatHasRunIsNotSkipped() throws IOException {
        AtomicBoolean failing = new AtomicBoolean(true);
        try (LocalCluster cluster = LocalCluster.builder(
                        () -> failing.get() ? new LargeSnapshotCounter() : new LargeSnapshotCounter(() -> {}))
                .replicas(1)
                .set("checkpoint.period", "10")
                .start()) {
            var unused = cluster.client().submit(LargeSnapshotCounter.POISON);
            assertThatThrownBy(cluster.replica(0).stopped()::join).hasMessageContaining("position 1");
            assertThatThrownBy(cluster.restart(0).stopped()::join).hasMessageContaining("position 1");
            assertThat(maintenance
                            .verify(cluster.directory(0), entry -> {}, Progress.NONE)
                            .notes())
                    .anyMatch(note -> note.contains("stopped by the request at position 1"));

            failing.set(false);
            cluster.start(0);
            CountingService.add(cluster.client());
            assertThatThrownBy(() -> skip(cluster, 1, false)).hasMessageContaining("locked");
            cluster.stop(0);
            assertThatThrownBy(() -> skip(cluster, 1, true)).hasMessageContaining("may have run");

            cluster.start(0);
            for (int i = 0; i < 20; i++) {
                CountingService.add(cluster.client());
            }
            cluster.stop(0);
            assertThatThrownBy(() -> skip(cluster, 1, false)).hasMessageContaining("would fork the state");
            assertThat(StoppedReplicaFiles.of(cluster.directory(), 0).files(".skip"))
                    .isEmpty();
        }
    }

    @Test
    void aRequestThatFailsOnlyOnReplayIsNotSkipped() {
        Iterator<Service> services = List.<Service>of(new LargeSnapshotCounter(() -> {}), new LargeSnapshotCounter())
                .iterator();
        try (LocalCluster cluster =
                LocalCluster.builder(services::next).replicas(1).start()) {
            cluster.client().withTimeout(Polling.PATIENT).invoke(LargeSnapshotCounter.POISON);
            assertThatThrownBy(cluster.restart(0).stopped()::join).hasMessageContaining("position 1");

            assertThatThrownBy(() -> skip(cluster, 1, true)).hasMessageContaining("may have run");
        }
    }

    @Test
    void aRequestThatStoppedOnlyOneReplicaIsNotSkipped() {
        Iterator<Service> services = List.of(
                        new CountingService(), new CountingService(), new CountingService(), new LargeSnapshotCounter())
                .iterator();
        try (LocalCluster cluster = LocalCluster.builder(services::next).start()) {
            Polling.untilVoting(cluster);
            cluster.client().invoke(LargeSnapshotCounter.POISON);
            assertThatThrownBy(cluster.replica(3).stopped()::join).hasMessageContaining("position 1");
            cluster.ids().forEach(cluster::stop);

            assertThatThrownBy(() -> skip(cluster, 1, true)).hasMessageContaining("may have given its caller a result");
        }
    }

    @Test
    void aLiarCannotHaveAnAcknowledgedCommandSkipped() throws IOException {
        CompletableFuture<Void> acknowledged = new CompletableFuture<>();
        Runnable poison = () -> {
            acknowledged.join();
            throw new StackOverflowError();
        };
        Iterator<Service> services = List.<Service>of(
                        new LargeSnapshotCounter(poison),
                        new LargeSnapshotCounter(poison),
                        new LargeSnapshotCounter(() -> {}),
                        new LargeSnapshotCounter(() -> {}))
                .iterator();
        try (LocalCluster cluster = LocalCluster.builder(services::next).start()) {
            Polling.untilVoting(cluster);
            cluster.client().withTimeout(Polling.PATIENT).invoke(LargeSnapshotCounter.POISON);
            acknowledged.complete(null);
            assertThatThrownBy(cluster.replica(0).stopped()::join).hasMessageContaining("position 1");
            assertThatThrownBy(cluster.replica(1).stopped()::join).hasMessageContaining("position 1");
            cluster.ids().forEach(cluster::stop);

            // Replica 2 gave the result together with replica 3, and now claims that the command stopped it.
            Path honest = cluster.directory(0).resolve("stopped-at");
            Files.copy(honest, cluster.directory(2).resolve("stopped-at"), StandardCopyOption.REPLACE_EXISTING);
            assertThatThrownBy(() -> skip(cluster, 1, true)).hasMessageContaining("may have given its caller a result");
        }
    }

    @Test
    void aLiarThatNamesALaterInstanceCannotHaveACommandSkipped() throws Exception {
        try (LocalCluster cluster = LocalCluster.builder(CountingService::new).start()) {
            CountingService.add(cluster.client().withTimeout(Polling.PATIENT));
            cluster.ids().forEach(cluster::stop);

            // A record of format 1, which says that position 1 is in an instance that nobody has reached.
            byte[] clusterId = StoppedReplicaFiles.of(cluster.directory(), 0)
                    .genesis()
                    .id()
                    .toBytes();
            ByteBuffer stop =
                    ByteBuffer.allocate(56).putInt(0x51535450).putInt(1).put(clusterId);
            Files.write(
                    cluster.directory(0).resolve("stopped-at"),
                    stop.putLong(1000).putLong(1).array());
            assertThatThrownBy(() -> skip(cluster, 1, true)).hasMessageContaining("rule out a liar");
        }
    }

    @Test
    void aForgedOrForeignOrderIsRefused() throws IOException {
        try (LocalCluster ours =
                        LocalCluster.builder(CountingService::new).replicas(1).build();
                LocalCluster theirs =
                        LocalCluster.builder(CountingService::new).replicas(1).build()) {
            Path order = skip(ours, 6, false).get(0);

            StoppedReplicaFiles.flip(order, 47);
            assertThatThrownBy(ours::startAll)
                    .isInstanceOf(ConfigurationException.class)
                    .hasMessageContaining("did not sign");
            StoppedReplicaFiles.flip(order, 7);
            assertThatThrownBy(ours::startAll).hasMessageContaining("format 0 is unknown");
            Files.copy(skip(theirs, 6, false).get(0), order, StandardCopyOption.REPLACE_EXISTING);
            assertThatThrownBy(ours::startAll).hasMessageContaining("another cluster");

            List<Path> replicas = List.of(theirs.directory(0));
            assertThatThrownBy(() -> maintenance.skip(ours.directory().resolve("admin"), 7, replicas, false))
                    .hasMessageContaining("different clusters");
            assertThatThrownBy(() -> maintenance.skip(theirs.directory().resolve("client"), 7, replicas, false))
                    .hasMessageContaining("authority");
        }
    }

    private List<Path> skip(LocalCluster cluster, long position, boolean checked) {
        List<Path> replicas = cluster.ids().stream().map(cluster::directory).toList();
        return maintenance.skip(cluster.directory().resolve("admin"), position, replicas, checked);
    }
}
