package io.quorate.acceptance.processes;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.Cluster;
import io.quorate.Progress;
import io.quorate.Replica;
import io.quorate.cli.TestCluster;
import io.quorate.fleet.local.ReplicaDirectories;
import io.quorate.kv.KeyValueStore;
import io.quorate.testkit.LocalCluster;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What `up` makes of the remains of a kill or a power cut. */
class UnfinishedClustersIT {
    @TempDir
    Path scratch;

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aKilledRestoreIsRefusedAndCanBeRepeated(boolean mountPoint) throws Exception {
        Path backup = scratch.resolve("backup");
        try (LocalCluster old =
                LocalCluster.builder(KeyValueStore::new).replicas(1).start()) {
            old.client().backup(backup, "kv", Progress.NONE);
        }
        Path live = Files.createDirectory(scratch.resolve("live"));
        Path killed = scratch.resolve("killed");
        if (mountPoint) {
            Files.createDirectory(live.resolve("cluster"));
        }
        try (TestCluster cluster = new TestCluster(killed.resolve("cluster"))) {
            // A copy that is taken in mid-write holds what a kill at that moment would leave.
            Cluster.builder()
                    .replica(0, "127.0.0.1", cluster.basePort)
                    .replica(1, "127.0.0.1", cluster.basePort + 10)
                    .restore(backup, (task, done, total) -> {
                        if (task.equals("Writing replica 1") && Files.notExists(killed)) {
                            copy(live, killed);
                        }
                    })
                    .build()
                    .writeTo(live.resolve("cluster"));

            cluster.up().fails(2, "restore");
            cluster.run("restore", backup.toString(), "--replicas", "1", "--base-port", "" + cluster.basePort)
                    .succeeds();
            try (Stream<Path> files = Files.walk(killed)) {
                assertThat(files.map(Path::toString))
                        .noneMatch(name -> name.matches(".*(unfinished|draft|replica-1).*"));
            }
            cluster.run("up").succeeds();
            cluster.run("audit").succeeds();
        }
    }

    @Test
    void dataNeverStartsUnderAnotherService() throws Exception {
        try (TestCluster cluster = new TestCluster(scratch.resolve("cluster"))) {
            cluster.run("init", "--service", "tuples", "--replicas", "1", "--base-port", "" + cluster.basePort)
                    .succeeds();
            Path home = cluster.directory.directories().of(0).directory();
            Path settings = home.resolve("quorate.properties");
            String whole = Files.readString(settings);

            Files.writeString(settings, "");
            cluster.run("up").fails(2, "quorate.properties is empty");
            Files.delete(settings);
            cluster.run("up").fails(2, "quorate.properties is missing");
            Files.writeString(settings, "format=1\n");
            cluster.run("up").fails(2, "quorate.properties names no service", "QUORATE_SERVICE");

            Files.writeString(settings, whole);
            cluster.run("up").succeeds();
            cluster.run("down").succeeds();
            Files.writeString(settings, "format=1\n");
            cluster.run("up").fails(2, "belongs to the service", "TupleSpaceService");

            // A program chooses its service itself, and the command then keeps to that choice.
            Files.writeString(settings, whole);
            Replica.start(home, new KeyValueStore()).close();
            cluster.run("up").fails(2, "belongs to the service", "KeyValueStore");
            ReplicaDirectories.delete(home.resolve("data/log/service"));
            cluster.run("up").succeeds();
        }
    }

    private static void copy(Path from, Path to) {
        try (Stream<Path> paths = Files.walk(from)) {
            for (Path path : paths.toList()) {
                Files.copy(path, to.resolve(from.relativize(path)));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
