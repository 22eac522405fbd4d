package io.quorate.testkit.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.FaultModel;
import io.quorate.chain.BatchHeader;
import io.quorate.chain.Certificate;
import io.quorate.chain.Change;
import io.quorate.chain.Notary;
import io.quorate.chain.Subject;
import io.quorate.chain.Vote;
import io.quorate.crypto.Signer;
import io.quorate.host.Event;
import io.quorate.membership.Amendment;
import io.quorate.membership.Member;
import io.quorate.membership.View;
import io.quorate.message.PeerMessage;
import io.quorate.testkit.simulation.world.Rule;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Changes of the members, each at its worst moment. */
class MembershipScenariosTest extends Scenarios {
    @Test
    void aGroupGrownToSevenToleratesTwoAndSurvivesARestartOfAll() {
        start(new Setup());
        Load load = cluster.newClient().keepCalling(Job.COMMAND, 20);
        add(4, 5, 6);
        assertThat(cluster.view().f()).isEqualTo(2);

        replica(0).kill();
        replica(5).kill();
        load.awaitMore(10);
        cluster.replicas().forEach(SimulatedReplica::cutPower);
        List.of(6, 1, 4, 2, 3).forEach(id -> replica(id).start());
        load.awaitMore(10);

        load.stop();
        assertThat(load.failures()).isZero();
        cluster.finish();
    }

    @Test
    void aMemberRemovedDuringAPartitionStopsOnceItHearsOfIt() {
        start(new Setup().members(FaultModel.BYZANTINE, 0, 1, 2, 3, 4));
        SimulatedClient client = cluster.newClient();
        Rule partition = cluster.isolate(0);
        cluster.operator().remove(0);
        cluster.awaitMembers();
        commands(client, 3);
        assertThat(replica(0).isRunning()).isTrue();

        partition.lift();
        cluster.await("it stops", replica(0)::isRetired);
        cluster.finish();
    }

    @Test
    void theKeysOfAReplicaThatHasLeftNeverComeBack() {
        start(new Setup().members(FaultModel.BYZANTINE, 0, 1, 2, 3, 4));
        Member old = cluster.view().member(4);
        cluster.operator().remove(4);
        cluster.await("it stops", replica(4)::isRetired);
        long view = replica(0).status().view();

        cluster.operator().amend(new Amendment.Enlist(old), Change.ANY_LEADER);
        cluster.run(5000);
        commands(cluster.newClient(), 1);
        assertThat(replica(0).status().view()).isEqualTo(view);
    }

    @Test
    void anIdCanBeRemovedAndAddedAgain() {
        start(new Setup().checkpointEvery(8));
        Load load = cluster.newClient().keepCalling(Job.COMMAND, 20);
        cluster.operator().remove(1);
        cluster.await("it stops", replica(1)::isRetired);
        load.awaitMore(40);
        add(1);

        replica(0).kill();
        load.awaitMore(10);
        load.stop();
        assertThat(load.failures()).isZero();
        cluster.finish();
    }

    @Test
    void aReplicaThatSleptWhileAllItsPeersWereReplacedRejoins() {
        start(new Setup().members(FaultModel.BYZANTINE, 10, 11, 12, 13).checkpointEvery(8));
        Load load = cluster.newClient().keepCalling(Job.COMMAND, 20);
        replica(13).kill();
        // With lower ids, none of the newcomers is the one to dial.
        for (int id = 0; id < 3; id++) {
            int newcomer = id;
            cluster.operator().enlist(newcomer, 0);
            cluster.await("it votes", () -> cluster.view().member(newcomer) != null && cluster.isOperatorDone());
            cluster.operator().remove(10 + id);
            cluster.await("the old one stops", () -> replica(10 + newcomer).isRetired() && cluster.isOperatorDone());
        }
        load.awaitMore(60);

        replica(13).start();
        cluster.awaitMembers();
        replica(0).kill();
        load.awaitMore(10);
        load.stop();
        assertThat(replica(13).times(Event.TRANSFERRED)).isPositive();
        cluster.finish();
    }

    /** The search takes longer than a timer may, and the checkers must not take the one for the other. */
    @Test
    void aNewClientFindsTheLastOfALongLineOfMembers() {
        start(new Setup().members(FaultModel.CRASH, 0));
        for (int id = 0; id < 40; id++) {
            add(id + 1);
            cluster.operator().remove(id);
            cluster.await("the old one stops", replica(id)::isRetired);
            cluster.awaitMembers();
        }

        commands(cluster.newClient(), 1);
        cluster.finish();
    }

    @Test
    void removingTheLeaderNeedsNoChangeOfRegency() {
        start(new Setup().members(FaultModel.BYZANTINE, 0, 1, 2, 3, 4).timeoutMillis(60_000));
        Load load = cluster.newClient().keepCalling(Job.COMMAND, 0);
        load.awaitMore(5);
        long startMillis = cluster.nowMillis();

        cluster.operator().remove(0);
        cluster.await("it stops", replica(0)::isRetired);
        load.awaitMore(5);

        assertThat(cluster.times(Event.NEW_REGENCY)).isZero();
        assertThat(cluster.nowMillis() - startMillis).as("simulated time").isLessThan(1000);
        load.stop();
        cluster.finish();
    }

    @Test
    void aRemovedReplicaStaysWhileOnlyItHasTheDecision() {
        start(new Setup().members(FaultModel.BYZANTINE, 0, 1, 2, 3, 4));
        commands(cluster.newClient(), 1);
        Rule accepts = cluster.network().drop(sent -> sent.to() != 4 && sent.is(Subject.Kind.ACCEPT));
        Rule silence = cluster.network().drop(sent -> sent.from() == 4 && !sent.is(Subject.Kind.WRITE));
        cluster.operator().remove(4);
        cluster.await("it alone has decided", () -> replica(4).status().view() == 1);
        cluster.run(10_000);
        assertThat(replica(4).isRunning()).isTrue();

        silence.lift();
        cluster.await("the others have it from there", () -> replica(0).status().view() == 1);
        accepts.lift();
        cluster.await("it stops", replica(4)::isRetired);
        cluster.finish();
    }

    @Test
    void aNewcomerKilledAsItIsPromotedIsNoFault() {
        start(new Setup());
        replica(3).kill();
        cluster.operator().enlist(4, 0);
        cluster.await("it is promoted", () -> cluster.view().member(4) != null);
        replica(4).cutPower();
        replica(4).start();

        // The quorum is now four, so this needs the newcomer's vote.
        succeeds(cluster.newClient().call(Job.COMMAND));
        cluster.finish();
    }

    @Test
    void aLearnerThatNeverStartsCostsNothing() {
        start(new Setup());
        cluster.operator()
                .amend(new Amendment.Enlist(cluster.stage.keys.recruit(9).member()), Change.ANY_LEADER);
        cluster.await("it is registered", () -> cluster.view().listed(9) != null);
        replica(0).kill();

        commands(cluster.newClient(), 3);
        assertThat(cluster.view().quorum().n()).isEqualTo(4);
        cluster.finish();
    }

    @Test
    void invalidChangesAreNeverOrdered() {
        start(new Setup());
        Member taken = cluster.view().members().get(0);
        cluster.operator().amend(new Amendment.SetF(2), Change.ANY_LEADER);
        cluster.operator().amend(new Amendment.None(), 7);
        cluster.operator().amend(new Amendment.Remove(2), 2);
        cluster.operator().amend(new Amendment.Upgrade(0), Change.ANY_LEADER);
        cluster.operator()
                .amend(
                        new Amendment.Enlist(new Member(8, "elsewhere", 1, taken.linkKey(), taken.voteKey())),
                        Change.ANY_LEADER);
        cluster.run(10_000);

        commands(cluster.newClient(), 1);
        assertThat(cluster.view().number()).isZero();
        assertThat(cluster.times(Event.NEW_REGENCY)).isZero();
        cluster.finish();
    }

    @Test
    void aChangeThatAClientSignedIsNotOrderedEvenByALeaderThatTakesItsWord() {
        Setup unsigned = new Setup();
        unsigned.signed = false;
        start(unsigned);
        Signer user = cluster.stage.keys.client("user0", cluster.view()).identityKey();
        Change forged = Change.of(cluster.stage.keys.genesis().id(), user, 0, new Amendment.Remove(3), -1);
        rewriteAt(0, message -> {
            if (!(message instanceof PeerMessage.Propose real)) {
                return message;
            }
            BatchHeader old = real.header();
            View next = forged.amendment().applyTo(cluster.view()).renewed(old.instance(), 0);
            BatchHeader header = new BatchHeader(
                    old.clusterId(),
                    old.instance(),
                    old.previous(),
                    0,
                    old.timestampMillis(),
                    List.of(forged.digest()),
                    next);
            return new PeerMessage.Propose(real.view(), real.regency(), header, List.of(forged));
        });

        commands(cluster.newClient(), 1);
        assertThat(cluster.view().number()).isZero();
        assertThat(regency(1)).isPositive();
        cluster.finish();
    }

    @Test
    void theVoteOfARemovedMemberCompletesNoCertificate() {
        start(new Setup().members(FaultModel.BYZANTINE, 0, 1, 2, 3, 4));
        View before = cluster.view();
        cluster.operator().remove(4);
        cluster.await("it stops", replica(4)::isRetired);
        Subject stop = Subject.stop(1, 5);
        Notary notary =
                new Notary(cluster.stage.keys.genesis().id(), replica(4).keys().scheme());
        List<Vote> votes = Stream.of(0, 1, 4)
                .map(id -> notary.sign(before, stop, id, replica(id).keys().voteKey()))
                .toList();
        long rejected = replica(2).times(Event.REJECTED_MESSAGE);

        cluster.network().send(0, 2, new PeerMessage.Stops(new Certificate(stop, votes)));
        cluster.run(500);

        assertThat(replica(2).times(Event.REJECTED_MESSAGE)).isEqualTo(rejected + 1);
        assertThat(regency(2)).isZero();
        cluster.finish();
    }

    @Test
    void aReplacedMemberIsShutOutAndItsSuccessorVotes() {
        start(new Setup());
        SimulatedClient client = cluster.newClient();
        cluster.operator().enlist(0, 20_000);
        cluster.await("the old process stops", replica(0)::isRetired);
        commands(client, 3);
        assertThat(cluster.view().f()).isEqualTo(1);

        cluster.awaitMembers();
        replica(1).kill();
        commands(client, 3);
        cluster.finish();
    }

    private void add(int... ids) {
        for (int id : ids) {
            cluster.operator().enlist(id, 0);
            cluster.awaitMembers();
        }
    }
}
