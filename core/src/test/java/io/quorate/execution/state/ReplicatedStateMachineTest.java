package io.quorate.execution.state;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quorate.Command;
import io.quorate.LocalFailureException;
import io.quorate.Query;
import io.quorate.Service;
import io.quorate.ServiceException;
import io.quorate.accounting.IdentityAccounts;
import io.quorate.codec.ByteReader;
import io.quorate.codec.MalformedException;
import io.quorate.crypto.Digest;
import io.quorate.execution.IdentityCostRecorder;
import io.quorate.execution.results.ResultPart;
import io.quorate.ledger.Ledger;
import io.quorate.message.RequestResult;
import io.quorate.protocol.batch.ClientRequest;
import io.quorate.protocol.batch.OpenSessionBundle;
import io.quorate.protocol.batch.RequestBundle;
import io.quorate.protocol.batch.RequestKind;
import io.quorate.protocol.batch.SessionId;
import io.quorate.protocol.limits.ProtocolLimits;
import io.quorate.protocol.vote.ClusterFixture;
import io.quorate.protocol.vote.Decision;
import io.quorate.storage.Checkpoint;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class ReplicatedStateMachineTest {
    /** Does what each payload says, and remembers the payloads. */
    private static final class Obedient implements Service {
        String seen = "";

        @Override
        public byte[] execute(Command command) {
            String order = new String(command.payload(), UTF_8);
            seen += order;
            return switch (order) {
                case "bug" -> throw new IllegalStateException("differs: " + System.identityHashCode(this));
                case "refuse" -> throw new ServiceException("no");
                case "die" -> throw new StackOverflowError();
                case "null" -> null;
                case "huge" -> new byte[ProtocolLimits.MIB + 1025];
                case "large" -> new byte[ProtocolLimits.MIB];
                case "random" ->
                    (command.position() + " " + command.time() + " "
                                    + command.random().nextLong())
                            .getBytes(UTF_8);
                default -> command.payload();
            };
        }

        @Override
        public byte[] query(Query query) {
            return new byte[query.payload().length == 0 ? 0 : ProtocolLimits.MIB];
        }

        @Override
        public boolean mayBackUp(String caller) {
            return true;
        }

        @Override
        public void snapshot(OutputStream out) {
            try {
                out.write(seen.getBytes(UTF_8));
            } catch (IOException e) {
                seen += "and swallowed a failure";
            }
        }

        @Override
        public void restore(InputStream in) throws IOException {
            seen = new String(in.readAllBytes(), UTF_8);
        }
    }

    private final ClusterFixture cluster = ClusterFixture.ofFour();
    private final Ledger ledger = new Ledger(cluster.view, 0);
    private final Decision opening = cluster.decide(ledger, cluster.open("ada"));
    private final SessionId session =
            ledger.sessionClaimedBy(cluster.open("ada").claim()).id();

    private ReplicatedStateMachine machine(Service service, Long... skipped) throws IOException {
        ReplicatedStateMachine machine =
                new ReplicatedStateMachine(service, cluster.genesis, Set.of(skipped), () -> false);
        machine.replay(opening);
        return machine;
    }

    private Decision next(String... orders) {
        return cluster.decide(
                ledger, cluster.requests(session, ledger.session(session).next(), orders));
    }

    private List<String> run(ReplicatedStateMachine machine, Decision decision) throws IOException, MalformedException {
        machine.replay(decision);
        List<String> results = new ArrayList<>();
        for (ResultPart part : machine.replies().of(session).get(0).parts()) {
            for (ByteReader reader = new ByteReader(ByteBuffer.wrap(part.bytes())); reader.remaining() > 0; ) {
                RequestResult result = RequestResult.decode(reader);
                results.add(result.outcome() + " " + new String(result.bytes(), UTF_8));
            }
        }
        return results;
    }

    @Test
    void aFailureIsItsCallersAloneInBytesThatNoReplicaCanVary() throws Exception {
        assertThat(run(machine(new Obedient()), next("bug", "refuse", "null", "huge", "fine")))
                .containsExactly(
                        "FAILED The service threw java.lang.IllegalStateException",
                        "FAILED no",
                        "FAILED The service returned null",
                        "FAILED The result has 1049601 bytes; request.max-bytes allows 1048576 and a header of 1024",
                        "OK fine");
    }

    @Test
    void anErrorNamesItsPositionWhichCanThenBeSkipped() throws Exception {
        Decision poisoned = next("a", "die", "b");
        assertThatThrownBy(() -> machine(new Obedient()).replay(poisoned))
                .isInstanceOf(LocalFailureException.class)
                .hasMessageContaining("position 2");

        Obedient service = new Obedient();
        assertThat(run(machine(service, 2L), poisoned).get(1))
                .startsWith("FAILED")
                .contains("skipped");
        assertThat(service.seen).isEqualTo("ab");
    }

    @Test
    void positionTimeAndRandomnessAreTheSameOnEachReplicaAndNewForEachCommand() throws Exception {
        Decision decision = next("random", "random");
        List<String> results = run(machine(new Obedient()), decision);
        assertThat(run(machine(new Obedient()), decision)).isEqualTo(results);
        assertThat(results.get(1)).startsWith("OK 2 " + Instant.ofEpochMilli(cluster.now));
        assertThat(results.stream().map(result -> result.substring(result.lastIndexOf(' '))))
                .doesNotHaveDuplicates();
    }

    @Test
    void aRestoredMachineGoesOnExactlyAsTheOneThatWasSaved() throws Exception {
        ReplicatedStateMachine original = machine(new Obedient());
        original.replay(next("a", "large", "b"));
        ByteArrayOutputStream state = new ByteArrayOutputStream();
        Checkpoint checkpoint = original.save(state);
        assertThat(checkpoint.digest()).isEqualTo(Digest.of(state.toByteArray()));

        ReplicatedStateMachine restored = machine(new Obedient());
        restored.restore(new ByteArrayInputStream(state.toByteArray()), checkpoint);
        assertThat(restored.save(OutputStream.nullOutputStream())).isEqualTo(checkpoint);

        Decision later = next("random");
        assertThat(run(restored, later)).isEqualTo(run(original, later));
        assertThat(restored.results()).isEqualTo(original.results());
    }

    @Test
    void aStateIsRefusedUnderAnotherInstancesCertificate() throws Exception {
        ReplicatedStateMachine machine = machine(new Obedient());
        ByteArrayOutputStream state = new ByteArrayOutputStream();
        Checkpoint saved = machine.save(state);
        Checkpoint claimed =
                new Checkpoint(saved.digest(), saved.bytes(), next("a").certificate(), List.of());
        assertThatThrownBy(() -> machine.restore(new ByteArrayInputStream(state.toByteArray()), claimed))
                .isInstanceOf(MalformedException.class);
    }

    @Test
    void aLogWithoutAnAgreedHeapDropsResultsPastASessionsLimit() throws Exception {
        ReplicatedStateMachine machine = machine(new Obedient());
        machine.replay(next(Collections.nCopies(100, "large").toArray(String[]::new)));
        List<ResultPart> parts = machine.replies().of(session).get(0).parts();
        assertThat(parts).hasSize(65);
        assertThat(parts.get(64).bytes()).isEmpty();
        assertThat(parts.get(64).first()).isEqualTo(64);
    }

    private ReplicatedStateMachine withAgreedHeap(Service service) throws IOException {
        ReplicatedStateMachine machine = machine(service);
        machine.replay(cluster.decide(ledger, cluster.announcements(240L * ProtocolLimits.MIB)));
        return machine;
    }

    @Test
    void requestsWhoseResultsCouldNotBeKeptAreNotRun() throws Exception {
        Obedient service = new Obedient();
        List<String> results = run(
                withAgreedHeap(service), next(Collections.nCopies(30, "large").toArray(String[]::new)));

        assertThat(service.seen).isEqualTo("large".repeat(20));
        assertThat(results.subList(0, 20)).allMatch(result -> result.startsWith("OK"));
        assertThat(results.subList(20, 30)).allMatch(result -> result.startsWith("NOT_RUN"));
    }

    @Test
    void skippingAQueryChangesNeitherWhichCommandsRunNorTheirPositions() throws Exception {
        Decision heaps = cluster.decide(ledger, cluster.announcements(240L * ProtocolLimits.MIB));
        List<ClientRequest> requests =
                new ArrayList<>(Collections.nCopies(20, new ClientRequest(RequestKind.QUERY, new byte[1])));
        requests.add(new ClientRequest(RequestKind.COMMAND, "random".getBytes(UTF_8)));
        Decision batch = cluster.decide(
                ledger, RequestBundle.of(cluster.genesis.id(), cluster.clientKey, session, 0, 0, false, requests));
        List<List<String>> results = new ArrayList<>();

        for (ReplicatedStateMachine machine : List.of(machine(new Obedient()), machine(new Obedient(), 1L))) {
            machine.replay(heaps);
            results.add(run(machine, batch));
        }

        assertThat(results.get(0).get(5)).startsWith("NOT_RUN");
        assertThat(results.get(1).get(5)).startsWith("OK");
        assertThat(results.get(1).get(20))
                .startsWith("OK 21 ")
                .isEqualTo(results.get(0).get(20));
    }

    private ReplicatedStateMachine holdingTenMebibytesOfResults() throws Exception {
        ReplicatedStateMachine machine = withAgreedHeap(new Obedient());
        OpenSessionBundle other = cluster.open("eve");
        machine.replay(cluster.decide(ledger, other));
        String[] large = Collections.nCopies(10, "large").toArray(String[]::new);
        machine.replay(cluster.decide(
                ledger, cluster.requests(ledger.sessionClaimedBy(other.claim()).id(), 0, large)));
        return machine;
    }

    private void assertRests(ReplicatedStateMachine machine, RequestKind operation, long millis) throws Exception {
        assertThat(isGranted(machine, operation)).isTrue();
        assertThat(isGranted(machine, operation)).isTrue();
        cluster.now += millis - 100;
        assertThat(isGranted(machine, operation)).isFalse();
        cluster.now += 200;
        assertThat(isGranted(machine, operation)).isTrue();
    }

    @Test
    void unacknowledgedResultsCountTowardTheRestAfterAnAudit() throws Exception {
        assertRests(holdingTenMebibytesOfResults(), RequestKind.AUDIT, 4200);
    }

    @Test
    void unacknowledgedResultsNeitherSwellABackupNorDelayTheNext() throws Exception {
        ReplicatedStateMachine machine = holdingTenMebibytesOfResults();
        assertThat(machine.save(OutputStream.nullOutputStream()).bytes()).isGreaterThan(10 * ProtocolLimits.MIB);
        assertThat(machine.saveBackup(OutputStream.nullOutputStream()).bytes()).isLessThan(10_000);
        assertRests(machine, RequestKind.CHECKPOINT, 1000);
    }

    @Test
    void noClientMayBackUpUnlessTheServiceSaysSo() throws Exception {
        assertThat(ask(withAgreedHeap(new StatelessService()), RequestKind.CHECKPOINT))
                .startsWith("DENIED");
    }

    @Test
    void aBackupThatRelease1AllowedReplaysAsItRanButCannotBeFetched() throws Exception {
        ReplicatedStateMachine machine = machine(new StatelessService());
        assertThat(ask(machine, RequestKind.CHECKPOINT)).startsWith("OK");
        assertThat(machine.mayBackUp(ledger.session(session).identity())).isFalse();
    }

    @Test
    void theServicesSizeCountsTowardTheRestAfterABackup() throws Exception {
        Obedient service = new Obedient();
        ReplicatedStateMachine machine = withAgreedHeap(service);
        service.seen = "x".repeat(10_000_000);
        assertRests(machine, RequestKind.CHECKPOINT, 4000);
    }

    @Test
    void anIdentityThatKeepsAskingWhileTheClusterRestsPaysForIt() throws Exception {
        IdentityAccounts accounts = new IdentityAccounts(cluster.host(0));
        ReplicatedStateMachine machine = withAgreedHeap(new Obedient());
        for (int asked = 0; asked < 40; asked++) {
            Decision decision = cluster.decide(ledger, asking(RequestKind.AUDIT));
            machine.commit(decision, machine.run(decision.batch(), new IdentityCostRecorder(accounts)));
        }
        assertThat(accounts.of("ada").isWasteful()).isTrue();
    }

    @Test
    void aLogWithoutAnAgreedHeapRestsByIdentityAndTheServicesSize() throws Exception {
        Obedient service = new Obedient();
        ReplicatedStateMachine machine = machine(service);
        service.seen = "x".repeat(10_000_000);
        for (RequestKind operation : List.of(RequestKind.AUDIT, RequestKind.CHECKPOINT)) {
            assertThat(isGranted(machine, operation)).isTrue();
            cluster.now += 99;
            assertThat(isGranted(machine, operation)).isFalse();
            cluster.now += 1;
        }
    }

    private boolean isGranted(ReplicatedStateMachine machine, RequestKind operation) throws Exception {
        return !ask(machine, operation).equals("OK " + "\0".repeat(Long.BYTES));
    }

    private String ask(ReplicatedStateMachine machine, RequestKind operation) throws Exception {
        return run(machine, cluster.decide(ledger, asking(operation))).get(0);
    }

    private RequestBundle asking(RequestKind operation) {
        long number = ledger.session(session).next();
        return RequestBundle.of(
                cluster.genesis.id(),
                null,
                session,
                number,
                number,
                false,
                List.of(new ClientRequest(operation, new byte[0])));
    }

    @Test
    void aFullDiskFailsACheckpointEvenIfTheServiceSwallowsTheException() throws Exception {
        Obedient service = new Obedient();
        ReplicatedStateMachine machine = machine(service);
        service.seen = "x".repeat(100_000);

        OutputStream full = new FilterOutputStream(OutputStream.nullOutputStream()) {
            @Override
            public void write(byte[] bytes, int offset, int length) throws IOException {
                if (length > 50_000) {
                    throw new IOException("No space left on device");
                }
            }
        };
        assertThatThrownBy(() -> machine.save(full))
                .isInstanceOf(IOException.class)
                .hasMessageContaining("No space");
    }
}
