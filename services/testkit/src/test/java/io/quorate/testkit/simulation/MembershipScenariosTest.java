package io.quorate.testkit.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.FaultModel;
import io.quorate.crypto.Signer;
import io.quorate.host.CountedEvent;
import io.quorate.membership.Member;
import io.quorate.membership.View;
import io.quorate.membership.ViewAmendment;
import io.quorate.message.PeerMessage;
import io.quorate.protocol.batch.BatchHeader;
import io.quorate.protocol.batch.ReconfigurationBundle;
import io.quorate.protocol.vote.QuorumCertificate;
import io.quorate.protocol.vote.Vote;
import io.quorate.protocol.vote.VoteSignatures;
import io.quorate.protocol.vote.VoteSubject;
import io.quorate.testkit.simulation.clients.RepeatingCaller;
import io.quorate.testkit.simulation.clients.SimulatedClient;
import io.quorate.testkit.simulation.cluster.SimulatedReplica;
import io.quorate.testkit.simulation.cluster.SimulationSetup;
import io.quorate.testkit.simulation.service.CallSpec;
import io.quorate.testkit.simulation.world.NetworkRule;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Changes of the members, each at its worst moment. */
class MembershipScenariosTest extends ScenarioTestBase {
    @Test
    void aGroupGrownToSevenToleratesTwoAndSurvivesARestartOfAll() {
        start(new SimulationSetup());
        RepeatingCaller load = cluster.newClient().keepCalling(CallSpec.COMMAND, 20);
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
        start(new SimulationSetup().members(FaultModel.BYZANTINE, 0, 1, 2, 3, 4));
        SimulatedClient client = cluster.newClient();
        NetworkRule partition = cluster.isolate(0);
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
        start(new SimulationSetup().members(FaultModel.BYZANTINE, 0, 1, 2, 3, 4));
        Member old = cluster.view().member(4);
        cluster.operator().remove(4);
        cluster.await("it stops", replica(4)::isRetired);
        long view = replica(0).status().view();

        cluster.operator().amend(new ViewAmendment.Enlist(old), ReconfigurationBundle.ANY_LEADER);
        cluster.run(5000);
        commands(cluster.newClient(), 1);
        assertThat(replica(0).status().view()).isEqualTo(view);
    }

    @Test
    void anIdCanBeRemovedAndAddedAgain() {
        start(new SimulationSetup().checkpointEvery(8));
        RepeatingCaller load = cluster.newClient().keepCalling(CallSpec.COMMAND, 20);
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
        start(new SimulationSetup()
                .members(FaultModel.BYZANTINE, 10, 11, 12, 13)
                .checkpointEvery(8));
        RepeatingCaller load = cluster.newClient().keepCalling(CallSpec.COMMAND, 20);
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
        assertThat(replica(13).times(CountedEvent.TRANSFERRED)).isPositive();
        cluster.finish();
    }

    /** The search takes longer than a timer may, and the checkers must not take the one for the other. */
    @Test
    void aNewClientFindsTheLastOfALongLineOfMembers() {
        start(new SimulationSetup().members(FaultModel.CRASH, 0));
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
        start(new SimulationSetup().members(FaultModel.BYZANTINE, 0, 1, 2, 3, 4).timeoutMillis(60_000));
        RepeatingCaller load = cluster.newClient().keepCalling(CallSpec.COMMAND, 0);
        load.awaitMore(5);
        long startMillis = cluster.nowMillis();

        cluster.operator().remove(0);
        cluster.await("it stops", replica(0)::isRetired);
        load.awaitMore(5);

        assertThat(cluster.times(CountedEvent.NEW_REGENCY)).isZero();
        assertThat(cluster.nowMillis() - startMillis).as("simulated time").isLessThan(1000);
        load.stop();
        cluster.finish();
    }

    @Test
    void aRemovedReplicaStaysWhileOnlyItHasTheDecision() {
        start(new SimulationSetup().members(FaultModel.BYZANTINE, 0, 1, 2, 3, 4));
        commands(cluster.newClient(), 1);
        NetworkRule accepts = cluster.network().drop(sent -> sent.to() != 4 && sent.is(VoteSubject.Kind.ACCEPT));
        NetworkRule silence = cluster.network().drop(sent -> sent.from() == 4 && !sent.is(VoteSubject.Kind.WRITE));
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
        start(new SimulationSetup());
        replica(3).kill();
        cluster.operator().enlist(4, 0);
        cluster.await("it is promoted", () -> cluster.view().member(4) != null);
        replica(4).cutPower();
        replica(4).start();

        // The quorum is now four, so this needs the newcomer's vote.
        succeeds(cluster.newClient().call(CallSpec.COMMAND));
        cluster.finish();
    }

    @Test
    void aLearnerThatNeverStartsCostsNothing() {
        start(new SimulationSetup());
        cluster.operator()
                .amend(
                        new ViewAmendment.Enlist(
                                cluster.context.keys.newMemberKeys(9).member()),
                        ReconfigurationBundle.ANY_LEADER);
        cluster.await("it is registered", () -> cluster.view().listed(9) != null);
        replica(0).kill();

        commands(cluster.newClient(), 3);
        assertThat(cluster.view().quorum().n()).isEqualTo(4);
        cluster.finish();
    }

    @Test
    void invalidChangesAreNeverOrdered() {
        start(new SimulationSetup());
        Member taken = cluster.view().members().get(0);
        cluster.operator().amend(new ViewAmendment.SetF(2), ReconfigurationBundle.ANY_LEADER);
        cluster.operator().amend(new ViewAmendment.None(), 7);
        cluster.operator().amend(new ViewAmendment.Remove(2), 2);
        cluster.operator().amend(new ViewAmendment.Upgrade(0), ReconfigurationBundle.ANY_LEADER);
        cluster.operator()
                .amend(
                        new ViewAmendment.Enlist(new Member(8, "elsewhere", 1, taken.linkKey(), taken.voteKey())),
                        ReconfigurationBundle.ANY_LEADER);
        cluster.run(10_000);

        commands(cluster.newClient(), 1);
        assertThat(cluster.view().number()).isZero();
        assertThat(cluster.times(CountedEvent.NEW_REGENCY)).isZero();
        cluster.finish();
    }

    @Test
    void aChangeThatAClientSignedIsNotOrderedEvenByALeaderThatTakesItsWord() {
        SimulationSetup unsigned = new SimulationSetup();
        unsigned.signed = false;
        start(unsigned);
        Signer user = cluster.context.keys.client("user0", cluster.view()).identityKey();
        ReconfigurationBundle forged =
                ReconfigurationBundle.of(cluster.context.keys.genesis().id(), user, 0, new ViewAmendment.Remove(3), -1);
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
        start(new SimulationSetup().members(FaultModel.BYZANTINE, 0, 1, 2, 3, 4));
        View before = cluster.view();
        cluster.operator().remove(4);
        cluster.await("it stops", replica(4)::isRetired);
        VoteSubject stop = VoteSubject.stop(1, 5);
        VoteSignatures signatures = new VoteSignatures(
                cluster.context.keys.genesis().id(), replica(4).keys().scheme());
        List<Vote> votes = Stream.of(0, 1, 4)
                .map(id -> signatures.sign(before, stop, id, replica(id).keys().voteKey()))
                .toList();
        long rejected = replica(2).times(CountedEvent.REJECTED_MESSAGE);

        cluster.network().send(0, 2, new PeerMessage.Stops(new QuorumCertificate(stop, votes)));
        cluster.run(500);

        assertThat(replica(2).times(CountedEvent.REJECTED_MESSAGE)).isEqualTo(rejected + 1);
        assertThat(regency(2)).isZero();
        cluster.finish();
    }

    @Test
    void aReplacedMemberIsShutOutAndItsSuccessorVotes() {
        start(new SimulationSetup());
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
