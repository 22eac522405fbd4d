package io.quorate.fleet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quorate.Client;
import io.quorate.Command;
import io.quorate.Query;
import io.quorate.RefusedException;
import io.quorate.Replica;
import io.quorate.ReplicaStatus;
import io.quorate.Service;
import io.quorate.fleet.local.ReplicaDirectories;
import io.quorate.testkit.LocalCluster;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class FleetTest {
    private static final Duration PATIENT = Duration.ofSeconds(60);

    private final LocalCluster cluster = LocalCluster.builder(Count::new).start();
    private final Client client = cluster.client().withTimeout(PATIENT);
    private final InProcess provisioner = new InProcess();

    @AfterEach
    void stopAll() {
        provisioner.running.values().forEach(Replica::close);
        cluster.close();
    }

    @Test
    void aRollAddsBeforeItRemovesAndLosesNothing() throws Exception {
        client.invoke(new byte[0]);
        try (Fleet fleet = open(PATIENT)) {
            fleet.roll();

            assertThat(ids(fleet)).containsExactly(4, 5, 6, 7);
            assertThatThrownBy(() -> open(PATIENT)).isInstanceOf(RefusedException.class);
        }
        assertThat(provisioner.calls)
                .extracting(call -> call.split(" ", -1)[0])
                .containsExactly("start", "stop", "start", "stop", "start", "stop", "start", "stop");
        assertThat(client.invoke(new byte[0])).containsExactly(2);
        assertThat(cluster.directory(0)).doesNotExist();
    }

    @Test
    void aStepThatWasCutShortIsFinishedAtTheNextStart() throws Exception {
        for (String call : List.of("start 4", "stop 0")) {
            provisioner.diesAt = call;
            try (Fleet fleet = open(PATIENT)) {
                assertThatThrownBy(() -> fleet.replace(0)).isInstanceOf(Killed.class);
            }
        }
        provisioner.diesAt = "";
        try (Fleet fleet = open(PATIENT)) {
            assertThat(fleet.replace(0)).isEmpty();
            assertThat(ids(fleet)).containsExactly(1, 2, 3, 4);
        }
        assertThat(provisioner.calls).containsExactly("start 4", "stop 0");
    }

    @Test
    void aStepThatWasCutShortSparesTheNextHolderOfItsId() throws Exception {
        provisioner.diesAt = "stop 3";
        try (Fleet fleet = Fleet.open(
                cluster.directory(),
                provisioner,
                Fleet.Options.DEFAULTS.withTimeout(PATIENT).allowingFZero())) {
            assertThatThrownBy(() -> fleet.remove(3)).isInstanceOf(Killed.class);
        }
        cluster.stop(3);
        cluster.administrator().addReplica(3, "127.0.0.1", cluster.port(3));
        provisioner.diesAt = "";
        try (Fleet fleet = open(PATIENT)) {
            fleet.resume();
            assertThat(ids(fleet)).contains(3);
        }
        assertThat(cluster.directory(3)).exists();
    }

    @Test
    void keysThatWereLostBeforeTheyWereWrittenAreIssuedAgain() throws Exception {
        provisioner.diesAt = "start 4";
        try (Fleet fleet = open(PATIENT)) {
            assertThatThrownBy(fleet::add).isInstanceOf(Killed.class);
        }
        ReplicaDirectories.delete(cluster.directory().resolve("replica-4"));
        provisioner.diesAt = "";
        try (Fleet fleet = open(PATIENT)) {
            fleet.resume();
            assertThat(fleet.status().replicas()).hasSize(5).allMatch(ReplicaStatus::hasVote);
        }
    }

    @Test
    void aNewcomerThatNeverRunsIsTakenOutAndTheOldMemberStays() throws Exception {
        provisioner.starts = false;
        try (Fleet fleet = open(Duration.ofMillis(200))) {
            assertThatThrownBy(() -> fleet.replace(0)).hasMessageContaining("did not gain its vote");
            assertThat(ids(fleet)).containsExactly(0, 1, 2, 3);
        }
        assertThat(provisioner.calls).containsExactly("start 4", "stop 4");
        assertThat(cluster.directory().resolve("replica-4")).doesNotExist();
    }

    @Test
    void aSupervisorReplacesAMemberThatStaysDown() throws Exception {
        client.invoke(new byte[0]);
        cluster.stop(2);
        provisioner.diesAt = "stop 2";
        try (Fleet fleet = open(PATIENT)) {
            Policy policy = Policy.REPLACE_LIARS.replacingAfterDownFor(Duration.ofMillis(1));
            assertThatThrownBy(() -> fleet.supervise(policy, PATIENT)).isInstanceOf(Killed.class);
            assertThat(ids(fleet)).hasSize(4).doesNotContain(2);
        }
    }

    @Test
    void itNeverTakesFToZeroUnasked() throws Exception {
        try (Fleet fleet = open(PATIENT)) {
            assertThatThrownBy(() -> fleet.remove(3))
                    .isInstanceOf(RefusedException.class)
                    .hasMessageContaining("f would be 0");
            assertThatThrownBy(() -> fleet.resize(3)).isInstanceOf(RefusedException.class);
            assertThat(ids(fleet)).containsExactly(0, 1, 2, 3);
            assertThat(provisioner.calls).isEmpty();

            // A replacement takes nothing from a cluster that had no tolerance.
            cluster.administrator().allowingFZero().removeReplica(3);
            assertThat(fleet.replace(2)).hasValue(4);
            assertThat(ids(fleet)).containsExactly(0, 1, 4);
        }
    }

    private Fleet open(Duration patience) throws IOException {
        return Fleet.open(
                cluster.directory(),
                provisioner,
                Fleet.Options.DEFAULTS.withTimeout(PATIENT).withPatience(patience));
    }

    private static List<Integer> ids(Fleet fleet) {
        return fleet.status().replicas().stream().map(ReplicaStatus::id).toList();
    }

    /** Unwinds the fleet without its clean-up, as a kill does. */
    private static final class Killed extends Error {}

    private final class InProcess implements Provisioner {
        final Map<Integer, Replica> running = new HashMap<>();
        final List<String> calls = new ArrayList<>();
        String diesAt = "";
        boolean starts = true;

        @Override
        public InetSocketAddress place(int id, List<ReplicaStatus> present) throws IOException, InterruptedException {
            return Provisioner.localProcesses(List.of()).place(id, present);
        }

        @Override
        public void start(Site site) {
            record("start " + site.id());
            if (starts) {
                running.computeIfAbsent(site.id(), id -> Replica.start(site.directory(), new Count()));
            }
        }

        @Override
        public void stop(Site site) {
            record("stop " + site.id());
            if (cluster.ids().contains(site.id())) {
                cluster.stop(site.id());
            } else if (running.containsKey(site.id())) {
                running.get(site.id()).close();
            }
        }

        private void record(String call) {
            if (call.equals(diesAt)) {
                throw new Killed();
            }
            calls.add(call);
        }
    }

    private static final class Count implements Service {
        private int count;

        @Override
        public byte[] execute(Command command) {
            return new byte[] {(byte) ++count};
        }

        @Override
        public byte[] query(Query query) {
            return new byte[] {(byte) count};
        }

        @Override
        public void snapshot(OutputStream out) throws IOException {
            out.write(count);
        }

        @Override
        public void restore(InputStream in) throws IOException {
            count = in.read();
        }
    }
}
