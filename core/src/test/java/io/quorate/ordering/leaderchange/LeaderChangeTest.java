package io.quorate.ordering.leaderchange;

import static io.quorate.ordering.consensus.ScriptedReplica.batch;
import static io.quorate.ordering.consensus.ScriptedReplica.subject;
import static io.quorate.protocol.vote.VoteSubject.Kind.ACCEPT;
import static io.quorate.protocol.vote.VoteSubject.Kind.WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.crypto.Digest;
import io.quorate.message.ParticipationState;
import io.quorate.message.PeerMessage;
import io.quorate.message.PeerMessage.Ballot;
import io.quorate.message.PeerMessage.Position;
import io.quorate.message.PeerMessage.StopData;
import io.quorate.message.PeerMessage.Stops;
import io.quorate.message.PeerMessage.Sync;
import io.quorate.ordering.consensus.RegencyStart;
import io.quorate.ordering.consensus.ScriptedReplica;
import io.quorate.protocol.batch.Batch;
import io.quorate.protocol.vote.ClusterFixture;
import io.quorate.protocol.vote.LockedBatch;
import io.quorate.protocol.vote.LogRecord;
import io.quorate.protocol.vote.QuorumCertificate;
import io.quorate.protocol.vote.VoteSubject;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

/**
 * Steps one replica's leader change through short scripts. There are four replicas, three make a quorum, and replica r
 * leads regency r. A and B are rival batches for instance 1.
 */
class LeaderChangeTest implements LeaderChange.Context {
    private static final Batch A = batch('A', 1);
    private static final Batch B = batch('B', 1);

    private final ClusterFixture cluster = ClusterFixture.ofFour();
    private final Set<Digest> withheld = new HashSet<>();
    private ScriptedReplica replica;
    private LeaderChange change;

    @Test
    void aFollowerStopsThenReportsThenStartsFromTheSync() {
        becomeReplica(3);

        change.complain("it is silent");
        sends("STOP 1");
        stop(1, 1, 2);
        sends("STOPS 1");
        syncLog();
        sends("STOPDATA 1");
        assertThat(change.start()).isNull();
        sync(1, report(1, 1, null), report(2, 1, null), report(3, 1, null));
        assertThat(change.start()).isEqualTo(new RegencyStart(1, null));
    }

    @Test
    void oneStopChangesNothingAndTwoAreJoined() {
        becomeReplica(3);

        stop(1, 2, 2);
        sendsNothing();
        stop(1, 1);
        sends("STOP 1", "STOPS 1");
        assertThat(change.leader()).isEqualTo(1);
    }

    @Test
    void theLeadersOwnStopIsJoinedAtOnce() {
        becomeReplica(3);

        stop(1, 0);
        sends("STOP 1");
    }

    @Test
    void aForgedStopOrAProofWithARepeatedVoterIsRejected() {
        becomeReplica(3);
        VoteSubject stop = VoteSubject.stop(0, 1);

        change.onStop(0, new Ballot(stop, cluster.vote(stop, 2).signature()));
        change.onStops(2, cluster.certificate(stop, 1, 2, 2));
        sendsNothing();
        assertThat(replica.rejected).containsExactly(0, 2);
        assertThat(change.regency()).isZero();
    }

    /** Rule 6. */
    @Test
    void aLockIsReportedOnlyOnceTheNewRegencyIsSynced() {
        becomeReplica(3);
        replica.restartFrom(new LogRecord.Locked(new LockedBatch(A, lock(0, A))));
        openLeaderChange();

        enterRegency(1);
        sendsNothing();
        syncLog();
        assertThat(replica.takeSent())
                .singleElement()
                .isInstanceOfSatisfying(
                        StopData.class,
                        report -> assertThat(report.lock().digest()).isEqualTo(A.digest()));
    }

    /** Rule 7. */
    @Test
    void aSyncNeedsAQuorumOfDistinctReportsOfItsOwnRegency() {
        becomeReplica(3);
        enterRegency(2);

        sync(2, report(0, 2, null), report(1, 2, null));
        sync(2, report(0, 2, null), report(1, 2, null), report(1, 2, null));
        sync(2, report(0, 2, null), report(1, 2, null), report(2, 1, null));
        assertThat(change.start()).isNull();
        assertThat(replica.rejected).containsExactly(2, 2, 2);
    }

    /** Rule 7. */
    @Test
    void aLeaderCannotStripALockFromAReport() {
        becomeReplica(3);
        enterRegency(1);
        StopData stripped =
                new StopData(0, 1, null, null, report(2, 1, lock(0, A)).vote());

        sync(1, report(0, 1, null), report(1, 1, null), stripped);
        assertThat(change.start()).isNull();
    }

    /** Rule 7. */
    @Test
    void aDecisionOfTheRegencyStandsInForItsSync() {
        becomeReplica(3);
        enterRegency(1);

        change.onDecided(cluster.certificate(ACCEPT, 0, A));
        assertThat(change.start()).isNull();
        change.onDecided(cluster.certificate(ACCEPT, 1, batch('C', 2)));
        assertThat(change.start()).isEqualTo(RegencyStart.FREE);
    }

    /** Rule 8. */
    @Test
    void theLockOfTheHighestRegencyBinds() {
        becomeReplica(3);
        enterRegency(2);

        sync(2, report(0, 2, lock(0, A)), report(1, 2, lock(1, B)), report(2, 2, lock(0, A)));
        assertThat(change.start()).isEqualTo(new RegencyStart(1, B.digest()));
    }

    /** Rule 8. */
    @Test
    void aLockOnAnInstanceThatIsDecidedBindsNothing() {
        becomeReplica(3);
        enterRegency(1);

        sync(1, report(0, 1, lock(0, A)), report(1, 1, cluster.certificate(ACCEPT, 0, A), null), report(2, 1, null));
        assertThat(change.start()).isEqualTo(new RegencyStart(2, null));
    }

    @Test
    void aNewLeaderPassesOverAReportWhoseBatchIsWithheld() {
        becomeReplica(1);
        withheld.add(A.digest());
        enterRegency(1);
        syncLog();

        receive(report(0, 1, lock(0, A)));
        receive(report(2, 1, null));
        sendsNothing();
        receive(report(3, 1, null));
        sends("SYNC 1");
        assertThat(change.start()).isEqualTo(new RegencyStart(1, null));
    }

    @Test
    void aPeerInAnEarlierRegencyIsSentTheProofAndTheSync() {
        becomeReplica(1);
        enterRegency(1);
        syncLog();
        receive(report(2, 1, null));
        receive(report(3, 1, null));
        sends("SYNC 1");

        change.onPosition(0, new Position(cluster.genesis.id(), ParticipationState.VOTING, 0, 0, 0, true, false));
        sends("STOPS 1", "SYNC 1");
    }

    /** Rule 11. */
    @Test
    void aReplicaThatHasLostItsVotesFollowsTheRegencyWithoutStopOrStopData() {
        becomeReplica(3);
        replica.journal.setLost(true);

        change.complain("it is silent");
        stop(1, 0, 1, 2);
        syncLog();
        sends("STOPS 1");
        assertThat(change.regency()).isEqualTo(1);
    }

    private void becomeReplica(int id) {
        replica = new ScriptedReplica(id);
        openLeaderChange();
    }

    private void openLeaderChange() {
        change = new LeaderChange(replica, cluster.signatures, replica.journal, cluster.view, this);
    }

    private void stop(long regency, int... voters) {
        VoteSubject subject = VoteSubject.stop(0, regency);
        for (int voter : voters) {
            change.onStop(
                    voter, new Ballot(subject, cluster.vote(subject, voter).signature()));
            change.advance();
        }
    }

    private void enterRegency(long regency) {
        change.onStops(0, cluster.certificate(VoteSubject.stop(0, regency), 0, 2, 3));
        sends("STOPS " + regency);
        change.advance();
    }

    private void syncLog() {
        replica.finishSync();
        change.advance();
    }

    private void receive(StopData report) {
        change.onStopData(report.vote().voter(), report);
        change.advance();
    }

    /** The leader of the regency sends these reports as its SYNC. */
    private void sync(long regency, StopData... reports) {
        change.onSync(cluster.view.leader(regency), new Sync(0, regency, List.of(reports)));
    }

    private QuorumCertificate lock(long regency, Batch batch) {
        return cluster.certificate(WRITE, regency, batch);
    }

    private StopData report(int voter, long regency, QuorumCertificate lock) {
        return report(voter, regency, null, lock);
    }

    private StopData report(int voter, long regency, QuorumCertificate decision, QuorumCertificate lock) {
        return new StopData(
                0, regency, decision, lock, cluster.vote(StopData.subject(0, regency, decision, lock), voter));
    }

    private void sends(String... messages) {
        assertThat(replica.takeSent()).map(LeaderChangeTest::describe).containsExactly(messages);
    }

    private void sendsNothing() {
        assertThat(replica.takeSent()).map(LeaderChangeTest::describe).isEmpty();
    }

    /** Gives a message's kind and regency. STOPS is the proof that is made of a quorum of STOPs. */
    private static String describe(PeerMessage message) {
        if (message instanceof Ballot ballot) {
            return ballot.subject().kind() + " " + ballot.subject().regency();
        } else if (message instanceof Stops stops) {
            return "STOPS " + stops.certificate().regency();
        } else if (message instanceof StopData report) {
            return "STOPDATA " + report.regency();
        }
        return "SYNC " + ((Sync) message).regency();
    }

    @Override
    public void onNewRegency() {}

    @Override
    public void onBoundStart() {}

    @Override
    public boolean holds(QuorumCertificate lock, int holder) {
        return !withheld.contains(lock.digest());
    }
}
