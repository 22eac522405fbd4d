package io.quorate.acceptance.release;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quorate.Administrator;
import io.quorate.Client;
import io.quorate.Cluster;
import io.quorate.DeniedException;
import io.quorate.Maintenance;
import io.quorate.Progress;
import io.quorate.Replica;
import io.quorate.ReplicaStatus;
import io.quorate.scratch.FreePorts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/** Makes and opens a cluster's directory with a {@link Sample} in it. Its keys guard nothing. */
final class StoredCluster {
    /** Part of what is stored, and so outside the range that other tests draw from. */
    private static final int BASE_PORT = 7400;

    private static final Duration PATIENT = Duration.ofMinutes(1);

    private interface Work {
        void with(Client client) throws IOException, SQLException;
    }

    private StoredCluster() {}

    static void make(Sample sample, Path home) throws IOException, SQLException {
        Cluster.Builder cluster =
                Cluster.builder().set("certificate.lifetime", "36500d").set("http.listen", "off");
        for (int id = 0; id < sample.replicas; id++) {
            String keys = Replica.builder()
                    .set("keys.file", home.resolve("keys-" + id + ".pem").toString())
                    .publicKeys();
            cluster.replica(id, "127.0.0.1", BASE_PORT + id, keys);
        }
        cluster.build().writeTo(home.resolve("cluster"));
        for (int id = 0; id < sample.replicas; id++) {
            Files.move(home.resolve("keys-" + id + ".pem"), home.resolve("cluster/replica-" + id + "/keys.pem"));
        }
        run(sample, home.resolve("cluster"), sample.replicas, client -> {
            try (Administrator administrator = Client.builder()
                    .directory(home.resolve("cluster/admin"))
                    .timeout(PATIENT)
                    .administer()) {
                sample.write(home.resolve("cluster"), client, 0);
                administrator.addClient("revoked", home.resolve("revoked"));
                administrator.revokeClient("revoked");
                administrator.setF(OptionalInt.of(client.status().f()));
                var unused = administrator.backup(home.resolve("backup"), sample.name(), Progress.NONE);
                while (client.status().replicas().stream().anyMatch(replica -> replica.checkpoint() == 0)) {
                    var unusedAudit = client.audit(); // A few of these make a replica checkpoint.
                }
                sample.write(home.resolve("cluster"), client, 1);
                administrator.addClient("ada", home.resolve("ada"));
            }
        });
    }

    /** @param grantsEveryone whether its release gave every identity all rights, as 1.0.0 did */
    static void check(Sample sample, Path home, boolean grantsEveryone) throws IOException, SQLException {
        Path cluster = home.resolve("cluster");
        for (int id = 0; id < sample.replicas; id++) {
            assertThat(Maintenance.create()
                            .verify(cluster.resolve("replica-" + id), entry -> {}, Progress.NONE)
                            .damage())
                    .isEmpty();
        }
        run(sample, cluster, sample.replicas, client -> {
            sample.check(cluster, client, 2);
            assertThat(client.status().view()).as("no replica had to rejoin").isEqualTo(1);
            try (Client ada = Client.connect(home.resolve("ada"));
                    Client revoked = Client.connect(home.resolve("revoked"))) {
                assertThat(ada.withTimeout(PATIENT).audit().agree()).isTrue();
                assertThatThrownBy(revoked::status).isInstanceOf(DeniedException.class);
            }
            sample.checkRights(home.resolve("ada"), grantsEveryone);
        });
        try (Stream<Path> files = Files.walk(cluster)) {
            for (Path file : files.filter(
                            path -> cluster.relativize(path).toString().startsWith("replica-"))
                    .toList()) {
                assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
                        .as("%s", file)
                        .endsWith("------");
            }
        }

        Path restored = home.resolve("restored");
        Cluster.builder()
                .replica(0, "127.0.0.1", FreePorts.next())
                .restore(home.resolve("backup"), Progress.NONE)
                .build()
                .writeTo(restored);
        run(sample, restored, 1, client -> {
            sample.check(restored, client, 1);
            try (Administrator administrator = Client.builder()
                    .directory(restored.resolve("admin"))
                    .timeout(PATIENT)
                    .administer()) {
                administrator.addClient("later", home.resolve("later"));
            }
            sample.checkRights(home.resolve("later"), grantsEveryone);
        });
    }

    private static void run(Sample sample, Path cluster, int count, Work work) throws IOException, SQLException {
        List<Replica> replicas = new ArrayList<>();
        try (Client client = Client.connect(cluster.resolve("client"))) {
            for (int id = 0; id < count; id++) {
                replicas.add(Replica.start(cluster.resolve("replica-" + id), sample.service()));
            }
            long deadline = System.nanoTime() + PATIENT.toNanos();
            while (!replicas.stream().allMatch(replica -> replica.status().state() == ReplicaStatus.State.VOTING)) {
                assertThat(System.nanoTime() - deadline).as("all vote").isNegative();
                LockSupport.parkNanos(1_000_000);
            }
            work.with(client.withTimeout(PATIENT));
        } finally {
            replicas.forEach(Replica::close);
        }
    }
}
