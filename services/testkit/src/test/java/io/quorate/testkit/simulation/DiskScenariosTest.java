package io.quorate.testkit.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.FaultModel;
import io.quorate.SessionExpiredException;
import io.quorate.chain.Subject;
import io.quorate.host.Event;
import io.quorate.message.PeerMessage;
import io.quorate.message.ReplyMessage;
import io.quorate.message.TransferMessage;
import io.quorate.storage.Checkpoint;
import io.quorate.testkit.simulation.lies.CheckpointForger;
import io.quorate.testkit.simulation.world.Rule;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class DiskScenariosTest extends Scenarios {
    @Test
    void killingTwoAndThenAllLosesNoAcknowledgedWrite() {
        start(new Setup().checkpointEvery(16));
        Load load = cluster.newClient().keepCalling(Job.COMMAND, 0);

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
        assertThat(load.failures() + cluster.times(Event.LOST_VOTES)).isZero();
        cluster.finish();
    }

    @Test
    void aSecondDeathInTheMiddleOfALeaderChangeEndsInOneRegency() {
        start(new Setup());
        Load load = cluster.newClient().keepCalling(Job.COMMAND, 0);
        load.awaitMore(5);
        Rule sync = cluster.network().drop(sent -> sent.to() == 3 && sent.is(PeerMessage.Sync.class));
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
        start(new Setup().segmentBytes(4096).checkpointEvery(8));
        Load load = cluster.newClient().keepCalling(Job.COMMAND.sized(700, 0), 0);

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
        assertThat(cluster.times(Event.LOST_VOTES)).isZero();
    }

    @Test
    void aDiskThatFillsDuringAnAppendStopsItsReplicaUntilThereIsRoom() {
        start(new Setup().segmentBytes(4096));
        Load load = cluster.newClient().keepCalling(Job.COMMAND.sized(1000, 0), 0);

        replica(1).fillDisk(0);
        cluster.await("it stops", () -> !replica(1).isRunning());

        assertThat(replica(1).failure()).hasStackTraceContaining("No space left");
        load.awaitMore(10);
        load.stop();
        cluster.finish();
        assertThat(cluster.times(Event.LOST_VOTES)).isZero();
    }

    @Test
    void aDiskThatFillsDuringACheckpointKeepsTheLastOne() {
        start(new Setup().stateBytes(500_000).checkpointEvery(8));
        Load load = cluster.newClient().keepCalling(Job.COMMAND, 20);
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
        start(new Setup().stateBytes(1_500_000).transfer(500_000, true).checkpointEvery(16));
        Load load = cluster.newClient().keepCalling(Job.COMMAND, 50);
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
        cluster.await("the transfer ends", () -> replica(3).times(Event.TRANSFERRED) > 0);

        assertThat(load.successes() - before).isGreaterThan(3 * 16);
        assertThat(Set.copyOf(senders)).hasSizeGreaterThan(1);
        cluster.await("it votes again", replica(3)::isVoting);
        load.stop();
        cluster.finish();
    }

    @Test
    void diskUseIsBoundedAlsoAfterATransferWasCutShort() {
        start(new Setup().segmentBytes(4096).checkpointEvery(8));
        commands(cluster.newClient(), 30);
        Rule chunks = cluster.network().drop(sent -> sent.is(TransferMessage.Chunk.class));
        replica(3).wipe();
        replica(3).start();
        cluster.await("its transfer is under way", () -> chunks.caught() > 0);
        replica(3).kill();
        chunks.lift();
        replica(3).start();

        cluster.finish();
        new Aftermath(cluster).verifyDiskUse();
    }

    @ParameterizedTest
    @EnumSource
    void noForgedCheckpointIsKept(CheckpointForger.Trick trick) {
        start(new Setup()
                .members(FaultModel.BYZANTINE, 0, 1, 2, 3, 4, 5, 6)
                .stateBytes(1000)
                .checkpointEvery(14));
        SimulatedClient client = cluster.newClient();
        commands(client, 5);
        replica(6).kill();
        commands(client, 60);
        List.of(1, 2).forEach(id -> replica(id).lie(means -> new CheckpointForger(means, trick)));

        // The liars' answers come first, so that they are the receiver's first choice.
        Rule honest = cluster.network()
                .hold(sent -> sent.is(TransferMessage.Offers.class) && sent.from() != 1 && sent.from() != 2);
        replica(6).start();
        cluster.await("it asks for offers", () -> honest.caught() > 0);
        cluster.run(100);
        honest.lift();

        cluster.finish();
        assertThat(replica(6).times(Event.TRANSFERRED)).isPositive();
    }

    @Test
    void aRetryAfterACheckpointAndTheWipeOfEveryReplicaIsAppliedOnce() {
        start(new Setup().checkpointEvery(8).sessionTimeoutMillis(600_000));
        SimulatedClient retrier = cluster.newClient();
        SimulatedClient other = cluster.newClient();
        commands(retrier, 1);
        Rule replies =
                cluster.network().drop(sent -> sent.to() == retrier.address() && sent.is(ReplyMessage.Reply.class));
        Attempt call = retrier.submit(Job.COMMAND);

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
        start(new Setup().sessionTimeoutMillis(2000));
        SimulatedClient client = cluster.newClient();
        commands(client, 1);
        Rule replies = cluster.network().drop(sent -> sent.to() == client.address());
        Attempt call = client.submit(Job.COMMAND);
        cluster.await("it has run", () -> cluster.commandsIn(0) == 2);
        Rule requests = cluster.network().drop(sent -> sent.from() == client.address());
        cluster.run(3000);
        commands(cluster.newClient(), 1);
        assertThat(cluster.times(Event.SESSION_EXPIRED)).isPositive();

        replies.lift();
        requests.lift();

        cluster.await("the retry is answered", call::isDone);
        assertThat(call.failure()).isInstanceOf(SessionExpiredException.class);
        assertThat(cluster.commandsIn(0)).isEqualTo(4); // Three, and the notice of the session's end.
        cluster.finish();
    }

    @Test
    void aFollowerThatLearnsOnlyByCatchUpSuspectsNobody() {
        start(new Setup());
        SimulatedClient client = cluster.newClient();
        Rule deaf = cluster.network()
                .drop(sent ->
                        sent.to() == 3 && (sent.is(PeerMessage.Propose.class) || sent.is(PeerMessage.Ballot.class)));
        commands(client, 10);
        cluster.await("it has caught up", () -> cluster.commandsIn(3) == 10);
        deaf.lift();

        Rule complaints =
                cluster.network().drop(sent -> sent.is(Subject.Kind.STOP) || sent.is(PeerMessage.Forward.class));
        cluster.run(10_000);

        assertThat(replica(3).times(Event.CAUGHT_UP)).isPositive();
        assertThat(complaints.caught()).isZero();
        cluster.finish();
    }

    @Test
    void aReplicaWhoseStateWasChangedIsFlaggedAndRebuilt() {
        start(new Setup().checkpointEvery(8));
        Load writes = cluster.newClient().keepCalling(Job.COMMAND, 10);
        Load reads = cluster.newClient().keepCalling(Job.READ.sized(0, 2000), 10);
        writes.awaitMore(20);

        replica(2).plantWrongState();
        cluster.await("it is rebuilt", () -> !replica(2).countsTowardF());

        writes.stop();
        reads.stop();
        assertThat(writes.failures() + reads.failures()).isZero();
        assertThat(replica(2).times(Event.OUTVOTED)).isPositive().isEqualTo(cluster.times(Event.OUTVOTED));
        cluster.finish();
    }
}
