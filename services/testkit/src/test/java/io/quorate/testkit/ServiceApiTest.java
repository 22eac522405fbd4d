package io.quorate.testkit;

import static io.quorate.testkit.fixtures.MailboxService.bytes;
import static io.quorate.testkit.fixtures.MailboxService.text;
import static io.quorate.testkit.fixtures.Polling.PATIENT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quorate.Administrator;
import io.quorate.Client;
import io.quorate.Cluster;
import io.quorate.ConfigurationException;
import io.quorate.DeniedException;
import io.quorate.DirectCall;
import io.quorate.Progress;
import io.quorate.Replica;
import io.quorate.ReplicaStatus;
import io.quorate.UnavailableException;
import io.quorate.scratch.FreePorts;
import io.quorate.testkit.fixtures.MailboxService;
import io.quorate.testkit.fixtures.Polling;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The optional parts of the API, on real sockets and files. */
class ServiceApiTest {
    private final List<MailboxService> copies = new CopyOnWriteArrayList<>();

    @TempDir
    Path scratch;

    private LocalCluster start() {
        LocalCluster cluster = LocalCluster.builder(() -> {
                    MailboxService copy = new MailboxService();
                    copies.add(copy);
                    return copy;
                })
                .set("checkpoint.period", "8")
                .start();
        Polling.untilVoting(cluster);
        return cluster;
    }

    private static String diary(Client client) {
        return text(client.query(new byte[0]));
    }

    @Test
    void aParkedCommandHoldsUpNoOtherAndSurvivesARestartOfAll() {
        try (LocalCluster cluster = start()) {
            Client client = cluster.client().withTimeout(PATIENT);
            CompletableFuture<byte[]> first = client.submit(bytes("take"), PATIENT);
            CompletableFuture<byte[]> second = client.submit(bytes("take"), PATIENT);
            for (int i = 0; i < 20; i++) {
                assertThat(text(client.invoke(bytes("who")))).isEqualTo(String.valueOf(client.session()));
            }
            cluster.ids().forEach(cluster::stop);
            assertThat(copies).hasSize(4).allMatch(copy -> copy.closes.get() == 1);
            cluster.startAll();

            Client other = cluster.client().withTimeout(PATIENT);
            String large = "x".repeat(100_000);
            assertThat(text(other.invoke(bytes("put " + large)))).isEqualTo("true");
            other.invoke(bytes("deny"));
            assertThat(text(first.join())).isEqualTo(large);
            assertThatThrownBy(second::join).hasCauseInstanceOf(DeniedException.class);
            assertThat(text(client.invoke(bytes("sleep 200"), PATIENT))).isEqualTo("awake");
        }
    }

    @Test
    void theServiceHearsOfCancelledCallsAndOfSessionsThatEnd() {
        try (LocalCluster cluster = start()) {
            Client watcher = cluster.client().withTimeout(PATIENT);
            Client client = cluster.client().withTimeout(PATIENT);
            assertThat(client.session()).isZero();
            CompletableFuture<byte[]> cancelled = client.submit(bytes("take"), PATIENT);
            Polling.until("the call is parked", () -> diary(watcher).startsWith("1 waiting"));
            cancelled.cancel(false);
            Polling.until("the call is abandoned", () -> diary(watcher).equals("0 waiting, abandoned"));

            CompletableFuture<byte[]> left = client.submit(bytes("take"), PATIENT);
            long session = Long.parseLong(text(client.invoke(bytes("who"))));
            client.close();
            assertThatThrownBy(left::join).hasCauseInstanceOf(UnavailableException.class);
            Polling.until(
                    "the session ends",
                    () -> diary(watcher).equals("0 waiting, abandoned, abandoned, ended " + session));
        }
    }

    @Test
    void aDirectCallIsAnsweredFromAnotherThreadOrFailsWithItsConnection() {
        try (LocalCluster cluster = start()) {
            Client client = cluster.client("ada").withTimeout(PATIENT);
            Polling.until(
                    "all replicas answer",
                    () -> client.status().replicas().stream()
                            .allMatch(row -> row.state() == ReplicaStatus.State.VOTING));
            assertThat(client.replicas()).containsExactly(0, 1, 2, 3);
            CompletableFuture<byte[]> answered = client.submitTo(2, bytes("one"));
            CompletableFuture<byte[]> lost = client.submitTo(1, bytes("two"));
            Polling.until(
                    "both arrive",
                    () -> !copies.get(2).held.isEmpty() && !copies.get(1).held.isEmpty());
            DirectCall call = copies.get(2).held.get(0);
            call.reply(bytes(call.caller() + " said " + text(call.payload())));
            assertThat(text(answered.join())).isEqualTo("ada said one");
            assertThatThrownBy(client.submitTo(2, new byte[0])::join).hasRootCauseMessage("empty");
            assertThatThrownBy(client.submitTo(9, new byte[1])::join).hasCauseInstanceOf(UnavailableException.class);

            cluster.stop(1);
            assertThatThrownBy(lost::join).hasMessageContaining("connection to replica 1 was lost");
            assertThatThrownBy(client.submitTo(1, new byte[1])::join).hasMessageContaining("did not run");
            client.close();
            Polling.until("the service hears", () -> copies.get(2).disconnected.equals(List.of(call.connection())));
        }
    }

    @Test
    void theAdministratorNarrowsBackupsAndARestoredClusterEndsTheOldSessions() {
        Path file = scratch.resolve("backup");
        long session;
        try (LocalCluster cluster = start();
                Administrator administrator = Client.builder()
                        .directory(cluster.directory().resolve("admin"))
                        .timeout(PATIENT)
                        .administer()) {
            Client client = cluster.client().withTimeout(PATIENT);
            assertThatThrownBy(() -> client.invoke(bytes("keeper me"))).isInstanceOf(DeniedException.class);
            administrator.invoke(bytes("keeper bob"));
            assertThatThrownBy(() -> client.backup(file, "", Progress.NONE)).isInstanceOf(DeniedException.class);
            cluster.client("bob").withTimeout(PATIENT).backup(scratch.resolve("bob"), "", Progress.NONE);
            // A later session than the first, whose end must not be able to hand it anything.
            Client taker = cluster.client().withTimeout(PATIENT);
            var unused = taker.submit(bytes("take"), PATIENT);
            session = Long.parseLong(text(taker.invoke(bytes("who"))));
            administrator.backup(file, "", Progress.NONE);
        }
        Path home = scratch.resolve("restored");
        Cluster.builder()
                .replica(0, "127.0.0.1", FreePorts.next())
                .restore(file, Progress.NONE)
                .build()
                .writeTo(home);
        try (Replica replica = Replica.start(home.resolve("replica-0"), new MailboxService());
                Client client = Client.connect(home.resolve("client")).withTimeout(PATIENT)) {
            Polling.until("the old session ends", () -> diary(client).contains("abandoned, ended " + session));
            assertThat(diary(client)).doesNotContain("bequeathed");
            assertThat(replica.stopped()).isNotDone();
        }
    }

    @Test
    void aServiceWhoseReplicaCannotStartIsClosed() {
        MailboxService service = new MailboxService();
        assertThatThrownBy(() -> Replica.start(scratch, service)).isInstanceOf(ConfigurationException.class);
        assertThat(service.closes).hasValue(1);
    }

    @Test
    void aServiceWithTimersAndParkedCommandsPassesTheCheck() {
        List<String> commands = List.of("take", "put a", "put b", "deny", "sleep 1", "sleep 900", "stumble", "who");
        ServiceCheck.of(MailboxService::new, random -> bytes(commands.get(random.nextInt(commands.size()))))
                .queries(random -> new byte[0])
                .seeds(0, 4)
                .run();
    }
}
