package io.quorate.testkit.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.WaitEndedException;
import io.quorate.crypto.Digest;
import io.quorate.host.CountedEvent;
import io.quorate.message.ClientMessage;
import io.quorate.message.PeerMessage;
import io.quorate.message.ReplyMessage;
import io.quorate.message.TransferMessage;
import io.quorate.protocol.batch.RequestKind;
import io.quorate.testkit.simulation.clients.CallOutcome;
import io.quorate.testkit.simulation.clients.RepeatingCaller;
import io.quorate.testkit.simulation.clients.SimulatedClient;
import io.quorate.testkit.simulation.cluster.SimulatedReplica;
import io.quorate.testkit.simulation.cluster.SimulationSetup;
import io.quorate.testkit.simulation.service.CallSpec;
import io.quorate.testkit.simulation.world.NetworkRule;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Timers, parked commands and the guard of backups, under faults. */
class TimerScenariosTest extends ScenarioTestBase {
    private static final CallSpec PARKS = CallSpec.COMMAND.ending(CallSpec.Ending.PARKS);

    /** Returns once every replica has executed the command, and its timer has yet to fire. */
    private CallOutcome park(SimulatedClient client, CallSpec spec) {
        commands(client, 1);
        CallOutcome outcome = client.submit(spec);
        cluster.await("it is parked", () -> IntStream.range(0, 4).allMatch(id -> cluster.commandsIn(id) == 2));
        assertThat(outcome.isDone()).isFalse();
        return outcome;
    }

    private static SimulationSetup parkingForFifteenSeconds() {
        SimulationSetup setup = new SimulationSetup().sessionTimeoutMillis(3_600_000);
        setup.extraParkedMillis = 15_000;
        return setup;
    }

    @Test
    void aCallerThatHasGoneSilentIsGivenNothingAndIsToldSo() {
        start(parkingForFifteenSeconds());
        SimulatedClient client = cluster.newClient();
        CallOutcome outcome = park(client, PARKS);
        NetworkRule cut =
                cluster.network().drop(sent -> sent.from() == client.address() || sent.to() == client.address());
        cluster.await("the timer fires", () -> cluster.commandsIn(0) == 3);
        cut.lift();
        cluster.await("the caller hears", outcome::isDone);
        assertThat(outcome.failure()).isInstanceOf(WaitEndedException.class);
        cluster.finish();
    }

    @Test
    void aCallerThatOnlyWaitsIsNotSilent() {
        start(parkingForFifteenSeconds());
        CallOutcome outcome = park(cluster.newClient(), PARKS);
        cluster.await("the timer answers", outcome::isDone);
        succeeds(outcome);
        cluster.finish();
    }

    @Test
    void anOutageOfAnyLengthMakesNoCallerSilent() {
        start(parkingForFifteenSeconds());
        CallOutcome outcome = park(cluster.newClient(), PARKS);
        cluster.replicas().forEach(SimulatedReplica::kill);
        cluster.run(20_000);
        cluster.replicas().forEach(SimulatedReplica::start);
        cluster.await("the timer answers", outcome::isDone);
        succeeds(outcome);
        cluster.finish();
    }

    @Test
    void aTimerTakesOneEmptyBatchInAnIdleCluster() {
        start(new SimulationSetup());
        CallOutcome outcome = park(cluster.newClient(), PARKS);
        long decided = replica(0).status().decided();

        cluster.await("the timer answers", outcome::isDone);

        succeeds(outcome);
        assertThat(replica(0).status().decided()).isEqualTo(decided + 1);
        cluster.finish();
        assertThat(cluster.times(CountedEvent.NEW_REGENCY)).isZero();
    }

    @Test
    void aLeaderThatSitsOnATimerIsReplaced() {
        start(new SimulationSetup().sessionTimeoutMillis(3_600_000));
        CallOutcome outcome = park(cluster.newClient(), PARKS);
        cluster.network()
                .drop(sent ->
                        sent.from() == 0 && (sent.is(PeerMessage.Propose.class) || sent.is(PeerMessage.Ballot.class)));

        cluster.await("the timer answers", outcome::isDone);

        succeeds(outcome);
        assertThat(regency(1)).isPositive();
        cluster.finish();
    }

    @Test
    void aLostAnswerComesFromReplicasThatHaveItOnlyFromATransfer() {
        start(new SimulationSetup().checkpointEvery(4));
        NetworkRule loss = cluster.network().drop(sent -> sent.is(ReplyMessage.LateReply.class));
        CallOutcome outcome = park(cluster.newClient(), PARKS.sized(0, 5000));
        SimulatedClient other = cluster.newClient();
        commands(other, 1);
        succeeds(other.call(CallSpec.COMMAND.ending(CallSpec.Ending.WAKES)));
        for (SimulatedReplica replica : cluster.replicas()) {
            commands(other, 20);
            replica.wipe();
            replica.start();
            cluster.await("it votes again", () -> replica.isVoting() && replica.times(CountedEvent.TRANSFERRED) > 0);
        }
        assertThat(outcome.isDone()).isFalse();

        loss.lift();

        cluster.await("the answer arrives", outcome::isDone);
        succeeds(outcome);
        cluster.finish();
    }

    @Test
    void aClientThatKeepsAskingForItsAnswersPaysForThemAndIsPaused() {
        start(new SimulationSetup());
        SimulatedClient client = cluster.newClient();
        List<ReplyMessage.LateReply> sent = watch(ReplyMessage.LateReply.class, envelope -> envelope.from() == 0);
        NetworkRule loss = cluster.network().drop(envelope -> envelope.is(ReplyMessage.LateReply.class));
        park(client, PARKS);
        cluster.await("the timer answers", () -> !sent.isEmpty());

        RepeatingCaller other = cluster.newClient().keepCalling(CallSpec.COMMAND, 10);
        ClientMessage.AskLate ask = new ClientMessage.AskLate(sent.get(0).session(), 0, true);
        for (int round = 0; round < 200 && cluster.times(CountedEvent.PAUSED_SENDER) == 0; round++) {
            IntStream.range(0, 500).forEach(i -> cluster.network().send(client.address(), 0, ask));
            cluster.run(10);
        }

        assertThat(cluster.times(CountedEvent.PAUSED_SENDER)).isPositive();
        assertThat(sent).hasSizeGreaterThan(1);
        loss.lift();
        other.stop();
        cluster.finish();
    }

    @Test
    void theSessionOfAVanishedClientEndsInAnIdleCluster() {
        start(new SimulationSetup().sessionTimeoutMillis(5000));
        SimulatedClient client = cluster.newClient();
        commands(client, 1);

        client.kill();

        cluster.await("the service is told", () -> cluster.commandsIn(0) == 2);
        cluster.finish();
    }

    @Test
    void aClientThatMayNotBackUpGetsNoByteOfABackupWhoseDigestItKnows() {
        SimulationSetup setup = new SimulationSetup().checkpointEvery(4);
        setup.barredFromBackups = SimulatedClient.identity(0);
        start(setup);
        SimulatedClient barred = cluster.newClient();
        SimulatedClient allowed = cluster.newClient();
        commands(barred, 5);
        commands(allowed, 5);
        succeeds(allowed.call(CallSpec.of(RequestKind.CHECKPOINT)));
        cluster.run(1000);
        Digest digest = cluster.context.newestBackups.get(0);

        assertThat(fetch(allowed, digest)).isNotEmpty();
        assertThat(fetch(barred, digest)).isEmpty();
        assertThat(fetch(allowed, replica(0).checkpoints().get(0).digest()))
                .as("a checkpoint, which holds other clients' results")
                .isEmpty();
    }

    private byte[] fetch(SimulatedClient client, Digest digest) {
        List<TransferMessage.Chunk> chunks = watch(TransferMessage.Chunk.class, sent -> sent.to() == client.address());
        cluster.network().send(client.address(), 0, new TransferMessage.FetchChunk(digest, 0));
        cluster.await("the replica answers", () -> !chunks.isEmpty());
        return chunks.get(0).bytes();
    }
}
