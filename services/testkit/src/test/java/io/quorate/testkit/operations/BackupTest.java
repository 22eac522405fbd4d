package io.quorate.testkit.operations;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quorate.Audit;
import io.quorate.Backup;
import io.quorate.Client;
import io.quorate.Cluster;
import io.quorate.ConfigurationException;
import io.quorate.FaultModel;
import io.quorate.Maintenance;
import io.quorate.Progress;
import io.quorate.Replica;
import io.quorate.ReplicaStatus;
import io.quorate.crypto.Digest;
import io.quorate.durability.backup.FileMaintenance;
import io.quorate.membership.Member;
import io.quorate.membership.View;
import io.quorate.testkit.LocalCluster;
import io.quorate.testkit.fixtures.CountingService;
import io.quorate.testkit.fixtures.LargeSnapshotCounter;
import io.quorate.testkit.fixtures.Polling;
import io.quorate.testkit.fixtures.RestoredCluster;
import io.quorate.testkit.fixtures.StoppedReplicaFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BackupTest {
    private final Maintenance maintenance = Maintenance.create();

    @TempDir
    Path scratch;

    @Test
    void aRestoredClusterGoesOnAndSurvivesAWipeBeforeItsFirstCheckpoint() throws IOException {
        Path file = scratch.resolve("backup");
        Backup backup;
        try (LocalCluster cluster = LocalCluster.builder(LargeSnapshotCounter::new)
                .set("request.max-bytes", "1KiB")
                .start()) {
            Client client = cluster.client().withTimeout(Polling.PATIENT);
            CountingService.add(client);
            CountingService.add(client);
            backup = client.backup(file, "ballast", Progress.NONE);
            CountingService.add(client);

            assertThatThrownBy(() -> client.backup(file, "", Progress.NONE))
                    .isInstanceOf(ConfigurationException.class)
                    .hasMessageContaining("exists");
        }
        assertThat(StoppedReplicaFiles.tree(scratch)).containsExactly(scratch, file);
        assertThat(Files.getPosixFilePermissions(file)).isEqualTo(PosixFilePermissions.fromString("rw-------"));
        assertThat(maintenance.describe(file)).isEqualTo(backup);
        assertThat(backup.service()).contains("ballast");

        try (RestoredCluster restored = new RestoredCluster(file, scratch.resolve("new"), 4)) {
            assertThat(CountingService.number(restored.client.invoke(LargeSnapshotCounter.POSITION)))
                    .isGreaterThan(backup.position() + 1_000_000_000);
            assertThat(CountingService.add(restored.client)).isEqualTo(3);

            requireNonNull(restored.replicas.get(2)).close();
            StoppedReplicaFiles.of(scratch.resolve("new"), 2).wipe();
            Replica wiped = restored.start(2);
            Polling.until("it votes", () -> wiped.status().state() == ReplicaStatus.State.VOTING);

            Audit audit = restored.client.audit();
            assertThat(audit.digests()).hasSize(4);
            assertThat(audit.agree()).isTrue();
        }
        for (Path replica : StoppedReplicaFiles.directories(scratch.resolve("new"), 0, 2)) {
            assertThat(maintenance.verify(replica, entry -> {}, Progress.NONE).damage())
                    .isEmpty();
        }
    }

    @Test
    void laterCheckpointsDoNotPushOutTheOneThatWasOrdered() {
        try (LocalCluster cluster = LocalCluster.builder(CountingService::new)
                .replicas(1)
                .set("checkpoint.period", "1")
                .start()) {
            Client client = cluster.client().withTimeout(Polling.PATIENT);
            Backup backup = client.backup(scratch.resolve("backup"), "", (task, done, total) -> {
                for (int i = 0; i < 10; i++) {
                    CountingService.add(client);
                }
            });

            assertThat(backup.position()).isEqualTo(1);
        }
    }

    @Test
    void aSenderThatStopsIsReplaced() {
        Path file = scratch.resolve("backup");
        try (LocalCluster cluster =
                LocalCluster.builder(LargeSnapshotCounter::new).start()) {
            Set<String> senders = new HashSet<>();
            cluster.client().backup(file, "", (task, done, total) -> {
                if (task.startsWith("Fetching") && senders.add(task) && senders.size() == 1) {
                    cluster.stop(Integer.parseInt(task.replaceAll("\\D", "")));
                }
            });

            assertThat(senders).hasSizeGreaterThan(1);
        }
        assertThat(maintenance.verify(file, entry -> {}, Progress.NONE).damage())
                .isEmpty();
    }

    @Test
    void aCutExtendedOrAlteredBackupIsRefused() throws IOException {
        Path file = scratch.resolve("backup");
        try (LocalCluster cluster =
                LocalCluster.builder(CountingService::new).replicas(1).start()) {
            cluster.client().backup(file, "tally", Progress.NONE);
        }
        byte[] whole = Files.readAllBytes(file);
        List<byte[]> variants = new ArrayList<>();
        variants.add(Arrays.copyOf(whole, whole.length + 1));
        for (int i = 0; i < whole.length; i++) {
            byte[] altered = whole.clone();
            altered[i] ^= 1;
            variants.add(altered);
            variants.add(Arrays.copyOf(whole, i));
        }

        View first = View.first(FaultModel.CRASH, List.of(new Member(0, "localhost", 1, Digest.ZERO, new byte[32])));
        for (byte[] variant : variants) {
            Files.write(file, variant);
            assertThatThrownBy(() -> new FileMaintenance().seed(file, first, Progress.NONE))
                    .isInstanceOf(ConfigurationException.class)
                    .hasMessageContaining(file.toString());
        }

        Files.write(file, whole);
        Cluster checked =
                RestoredCluster.describe(2).restore(file, Progress.NONE).build();
        StoppedReplicaFiles.flip(file, whole.length - 1);
        assertThatThrownBy(() -> checked.writeTo(scratch.resolve("new"))).hasMessageContaining("has changed");
        assertThat(scratch.resolve("new")).doesNotExist();
        assertThat(maintenance.verify(file, entry -> {}, Progress.NONE).damage())
                .singleElement()
                .asString()
                .contains("digest");
    }
}
