package io.quorate.testkit.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.FaultModel;
import io.quorate.UnavailableException;
import io.quorate.host.CountedEvent;
import io.quorate.message.ClientMessage;
import io.quorate.message.PeerMessage;
import io.quorate.message.TransferMessage;
import io.quorate.protocol.vote.VoteSubject;
import io.quorate.testkit.simulation.clients.CallOutcome;
import io.quorate.testkit.simulation.clients.RepeatingCaller;
import io.quorate.testkit.simulation.clients.SimulatedClient;
import io.quorate.testkit.simulation.cluster.SimulationSetup;
import io.quorate.testkit.simulation.service.CallSpec;
import io.quorate.testkit.simulation.world.NetworkRule;
import java.util.List;
import org.junit.jupiter.api.Test;

class OrderingScenariosTest extends ScenarioTestBase {
    @Test
    void theFirstRequestSucceedsWithoutTheFirstLeader() {
        format(new SimulationSetup().members(FaultModel.BYZANTINE, 5, 9, 12, 40));
        List.of(9, 12, 40).forEach(id -> replica(id).start());

        succeeds(cluster.newClient().call(CallSpec.COMMAND));

        cluster.finish();
    }

    @Test
    void aClientThatCameBeforeItsClusterFailsInTimeAndThenWorks() {
        format(new SimulationSetup());
        SimulatedClient client = cluster.newClient();
        List<CallOutcome> early = List.of(client.submit(CallSpec.COMMAND, 500), client.submit(CallSpec.READ, 500));
        cluster.run(600);
        assertThat(early).allSatisfy(outcome -> {
            assertThat(outcome.failure()).isInstanceOf(UnavailableException.class);
            assertThat(outcome.failure().mayHaveRun()).isFalse();
        });

        cluster.startAll();

        succeeds(client.call(CallSpec.COMMAND));
        cluster.finish();
    }

    @Test
    void operationsSlowerThanTheTimeoutChangeNoLeader() {
        start(new SimulationSetup());
        RepeatingCaller slow = cluster.newClient().keepCalling(CallSpec.COMMAND.taking(3500), 0);
        RepeatingCaller quick = cluster.newClient().keepCalling(CallSpec.COMMAND, 10);

        slow.awaitMore(4);
        slow.stop();
        quick.awaitMore(10);
        quick.stop();

        assertThat(slow.failures() + quick.failures()).isZero();
        assertThat(cluster.times(CountedEvent.NEW_REGENCY)).isZero();
        cluster.finish();
    }

    @Test
    void threeThatCanTalkMakeProgressWhereverTheCutMoves() {
        start(new SimulationSetup());
        RepeatingCaller load = cluster.newClient().keepCalling(CallSpec.COMMAND, 10);
        load.awaitMore(3);

        NetworkRule cut = cluster.isolate(0);
        for (int next : List.of(1, 2, 3, 0)) {
            long before = regency(next);
            cluster.await(
                    "replica " + next + " is about to lead", () -> regency(next) > before && regency(next) % 4 == next);
            cut.lift();
            cut = cluster.isolate(next);
        }

        load.awaitMore(10);
        load.stop();
        assertThat(load.failures()).isZero();
        cluster.finish();
    }

    @Test
    void aLoneComplainerStillCountsTowardTheQuorum() {
        start(new SimulationSetup());
        SimulatedClient client = cluster.newClient();
        commands(client, 2);
        NetworkRule complaints =
                cluster.network().drop(sent -> sent.from() == 3 && sent.to() == 2 && sent.is(VoteSubject.Kind.STOP));
        NetworkRule delay = cluster.network().hold(sent -> sent.from() == 0 && sent.to() == 3);
        cluster.await("replica 3 complains", () -> complaints.caught() > 0);
        delay.lift();

        replica(2).kill();

        commands(client, 5);
        assertThat(cluster.times(CountedEvent.NEW_REGENCY)).isZero();
        cluster.finish();
    }

    @Test
    void votesThatComeBeforeTheirProposalCount() {
        start(new SimulationSetup());
        SimulatedClient client = cluster.newClient();
        commands(client, 1);
        replica(2).kill();
        NetworkRule proposal = cluster.network().hold(sent -> sent.to() == 3 && sent.is(PeerMessage.Propose.class));
        CallOutcome call = client.submit(CallSpec.COMMAND);
        cluster.run(20);
        assertThat(call.isDone()).isFalse();

        // From here on nothing repeats the WRITEs that replica 3 has had.
        cluster.network().drop(sent -> sent.to() == 3 && sent.is(VoteSubject.Kind.WRITE));
        proposal.lift();
        cluster.run(100);

        succeeds(call);
        assertThat(cluster.commandsIn(3)).isEqualTo(2);
        assertThat(cluster.times(CountedEvent.NEW_REGENCY)).isZero();
        cluster.finish();
    }

    @Test
    void aClientsCopyThatComesAfterItsDecisionIsNotPending() {
        start(new SimulationSetup());
        SimulatedClient client = cluster.newClient();
        commands(client, 1);
        NetworkRule copies = cluster.network().hold(sent -> sent.to() > 1 && sent.is(ClientMessage.Submit.class));
        client.submit(CallSpec.COMMAND.sized(100_000, 0));
        cluster.await("all have executed it", () -> cluster.commandsIn(2) + cluster.commandsIn(3) == 4);

        copies.lift();
        cluster.run(10_000);

        assertThat(cluster.commandsIn(3)).isEqualTo(2);
        assertThat(cluster.times(CountedEvent.FORWARDED) + cluster.times(CountedEvent.NEW_REGENCY))
                .isZero();
        cluster.finish();
    }

    @Test
    void aBatchThatOneReplicaDecidedBindsTheNextLeader() {
        start(new SimulationSetup());
        SimulatedClient client = cluster.newClient();
        commands(client, 1);
        NetworkRule accepts = cluster.network()
                .drop(sent -> sent.to() != 0 && (sent.is(VoteSubject.Kind.ACCEPT) || sent.is(TransferMessage.class)));
        CallOutcome call = client.submit(CallSpec.COMMAND);
        cluster.await("only the leader has decided", () -> cluster.commandsIn(0) == 2);

        replica(0).kill();
        cluster.await("the next regency begins", () -> regency(1) == 1);
        accepts.lift();

        cluster.await("the call finishes", call::isDone);
        succeeds(call);
        assertThat(cluster.times(CountedEvent.BOUND_SYNC)).isPositive();
        cluster.finish();
    }

    @Test
    void anEarlyExecutionThatIsOverturnedLeavesNoTrace() {
        start(new SimulationSetup().executesEarly());
        SimulatedClient client = cluster.newClient();
        commands(client, 1);
        NetworkRule writes = cluster.network().drop(sent -> sent.to() != 0 && sent.is(VoteSubject.Kind.WRITE));
        CallOutcome call = client.submit(CallSpec.COMMAND);
        cluster.await("the leader alone has run it", () -> cluster.commandsIn(0) == 2);

        cluster.isolate(0);
        cluster.await("the others change leader", () -> regency(1) == 1);
        writes.lift();
        cluster.await("the call finishes", call::isDone);

        cluster.finish();
        assertThat(replica(0).times(CountedEvent.OVERTURNED)).isEqualTo(1);
    }
}
