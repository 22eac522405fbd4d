package io.quorate.testkit.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.host.CountedEvent;
import io.quorate.message.ReplyMessage;
import io.quorate.protocol.vote.VoteSubject;
import io.quorate.testkit.simulation.clients.RepeatingCaller;
import io.quorate.testkit.simulation.clients.SimulatedClient;
import io.quorate.testkit.simulation.cluster.SimulatedReplica;
import io.quorate.testkit.simulation.cluster.SimulationSetup;
import io.quorate.testkit.simulation.service.CallSpec;
import io.quorate.testkit.simulation.world.NetworkRule;
import org.junit.jupiter.api.Test;

/** Regression tests for bugs that random seeds have found, each reduced to a short scenario. */
class FoundFaultsTest extends ScenarioTestBase {
    @Test
    void aClientThatMissesTheFirstNoticesAsksForThem() {
        start(new SimulationSetup());
        NetworkRule notices = cluster.network().drop(sent -> sent.is(ReplyMessage.Notice.class));
        SimulatedClient client = cluster.newClient();
        cluster.run(2000);
        notices.lift();

        succeeds(client.call(CallSpec.COMMAND));
        cluster.finish();
    }

    @Test
    void aClientThatMissesTheNoticeOfAViewGoesBackToUnorderedReads() {
        start(new SimulationSetup());
        SimulatedClient client = cluster.newClient();
        commands(client, 1);
        NetworkRule notices = cluster.network().drop(sent -> sent.is(ReplyMessage.Notice.class));
        replica(3).wipe();
        replica(3).start();
        cluster.await("it has rejoined", replica(3)::isVoting);
        cluster.run(1000);
        notices.lift();

        succeeds(client.call(CallSpec.READ));
        cluster.run(100);
        long decided = replica(0).status().decided();
        succeeds(client.call(CallSpec.READ));
        cluster.run(100);

        assertThat(replica(0).status().decided()).isEqualTo(decided);
        cluster.finish();
    }

    @Test
    void aDecisionThatSurvivesOnlyAsOneReplicasCheckpointBlocksNobody() {
        start(new SimulationSetup().checkpointEvery(1));
        SimulatedClient client = cluster.newClient();
        commands(client, 1);
        cluster.run(100);
        replica(2).kill();
        NetworkRule accepts = cluster.network().drop(sent -> sent.to() != 0 && sent.is(VoteSubject.Kind.ACCEPT));
        client.submit(CallSpec.COMMAND);
        long instance = replica(1).status().decided() + 1;
        cluster.await("the leader alone decides", () -> replica(0).status().decided() == instance);
        replica(0).running().lanes().get(0).stall(1000);
        cluster.await(
                "it has checkpointed, and not yet logged the decision",
                () -> replica(0).status().checkpoint() == instance);

        replica(0).cutPower();
        replica(0).start();
        cluster.await("the next regency begins", () -> regency(1) > 0);
        accepts.lift();

        succeeds(client.call(CallSpec.COMMAND));
        cluster.finish();
    }

    @Test
    void slowCallsOfKilledProcessesDoNotHoldUpTheScript() {
        start(new SimulationSetup());
        cluster.newClient().submit(CallSpec.COMMAND.taking(5000));
        cluster.context
                .world
                .schedule()
                .afterMillis(1000, () -> cluster.replicas().forEach(SimulatedReplica::kill));
        long startMillis = cluster.nowMillis();

        cluster.run(1500);

        assertThat(cluster.nowMillis() - startMillis).as("simulated time").isEqualTo(1500);
        cluster.finish();
    }

    @Test
    void anIdleClusterKeepsItsLeaderAtTheShortestTimeout() {
        start(new SimulationSetup().timeoutMillis(100));
        cluster.run(20_000);
        assertThat(cluster.times(CountedEvent.NEW_REGENCY)).isZero();
    }

    @Test
    void aStateChangedAfterTheLastCommandIsBroughtOutBeforeALiarIsMadeLeader() {
        start(new SimulationSetup());
        replica(3).plantWrongState();

        new RecoveryCheck(cluster).verifyUnderLyingLeader();

        assertThat(replica(3).times(CountedEvent.OUTVOTED)).isEqualTo(1);
    }

    @Test
    void aFinishedTransferHoldsBackNoLog() {
        start(new SimulationSetup().segmentBytes(4096).checkpointEvery(8));
        RepeatingCaller load = cluster.newClient().keepCalling(CallSpec.COMMAND.sized(1000, 0), 50);
        load.awaitMore(50);
        long steadyBytes = replica(0).diskBytes();
        replica(3).wipe();
        replica(3).start();
        cluster.await("its transfer ends", () -> replica(3).times(CountedEvent.TRANSFERRED) > 0);

        load.awaitMore(400);
        load.stop();

        assertThat(replica(0).diskBytes()).isLessThan(3 * steadyBytes);
        cluster.finish();
    }
}
