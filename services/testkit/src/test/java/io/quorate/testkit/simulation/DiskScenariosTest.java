package io.quorate.testkit.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.FaultModel;
import io.quorate.SessionExpiredException;
import io.quorate.host.CountedEvent;
import io.quorate.message.PeerMessage;
import io.quorate.message.ReplyMessage;
import io.quorate.message.TransferMessage;
import io.quorate.protocol.vote.VoteSubject;
import io.quorate.storage.Checkpoint;
import io.quorate.testkit.simulation.clients.CallOutcome;
import io.quorate.testkit.simulation.clients.RepeatingCaller;
import io.quorate.testkit.simulation.clients.SimulatedClient;
import io.quorate.testkit.simulation.cluster.SimulatedReplica;
import io.quorate.testkit.simulation.cluster.SimulationSetup;
import io.quorate.testkit.simulation.lies.strategies.CheckpointForger;
import io.quorate.testkit.simulation.service.CallSpec;
import io.quorate.testkit.simulation.world.NetworkRule;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class DiskScenariosTest extends ScenarioTestBase {
    @Test
    void killingTwoAndThenAllLosesNoAcknowledgedWrite() {
        start(new SimulationSetup().checkpointEvery(16));
        RepeatingCaller load = cluster.newClient().keepCalling(CallSpec.COMMAND, 0);

        for (List<Integer> order : List.of(List.of(3, 1, 0, 2), List.of(0, 2, 3, 1))) {
            load.awaitMore(25);
            cluster.run(3);
            order.subList(0, 2).forEach(id -> replica(id).kill());
            cluster.run(1500);
            cluster.replicas().forEach(SimulatedReplica::cutPower);
            for (int id : order) {
                replica(id).start();
                cluster.run(700);
            }
        }

        load.awaitMore(5);
        load.stop();
        cluster.await("all have every write", () -> cluster.commandsIn(0) == load.successes());
        assertThat(load.failures() + cluster.times(CountedEvent.LOST_VOTES)).isZero();
        cluster.finish();
    }

    @Test
    void aSecondDeathInTheMiddleOfALeaderChangeEndsInOneRegency() {
        start(new SimulationSetup());
        RepeatingCaller load = cluster.newClient().keepCalling(CallSpec.COMMAND, 0);
        load.awaitMore(5);
        NetworkRule sync = cluster.network().drop(sent -> sent.to() == 3 && sent.is(PeerMessage.Sync.class));
        replica(0).kill();
        cluster.await("the new leader's SYNC has left", () -> sync.caught() > 0);
        cluster.run(2);

        replica(1).cutPower();
        sync.lift();
        cluster.run(3000);
        replica(1).start();

        load.awaitMore(5);
        load.stop();
        assertThat(List.of(regency(2), regency(3))).containsOnly(regency(1));
        cluster.finish();
    }

    @Test
    void aPowerCutAtAnyPointOfAWriteNeedsNoRejoin() {
        start(new SimulationSetup().segmentBytes(4096).checkpointEvery(8));
        RepeatingCaller load = cluster.newClient().keepCalling(CallSpec.COMMAND.sized(700, 0), 0);

        for (int operations = 0; operations < 30; operations++) {
            replica(2).failDiskAfter(operations);
            cluster.await("the write is interrupted", () -> !replica(2).isRunning());
            replica(2).cutPower();
            replica(2).repairDisk();
            replica(2).start();
            load.awaitMore(10);
        }

        load.stop();
        cluster.finish();
        assertThat(cluster.times(CountedEvent.LOST_VOTES)).isZero();
    }

    @Test
    void aDiskThatFillsDuringAnAppendStopsItsReplicaUntilThereIsRoom() {
        start(new SimulationSetup().segmentBytes(4096));
        RepeatingCaller load = cluster.newClient().keepCalling(CallSpec.COMMAND.sized(1000, 0), 0);

        replica(1).fillDisk(0);
        cluster.await("it stops", () -> !replica(1).isRunning());

        assertThat(replica(1).failure()).hasStackTraceContaining("No space left");
        load.awaitMore(10);
        load.stop();
        cluster.finish();
        assertThat(cluster.times(CountedEvent.LOST_VOTES)).isZero();
    }

    @Test
    void aDiskThatFillsDuringACheckpointKeepsTheLastOne() {
        start(new SimulationSetup().stateBytes(500_000).checkpointEvery(8));
        RepeatingCaller load = cluster.newClient().keepCalling(CallSpec.COMMAND, 20);
        cluster.await("it has a checkpoint", () -> replica(1).checkpoints().size() == 1);
        List<Long> kept =
                replica(1).checkpoints().stream().map(Checkpoint::instance).toList();

        replica(1).fillDisk(250_000);
        cluster.await("it stops", () -> !replica(1).isRunning());

        assertThat(replica(1).failure()).hasStackTraceContaining("No space left");
        replica(1).repairDisk();
        replica(1).start();
        assertThat(replica(1).checkpoints()).map(Checkpoint::instance).isEqualTo(kept);
        load.stop();
        cluster.finish();
    }

    @Test
    void aTransferOutlastsSeveralPeriodsAndItsSendersSilence() {
        start(new SimulationSetup()
                .stateBytes(1_500_000)
                .transfer(500_000, true)
                .checkpointEvery(16));
        RepeatingCaller load = cluster.newClient().keepCalling(CallSpec.COMMAND, 50);
        load.awaitMore(60);
        List<Integer> senders = new ArrayList<>();
        cluster.network().drop(sent -> {
            if (!sent.is(TransferMessage.Chunk.class)) {
                return false;
            }
            senders.add(sent.from());
            return senders.size() > 2 && sent.from() == senders.get(0);
        });

        replica(3).wipe();
        replica(3).start();
        int before = load.successes();
        cluster.await("the transfer ends", () -> replica(3).times(CountedEvent.TRANSFERRED) > 0);

        assertThat(load.successes() - before).isGreaterThan(3 * 16);
        assertThat(Set.copyOf(senders)).hasSizeGreaterThan(1);
        cluster.await("it votes again", replica(3)::isVoting);
        load.stop();
        cluster.finish();
    }

    @Test
    void diskUseIsBoundedAlsoAfterATransferWasCutShort() {
        start(new SimulationSetup().segmentBytes(4096).checkpointEvery(8));
        commands(cluster.newClient(), 30);
        NetworkRule chunks = cluster.network().drop(sent -> sent.is(TransferMessage.Chunk.class));
        replica(3).wipe();
        replica(3).start();
        cluster.await("its transfer is under way", () -> chunks.caught() > 0);
        replica(3).kill();
        chunks.lift();
        replica(3).start();

        cluster.finish();
        new RecoveryCheck(cluster).verifyDiskUse();
    }

    @ParameterizedTest
    @EnumSource
    void noForgedCheckpointIsKept(CheckpointForger.Trick trick) {
        start(new SimulationSetup()
                .members(FaultModel.BYZANTINE, 0, 1, 2, 3, 4, 5, 6)
                .stateBytes(1000)
                .checkpointEvery(14));
        SimulatedClient client = cluster.newClient();
        commands(client, 5);
        replica(6).kill();
        commands(client, 60);
        List.of(1, 2).forEach(id -> replica(id).lie(tools -> new CheckpointForger(tools, trick)));

        // The liars' answers come first, so that they are the receiver's first choice.
        NetworkRule honest = cluster.network()
                .hold(sent -> sent.is(TransferMessage.Offers.class) && sent.from() != 1 && sent.from() != 2);
        replica(6).start();
        cluster.await("it asks for offers", () -> honest.caught() > 0);
        cluster.run(100);
        honest.lift();

        cluster.finish();
        assertThat(replica(6).times(CountedEvent.TRANSFERRED)).isPositive();
    }

    @Test
    void aRetryAfterACheckpointAndTheWipeOfEveryReplicaIsAppliedOnce() {
        start(new SimulationSetup().checkpointEvery(8).sessionTimeoutMillis(600_000));
        SimulatedClient retrier = cluster.newClient();
        SimulatedClient other = cluster.newClient();
        commands(retrier, 1);
        NetworkRule replies =
                cluster.network().drop(sent -> sent.to() == retrier.address() && sent.is(ReplyMessage.Reply.class));
        CallOutcome call = retrier.submit(CallSpec.COMMAND);

        for (SimulatedReplica replica : cluster.replicas()) {
            commands(other, 30);
            replica.wipe();
            replica.start();
            cluster.await("it has rejoined", () -> !replica.countsTowardF());
        }
        replies.lift();

        cluster.await("the retry is answered", call::isDone);
        succeeds(call);
        assertThat(cluster.commandsIn(3)).isEqualTo(2 + 4 * 30);
        cluster.finish();
    }

    @Test
    void aRetryAfterItsSessionExpiredIsToldSo() {
        start(new SimulationSetup().sessionTimeoutMillis(2000));
        SimulatedClient client = cluster.newClient();
        commands(client, 1);
        NetworkRule replies = cluster.network().drop(sent -> sent.to() == client.address());
        CallOutcome call = client.submit(CallSpec.COMMAND);
        cluster.await("it has run", () -> cluster.commandsIn(0) == 2);
        NetworkRule requests = cluster.network().drop(sent -> sent.from() == client.address());
        cluster.run(3000);
        commands(cluster.newClient(), 1);
        assertThat(cluster.times(CountedEvent.SESSION_EXPIRED)).isPositive();

        replies.lift();
        requests.lift();

        cluster.await("the retry is answered", call::isDone);
        assertThat(call.failure()).isInstanceOf(SessionExpiredException.class);
        assertThat(cluster.commandsIn(0)).isEqualTo(4); // Three, and the notice of the session's end.
        cluster.finish();
    }

    @Test
    void aFollowerThatLearnsOnlyByCatchUpSuspectsNobody() {
        start(new SimulationSetup());
        SimulatedClient client = cluster.newClient();
        NetworkRule deaf = cluster.network()
                .drop(sent ->
                        sent.to() == 3 && (sent.is(PeerMessage.Propose.class) || sent.is(PeerMessage.Ballot.class)));
        commands(client, 10);
        cluster.await("it has caught up", () -> cluster.commandsIn(3) == 10);
        deaf.lift();

        NetworkRule complaints =
                cluster.network().drop(sent -> sent.is(VoteSubject.Kind.STOP) || sent.is(PeerMessage.Forward.class));
        cluster.run(10_000);

        assertThat(replica(3).times(CountedEvent.CAUGHT_UP)).isPositive();
        assertThat(complaints.caught()).isZero();
        cluster.finish();
    }

    @Test
    void aReplicaWhoseStateWasChangedIsFlaggedAndRebuilt() {
        start(new SimulationSetup().checkpointEvery(8));
        RepeatingCaller writes = cluster.newClient().keepCalling(CallSpec.COMMAND, 10);
        RepeatingCaller reads = cluster.newClient().keepCalling(CallSpec.READ.sized(0, 2000), 10);
        writes.awaitMore(20);

        replica(2).plantWrongState();
        cluster.await("it is rebuilt", () -> !replica(2).countsTowardF());

        writes.stop();
        reads.stop();
        assertThat(writes.failures() + reads.failures()).isZero();
        assertThat(replica(2).times(CountedEvent.OUTVOTED))
                .isPositive()
                .isEqualTo(cluster.times(CountedEvent.OUTVOTED));
        cluster.finish();
    }
}
