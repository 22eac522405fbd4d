package io.quorate.testkit.operations;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quorate.Administrator;
import io.quorate.Client;
import io.quorate.Cluster;
import io.quorate.Command;
import io.quorate.Credentials;
import io.quorate.Maintenance;
import io.quorate.Progress;
import io.quorate.Query;
import io.quorate.RefusedException;
import io.quorate.Replica;
import io.quorate.ReplicaStatus;
import io.quorate.Service;
import io.quorate.UnavailableException;
import io.quorate.codec.MalformedException;
import io.quorate.membership.View;
import io.quorate.protocol.batch.BatchHeader;
import io.quorate.protocol.vote.QuorumCertificate;
import io.quorate.protocol.vote.ViewChain;
import io.quorate.protocol.vote.ViewLookupPage;
import io.quorate.protocol.vote.ViewProof;
import io.quorate.protocol.vote.VoteSubject;
import io.quorate.scratch.FreePorts;
import io.quorate.testkit.LocalCluster;
import io.quorate.testkit.fixtures.CountingService;
import io.quorate.testkit.fixtures.FixedPageServer;
import io.quorate.testkit.fixtures.Polling;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.assertj.core.api.ThrowableAssert;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Changes of the members, over real sockets and files. */
class MembershipTest {
    @TempDir
    Path scratch;

    @Test
    void growsToSevenLosesTwoAndRestarts() {
        try (LocalCluster cluster = LocalCluster.builder(CountingService::new).start()) {
            Client client = cluster.client().withTimeout(Polling.PATIENT);
            assertThat(CountingService.add(client)).isEqualTo(1);
            List.of(4, 5, 6).forEach(cluster::add);
            Polling.untilVoting(cluster);

            cluster.stop(0);
            cluster.stop(4);
            assertThat(CountingService.add(client)).isEqualTo(2);
            cluster.ids().forEach(cluster::stop);
            List.of(6, 5, 3, 2, 1).forEach(cluster::start);

            assertThat(CountingService.add(client)).isEqualTo(3);
            assertThat(client.status().f()).isEqualTo(2);
        }
    }

    @Test
    void unsafeChangesAreRefusedWithTheReasonAndRepeatsAreHarmless() {
        try (LocalCluster cluster = LocalCluster.builder(CountingService::new)
                .set("leader.timeout", "1m")
                .start()) {
            Administrator admin = cluster.administrator();
            Polling.untilVoting(cluster);
            admin.setF(OptionalInt.of(1));
            admin.setF(OptionalInt.of(1));
            assertThat(admin.removeReplica(9)).isFalse();
            admin.lead(2);
            assertThat(admin.status().leader()).isEqualTo(2);
            Polling.untilVoting(cluster);
            long view = admin.status().view();

            refused(() -> admin.setF(OptionalInt.of(2)), "n >= 3f+1 = 7");
            refused(() -> admin.removeReplica(0), "n >= 3f+1 = 4");
            refused(() -> admin.addReplica(1, "127.0.0.1", 9), "already");
            refused(() -> admin.addReplica(4, "127.0.0.1", cluster.port(1)), "same address");
            refused(() -> admin.replaceReplica(9), "no replica 9");
            refused(() -> admin.raiseServiceVersion(0), "never goes back");
            cluster.stop(3);
            refused(() -> admin.replaceReplica(0), "only [1, 2] would be up");
            refused(() -> admin.lead(3), "cannot lead");

            assertThat(admin.status().view()).isEqualTo(view);
            assertThat(CountingService.add(cluster.client().withTimeout(Polling.PATIENT)))
                    .isEqualTo(1);
        }
    }

    @Test
    void weightsMakeASmallQuorumAndEndWithAChangeOfNUnlessItGivesNewOnes() {
        try (LocalCluster cluster = LocalCluster.builder(CountingService::new)
                .replicas(6)
                .set("leader.timeout", "1m")
                .start()) {
            Administrator admin = cluster.administrator();
            Polling.untilVoting(cluster);
            refused(() -> admin.weigh(Set.of(0)), "2f = 2 different members");
            assertThat(admin.bestPlacement().presentCommandLatency()).isPresent();
            admin.place(1, Set.of(1, 4));
            assertThat(admin.status().leader()).isEqualTo(1);
            assertThat(admin.status().heavy()).containsExactly(1, 4);

            admin.removeReplica(5, Set.of(1, 2));
            cluster.stop(0);
            cluster.stop(4);
            assertThat(CountingService.add(cluster.client().withTimeout(Polling.PATIENT)))
                    .isEqualTo(1);
            assertThat(admin.status().isQuorum(List.of(1, 2, 3))).isTrue();
            assertThat(admin.status().isQuorum(List.of(0, 1, 1, 3, 5))).isFalse();

            admin.removeReplica(4);
            assertThat(admin.status().heavy()).isEmpty();
        }
    }

    @Test
    void aRemovedReplicaStopsByItselfAndDoesNotStartAgain() {
        try (LocalCluster cluster =
                LocalCluster.builder(CountingService::new).replicas(6).start()) {
            Replica leader = cluster.replica(0);
            Polling.untilVoting(cluster);
            cluster.stop(5);

            assertThat(cluster.administrator().removeReplica(5)).isTrue();
            assertThat(cluster.administrator().removeReplica(0)).isTrue();

            assertThat(leader.stopped()).succeedsWithin(Polling.PATIENT);
            assertThat(cluster.start(5).stopped()).as("one that was down").succeedsWithin(Polling.PATIENT);
            assertThatThrownBy(() -> cluster.start(0)).hasMessageContaining("has been removed");
            assertThat(CountingService.add(cluster.client().withTimeout(Polling.PATIENT)))
                    .isEqualTo(1);
        }
    }

    @Test
    void aClientThatWasOfflineFindsTheGroupAndRejectsAForgedAnswer() throws IOException, MalformedException {
        try (LocalCluster cluster =
                LocalCluster.builder(CountingService::new).replicas(1).start()) {
            Credentials offline = cluster.administrator().addClient("offline");
            Client online = cluster.client().withTimeout(Polling.PATIENT);
            assertThat(CountingService.add(online)).isEqualTo(1);
            int http = FreePorts.next();
            Replica.builder()
                    .credentials(cluster.administrator().addReplica(7, "127.0.0.1", FreePorts.next()))
                    .set("http.listen", ":" + http)
                    .writeTo(scratch.resolve("replica-7"));
            try (Replica successor = Replica.start(scratch.resolve("replica-7"), new CountingService())) {
                Polling.until("it votes", () -> successor.status().state() == ReplicaStatus.State.VOTING);
                cluster.administrator().removeReplica(0);
                assertThat(cluster.replica(0).stopped()).succeedsWithin(Polling.PATIENT);
                String route = "http://127.0.0.1:" + http + "/view";
                assertThat(CountingService.add(online)).isEqualTo(2);

                try (Client lost = Client.builder().credentials(offline).connect()) {
                    assertThatThrownBy(lost::status).isInstanceOf(UnavailableException.class);
                }
                try (FixedPageServer forger = new FixedPageServer(forged(route));
                        Client deceived = connect(offline, forger.url());
                        Client found = connect(offline, forger.url() + ", " + route)) {
                    assertThatThrownBy(deceived::status).hasMessageContaining("proof of view 1 is forged");
                    assertThat(CountingService.add(found)).isEqualTo(3);
                    assertThat(found.status().replicas())
                            .extracting(ReplicaStatus::id)
                            .containsExactly(7);
                }
                online.close();
                try (Client later = Client.connect(cluster.directory().resolve("client"))) {
                    assertThat(CountingService.read(later.withTimeout(Polling.PATIENT)))
                            .as("remembered")
                            .isEqualTo(3);
                }
            }
        }
    }

    @Test
    void aMemberGetsAnotherKeyAndAnotherAddress() throws IOException {
        try (LocalCluster cluster = LocalCluster.builder(CountingService::new).start()) {
            Client client = cluster.client().withTimeout(Polling.PATIENT);
            assertThat(CountingService.add(client)).isEqualTo(1);
            Polling.untilVoting(cluster);
            int port = FreePorts.next();
            cluster.administrator().moveReplica(1, "127.0.0.1", port);
            Polling.until("it listens there", () -> accepts(port) && !accepts(cluster.port(1)));

            Credentials fresh = cluster.administrator().replaceReplica(2);
            assertThat(cluster.replica(2).stopped()).succeedsWithin(Polling.PATIENT);
            try (Replica successor =
                    Replica.builder().credentials(fresh).dataDirectory(scratch).start(new CountingService())) {
                Polling.until("it votes", () -> successor.status().state() == ReplicaStatus.State.VOTING);
                cluster.stop(0);
                assertThat(CountingService.add(client)).isEqualTo(2);
            }

            List<Path> withFormerMember = List.of(cluster.directory(0), cluster.directory(2));
            assertThat(Maintenance.create()
                            .salvage(withFormerMember, new CountingService(), scratch.resolve("backup"), Progress.NONE)
                            .vouched())
                    .isFalse();
        }
    }

    @Test
    void aServiceIsUpgradedOneReplicaAtATime() {
        AtomicInteger installed = new AtomicInteger(1);
        Path backup = scratch.resolve("backup");
        try (LocalCluster cluster =
                LocalCluster.builder(() -> new Versioned(installed.get())).start()) {
            Client client = cluster.client().withTimeout(Polling.PATIENT);
            Administrator admin = cluster.administrator();
            Polling.untilVoting(cluster);
            installed.set(2);
            List.of(0, 1, 2).forEach(cluster::restart);
            assertThat(client.invoke(new byte[0])).containsExactly(1);
            Polling.untilVoting(cluster);
            refused(() -> admin.raiseServiceVersion(2), "do not support version 2");

            cluster.restart(3);
            Polling.until(
                    "all support it",
                    () -> admin.status().replicas().stream()
                            .allMatch(row -> row.serviceVersion() == 2 && row.state() == ReplicaStatus.State.VOTING));
            admin.raiseServiceVersion(2);
            assertThat(client.query(new byte[0])).containsExactly(2);
            assertThat(client.invoke(new byte[0])).containsExactly(2);
            assertThat(client.backup(backup, "", Progress.NONE).serviceVersion())
                    .isEqualTo(2);

            installed.set(1);
            assertThat(cluster.restart(3).stopped())
                    .failsWithin(Polling.PATIENT)
                    .withThrowableThat()
                    .withMessageContaining("supports only 1");
        }
        Cluster.builder()
                .replica(0, "127.0.0.1", FreePorts.next())
                .restore(backup, Progress.NONE)
                .build()
                .writeTo(scratch.resolve("restored"));
        try (Replica unused = Replica.start(scratch.resolve("restored/replica-0"), new Versioned(2));
                Client client = Client.connect(scratch.resolve("restored/client"))) {
            assertThat(client.withTimeout(Polling.PATIENT).invoke(new byte[0])).containsExactly(2);
        }
    }

    @Test
    void aClusterWithoutStorageKeepsItsMembers() {
        try (LocalCluster cluster = LocalCluster.builder(CountingService::new)
                .set("log.mode", "memory")
                .start()) {
            Polling.untilVoting(cluster);
            cluster.administrator().lead(1);
            refused(() -> cluster.administrator().allowingFZero().removeReplica(3), "log.mode=memory");
        }
    }

    private static void refused(ThrowableAssert.ThrowingCallable change, String reason) {
        assertThatThrownBy(change).isInstanceOf(RefusedException.class).hasMessageContaining(reason);
    }

    private static Client connect(Credentials credentials, String lookup) {
        return Client.builder()
                .credentials(credentials)
                .set("lookup", lookup)
                .timeout(Polling.PATIENT)
                .connect();
    }

    private static boolean accepts(int port) {
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
            return socket.isConnected();
        } catch (IOException e) {
            return false;
        }
    }

    /** The route's real page, with one member's address changed in the first proof. */
    private static String forged(String route) throws IOException, MalformedException {
        ViewProof real;
        try (InputStream in = URI.create(route).toURL().openStream()) {
            real = ViewLookupPage.read(new String(in.readAllBytes(), UTF_8)).get(0);
        }
        BatchHeader old = real.header();
        View elsewhere = real.view().with(List.of(real.view().members().get(0).at("127.0.0.1", 9)), List.of());
        BatchHeader header = new BatchHeader(
                old.clusterId(),
                old.instance(),
                old.previous(),
                old.proposer(),
                old.timestampMillis(),
                old.bundles(),
                elsewhere);
        VoteSubject subject = new VoteSubject(VoteSubject.Kind.ACCEPT, 0, 0, old.instance(), header.digest());
        ViewProof proof = new ViewProof(
                header, new QuorumCertificate(subject, real.certificate().votes()));
        return ViewLookupPage.write(new ViewChain(elsewhere, List.of(proof)), 0);
    }

    /** Answers with the version that it is told to follow. */
    private record Versioned(int version) implements Service {
        @Override
        public boolean mayBackUp(String caller) {
            return true;
        }

        @Override
        public byte[] execute(Command command) {
            return new byte[] {(byte) command.serviceVersion()};
        }

        @Override
        public byte[] query(Query query) {
            return new byte[] {(byte) query.serviceVersion()};
        }

        @Override
        public void snapshot(OutputStream out) {}

        @Override
        public void restore(InputStream in) {}
    }
}
