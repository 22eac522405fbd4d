package io.quorate.testkit.operations;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quorate.Administrator;
import io.quorate.Client;
import io.quorate.Cluster;
import io.quorate.ConfigurationException;
import io.quorate.Credentials;
import io.quorate.DeniedException;
import io.quorate.Maintenance;
import io.quorate.Progress;
import io.quorate.Replica;
import io.quorate.ReplicaStatus;
import io.quorate.scratch.FreePorts;
import io.quorate.testkit.LocalCluster;
import io.quorate.testkit.fixtures.CountingService;
import io.quorate.testkit.fixtures.Polling;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CertificatesTest {
    private static final String PASSWORD = "correct horse";

    @TempDir
    Path scratch;

    @Test
    void anExpiredClientIsDeniedUntilItIsRenewedAndExpiredReplicasServeOn() {
        try (LocalCluster cluster = LocalCluster.builder(CountingService::new)
                .set("certificate.lifetime", "1s")
                .start()) {
            Credentials ada = cluster.administrator().addClient("ada");
            Credentials bob = cluster.administrator().addClient("bob");
            cluster.administrator().revokeClient("bob");
            Instant end = cluster.administrator().renew(cluster.directory().resolve("client"));
            Polling.until("all have expired", () -> Instant.now().isAfter(end));
            cluster.restart(0);
            cluster.restart(1);
            assertThat(cluster.replica(2).status().note()).contains("replica 2 expired", "quorate renew");
            assertThatThrownBy(() -> add(ada, Duration.ofSeconds(2)))
                    .isInstanceOf(DeniedException.class)
                    .hasMessageContaining("client ada expired");

            try (Administrator administrator = Client.builder()
                    .directory(cluster.directory().resolve("admin"))
                    .set("certificate.lifetime", "90d")
                    .administer()) {
                assertThat(add(administrator.renew(ada), Polling.PATIENT)).isEqualTo(1);
                assertThatThrownBy(() -> add(administrator.renew(bob), Polling.PATIENT))
                        .isInstanceOf(DeniedException.class);
                assertThat(administrator.renew(cluster.directory(2)))
                        .isAfter(Instant.now().plus(Duration.ofDays(89)));
            }
            Replica renewed = cluster.restart(2);
            Polling.until("it votes", () -> renewed.status().state() == ReplicaStatus.State.VOTING);
            assertThat(renewed.status().note()).isEmpty();
        }
    }

    private static long add(Credentials credentials, Duration timeout) {
        try (Client client =
                Client.builder().credentials(credentials).timeout(timeout).connect()) {
            return CountingService.add(client);
        }
    }

    @Test
    void replicasRunOnKeysThatNeverTravelled() throws Exception {
        Path own = scratch.resolve("host/keys.pem");
        String first = Replica.builder().set("keys.file", own.toString()).publicKeys();
        Cluster.Builder description = Cluster.builder().replica(0, "127.0.0.1", FreePorts.next(), first);
        assertThatThrownBy(() -> description.replica(1, "127.0.0.1", 1, first)).hasMessageContaining("needs its own");
        Path home = scratch.resolve("cluster");
        description.build().writeTo(home);
        assertThat(home.resolve("replica-0/credentials.pem")).content().doesNotContain("PRIVATE", "VOTE KEY");

        Replica.Builder zero = Replica.builder().directory(home.resolve("replica-0"));
        assertThatThrownBy(() -> zero.start(new CountingService()))
                .hasMessageContainingAll("no private keys", "keys.file");
        assertThat(zero.publicKeys()).isNotEqualTo(first);
        assertThatThrownBy(() -> zero.start(new CountingService())).hasMessageContaining("not those");

        Path file = keyStore();
        KeyStore store = KeyStore.getInstance(file.toFile(), PASSWORD.toCharArray());
        assertThatThrownBy(() -> Replica.builder().keyStore(store, "wrong".toCharArray()))
                .isInstanceOf(ConfigurationException.class);
        Replica.Builder one =
                Replica.builder().keyStore(store, PASSWORD.toCharArray()).dataDirectory(scratch.resolve("data"));
        Replica.Builder fromFiles = Replica.builder().set("keys.file", file.toString());
        assertThatThrownBy(fromFiles::publicKeys).hasMessageContaining("needs a password file");
        fromFiles.set(
                "keys.password-file",
                Files.writeString(scratch.resolve("password"), "\uFEFF" + PASSWORD + "\r\n")
                        .toString());
        assertThat(fromFiles.publicKeys()).isEqualTo(one.publicKeys());

        try (Replica founder = zero.set("keys.file", own.toString()).start(new CountingService());
                Administrator administrator = Client.builder()
                        .directory(home.resolve("admin"))
                        .timeout(Polling.PATIENT)
                        .administer();
                Replica newcomer = one.credentials(
                                administrator.addReplica(1, "127.0.0.1", FreePorts.next(), one.publicKeys()))
                        .start(new CountingService());
                Client client = Client.connect(home.resolve("client"))) {
            Polling.until("it votes", () -> newcomer.status().state() == ReplicaStatus.State.VOTING);
            assertThat(CountingService.add(client.withTimeout(Polling.PATIENT))).isEqualTo(1);
        }
        assertThat(Maintenance.create()
                        .verify(home.resolve("replica-0"), entry -> {}, Progress.NONE)
                        .damage())
                .isEmpty();
    }

    private Path keyStore() throws IOException, InterruptedException {
        Path file = scratch.resolve("keys.p12");
        for (String key : List.of("quorate-link -keyalg EC -groupname secp256r1", "quorate-vote -keyalg Ed25519")) {
            List<String> command = new ArrayList<>(List.of(
                    Path.of(System.getProperty("java.home"), "bin", "keytool").toString(),
                    "-keystore",
                    file.toString(),
                    "-storepass",
                    PASSWORD));
            command.addAll(
                    List.of(("-J-XX:TieredStopAtLevel=1 -genkeypair -dname CN=replica -alias " + key).split(" ")));
            Process keytool =
                    new ProcessBuilder(command).redirectErrorStream(true).start();
            String said = new String(keytool.getInputStream().readAllBytes(), UTF_8);
            assertThat(keytool.waitFor()).as(said).isZero();
        }
        return file;
    }
}
