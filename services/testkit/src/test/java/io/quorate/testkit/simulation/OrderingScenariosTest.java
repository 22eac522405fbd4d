package io.quorate.testkit.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.FaultModel;
import io.quorate.UnavailableException;
import io.quorate.chain.Subject;
import io.quorate.host.Event;
import io.quorate.message.ClientMessage;
import io.quorate.message.PeerMessage;
import io.quorate.message.TransferMessage;
import io.quorate.testkit.simulation.world.Rule;
import java.util.List;
import org.junit.jupiter.api.Test;

class OrderingScenariosTest extends Scenarios {
    @Test
    void theFirstRequestSucceedsWithoutTheFirstLeader() {
        format(new Setup().members(FaultModel.BYZANTINE, 5, 9, 12, 40));
        List.of(9, 12, 40).forEach(id -> replica(id).start());

        succeeds(cluster.newClient().call(Job.COMMAND));

        cluster.finish();
    }

    @Test
    void aClientThatCameBeforeItsClusterFailsInTimeAndThenWorks() {
        format(new Setup());
        SimulatedClient client = cluster.newClient();
        List<Attempt> early = List.of(client.submit(Job.COMMAND, 500), client.submit(Job.READ, 500));
        cluster.run(600);
        assertThat(early).allSatisfy(attempt -> {
            assertThat(attempt.failure()).isInstanceOf(UnavailableException.class);
            assertThat(attempt.failure().mayHaveRun()).isFalse();
        });

        cluster.startAll();

        succeeds(client.call(Job.COMMAND));
        cluster.finish();
    }

    @Test
    void operationsSlowerThanTheTimeoutChangeNoLeader() {
        start(new Setup());
        Load slow = cluster.newClient().keepCalling(Job.COMMAND.taking(3500), 0);
        Load quick = cluster.newClient().keepCalling(Job.COMMAND, 10);

        slow.awaitMore(4);
        slow.stop();
        quick.awaitMore(10);
        quick.stop();

        assertThat(slow.failures() + quick.failures()).isZero();
        assertThat(cluster.times(Event.NEW_REGENCY)).isZero();
        cluster.finish();
    }

    @Test
    void threeThatCanTalkMakeProgressWhereverTheCutMoves() {
        start(new Setup());
        Load load = cluster.newClient().keepCalling(Job.COMMAND, 10);
        load.awaitMore(3);

        Rule cut = cluster.isolate(0);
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
        start(new Setup());
        SimulatedClient client = cluster.newClient();
        commands(client, 2);
        Rule complaints =
                cluster.network().drop(sent -> sent.from() == 3 && sent.to() == 2 && sent.is(Subject.Kind.STOP));
        Rule delay = cluster.network().hold(sent -> sent.from() == 0 && sent.to() == 3);
        cluster.await("replica 3 complains", () -> complaints.caught() > 0);
        delay.lift();

        replica(2).kill();

        commands(client, 5);
        assertThat(cluster.times(Event.NEW_REGENCY)).isZero();
        cluster.finish();
    }

    @Test
    void votesThatComeBeforeTheirProposalCount() {
        start(new Setup());
        SimulatedClient client = cluster.newClient();
        commands(client, 1);
        replica(2).kill();
        Rule proposal = cluster.network().hold(sent -> sent.to() == 3 && sent.is(PeerMessage.Propose.class));
        Attempt call = client.submit(Job.COMMAND);
        cluster.run(20);
        assertThat(call.isDone()).isFalse();

        // From here on nothing repeats the WRITEs that replica 3 has had.
        cluster.network().drop(sent -> sent.to() == 3 && sent.is(Subject.Kind.WRITE));
        proposal.lift();
        cluster.run(100);

        succeeds(call);
        assertThat(cluster.commandsIn(3)).isEqualTo(2);
        assertThat(cluster.times(Event.NEW_REGENCY)).isZero();
        cluster.finish();
    }

    @Test
    void aClientsCopyThatComesAfterItsDecisionIsNotPending() {
        start(new Setup());
        SimulatedClient client = cluster.newClient();
        commands(client, 1);
        Rule copies = cluster.network().hold(sent -> sent.to() > 1 && sent.is(ClientMessage.Submit.class));
        client.submit(Job.COMMAND.sized(100_000, 0));
        cluster.await("all have executed it", () -> cluster.commandsIn(2) + cluster.commandsIn(3) == 4);

        copies.lift();
        cluster.run(10_000);

        assertThat(cluster.commandsIn(3)).isEqualTo(2);
        assertThat(cluster.times(Event.FORWARDED) + cluster.times(Event.NEW_REGENCY))
                .isZero();
        cluster.finish();
    }

    @Test
    void aBatchThatOneReplicaDecidedBindsTheNextLeader() {
        start(new Setup());
        SimulatedClient client = cluster.newClient();
        commands(client, 1);
        Rule accepts = cluster.network()
                .drop(sent -> sent.to() != 0 && (sent.is(Subject.Kind.ACCEPT) || sent.is(TransferMessage.class)));
        Attempt call = client.submit(Job.COMMAND);
        cluster.await("only the leader has decided", () -> cluster.commandsIn(0) == 2);

        replica(0).kill();
        cluster.await("the next regency begins", () -> regency(1) == 1);
        accepts.lift();

        cluster.await("the call finishes", call::isDone);
        succeeds(call);
        assertThat(cluster.times(Event.BOUND_SYNC)).isPositive();
        cluster.finish();
    }

    @Test
    void anEarlyExecutionThatIsOverturnedLeavesNoTrace() {
        start(new Setup().executesEarly());
        SimulatedClient client = cluster.newClient();
        commands(client, 1);
        Rule writes = cluster.network().drop(sent -> sent.to() != 0 && sent.is(Subject.Kind.WRITE));
        Attempt call = client.submit(Job.COMMAND);
        cluster.await("the leader alone has run it", () -> cluster.commandsIn(0) == 2);

        cluster.isolate(0);
        cluster.await("the others change leader", () -> regency(1) == 1);
        writes.lift();
        cluster.await("the call finishes", call::isDone);

        cluster.finish();
        assertThat(replica(0).times(Event.OVERTURNED)).isEqualTo(1);
    }
}
