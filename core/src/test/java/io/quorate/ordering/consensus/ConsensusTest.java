package io.quorate.ordering.consensus;

import static io.quorate.ordering.consensus.ScriptedReplica.batch;
import static io.quorate.ordering.consensus.ScriptedReplica.subject;
import static io.quorate.protocol.vote.VoteSubject.Kind.ACCEPT;
import static io.quorate.protocol.vote.VoteSubject.Kind.WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.FaultModel;
import io.quorate.crypto.Digest;
import io.quorate.message.PeerMessage;
import io.quorate.message.PeerMessage.Ballot;
import io.quorate.message.PeerMessage.Propose;
import io.quorate.protocol.batch.Batch;
import io.quorate.protocol.batch.Bundle;
import io.quorate.protocol.vote.ClusterFixture;
import io.quorate.protocol.vote.Decision;
import io.quorate.protocol.vote.Equivocation;
import io.quorate.protocol.vote.Regency;
import io.quorate.protocol.vote.VoteSubject;
import io.quorate.protocol.vote.VoteSubject.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/**
 * Steps one replica's consensus through short scripts, one or more for each of the safety rules of {@link Consensus}.
 * There are four replicas, three make a quorum, and replica r leads regency r. A and B are rival batches for instance 1,
 * and C is the batch for instance 2.
 */
class ConsensusTest {
    private static final Batch A = batch('A', 1);
    private static final Batch B = batch('B', 1);
    private static final Batch C = batch('C', 2);
    private static final Map<Digest, Batch> BATCHES = Map.of(A.digest(), A, B.digest(), B, C.digest(), C);

    private final List<Integer> accused = new ArrayList<>();
    private ClusterFixture cluster = ClusterFixture.ofFour();
    private ScriptedReplica replica;
    private Consensus consensus;
    private RegencyStart start = RegencyStart.FREE;
    private Batch waiting;
    private Batch invalid;

    @Test
    void aFollowerWritesThenLocksThenAcceptsThenDecides() {
        becomeReplica(3);

        propose(0, A);
        sends("WRITE A");
        vote(WRITE, 0, A, 0, 1);
        syncLog();
        sends("ACCEPT A");
        vote(ACCEPT, 0, A, 0);
        decidesNothing();
        vote(ACCEPT, 0, A, 1);
        decides(A);
    }

    @Test
    void aLeaderProposesOnceSomethingWaitsAndOnlyOnce() {
        becomeReplica(0);

        step();
        sendsNothing();
        waiting = A;
        step();
        sends("PROPOSE A", "WRITE A");
        waiting = B;
        step();
        sendsNothing();
    }

    @Test
    void inTheCrashModelTheProposalIsTheLock() {
        cluster = new ClusterFixture(FaultModel.CRASH, 3);
        becomeReplica(2);

        propose(0, A);
        sendsNothing();
        syncLog();
        sends("ACCEPT A");
        vote(ACCEPT, 0, A, 0);
        decides(A);
    }

    /** Rule 1. */
    @Test
    void anEquivocatingLeaderGetsOneWriteAndIsAccused() {
        becomeReplica(3);

        propose(0, A);
        propose(0, B);
        sends("WRITE A");
        vote(WRITE, 0, A, 0);
        vote(WRITE, 0, B, 0);
        assertThat(accused).containsExactly(0);
    }

    /** Rule 2. */
    @Test
    void aProposalOfAFollowerOrOfAnInvalidBatchGetsNoWrite() {
        becomeReplica(3);
        invalid = B;

        consensus.onPropose(1, new Propose(0, 0, A.header(), List.of()));
        step();
        propose(0, B);
        sendsNothing();
        assertThat(replica.rejected).containsExactly(0);
    }

    /** Rule 3. */
    @Test
    void aRepeatedOrForgedVoteDoesNotCompleteAQuorum() {
        becomeReplica(3);
        VoteSubject accept = subject(ACCEPT, 0, A);

        vote(ACCEPT, 0, A, 0, 1, 1, 1);
        decidesNothing();
        consensus.onBallot(2, new Ballot(accept, cluster.vote(accept, 1).signature()));
        decidesNothing();
        consensus.onProof(1, cluster.certificate(accept, 0, 1, 1));
        decidesNothing();
        assertThat(replica.rejected).containsExactly(2, 1);
        vote(ACCEPT, 0, A, 2);
        decides(A);
    }

    /** Rule 3. */
    @Test
    void votesOfDifferentRegenciesDoNotAddUp() {
        becomeReplica(3);

        vote(ACCEPT, 0, A, 0, 1);
        vote(ACCEPT, 1, A, 2);
        decidesNothing();
    }

    /** Rule 4. */
    @Test
    void aCertifiedBatchIsAcceptedByAReplicaThatWroteAnother() {
        becomeReplica(3);

        propose(0, A);
        sends("WRITE A");
        vote(WRITE, 0, B, 0, 1, 2);
        syncLog();
        sends("ACCEPT B");
    }

    /** Rule 4. */
    @Test
    void noAcceptIsSentBeforeTheLockIsSynced() {
        becomeReplica(3);

        propose(0, A);
        vote(WRITE, 0, A, 0, 1, 2);
        sends("WRITE A");
        assertThat(consensus.accepted()).isNull();
        syncLog();
        sends("ACCEPT A");
    }

    /** Rule 5. */
    @Test
    void aReplicaDecidesWhatTheQuorumAcceptedEvenIfItWroteAnotherBatchAndHasLeftThatRegency() {
        becomeReplica(3);

        propose(0, A);
        enterRegency(1);
        vote(ACCEPT, 0, B, 0, 1, 2);
        decides(B);
    }

    /** Rule 6. */
    @Test
    void anAcceptThatWasWaitingForTheLogIsDroppedWithItsRegency() {
        becomeReplica(3);

        propose(0, A);
        vote(WRITE, 0, A, 0, 1);
        sends("WRITE A");
        enterRegency(1);
        syncLog();
        consensus.repeatTo(0);
        sendsNothing();
        assertThat(replica.journal.votes().lock().batch()).isEqualTo(A);
    }

    /** Rule 7. */
    @Test
    void aNewRegencyGetsNoWriteBeforeItsSyncNorBelowItsFirstInstance() {
        becomeReplica(3);
        enterRegency(1);
        syncLog();

        propose(1, A);
        sendsNothing();
        receiveSync(2, null);
        sendsNothing();
    }

    /** Rule 8. */
    @Test
    void aNewLeaderProposesTheBoundBatchAndNotItsOwn() {
        becomeReplica(1);
        waiting = B;
        enterRegency(1);
        syncLog();

        receiveSync(1, A);
        sends("PROPOSE A", "WRITE A");
    }

    /** Rule 8. */
    @Test
    void aLockIsCarriedOverTwoLeaderChanges() {
        becomeReplica(3);
        propose(0, A);
        vote(WRITE, 0, A, 0, 1);
        syncLog();
        sends("WRITE A", "ACCEPT A");

        enterRegency(1);
        syncLog();
        receiveSync(1, A);
        propose(1, B);
        sendsNothing();

        enterRegency(2);
        syncLog();
        receiveSync(1, A);
        propose(2, A);
        vote(WRITE, 2, A, 1, 2);
        syncLog();
        sends("WRITE A", "ACCEPT A");
        vote(ACCEPT, 2, A, 1, 2);
        decides(A);
    }

    /** Rule 9. */
    @Test
    void noWriteIsSentUntilTheLogHasSyncedThePreviousInstance() {
        becomeReplica(3);
        vote(ACCEPT, 0, A, 0, 1, 2);
        decides(A);

        propose(0, C);
        sendsNothing();
        syncLog();
        sends("WRITE C");
    }

    /** Rule 9. */
    @Test
    void noWriteIsSentUntilTheLogHasSyncedTheRegency() {
        becomeReplica(3);
        enterRegency(1);
        receiveSync(1, null);

        propose(1, A);
        sendsNothing();
        syncLog();
        sends("WRITE A");
    }

    /** Rule 10. */
    @Test
    void aRestartedReplicaDoesNotContradictAWriteThatItHasForgotten() {
        becomeReplica(3);
        propose(0, A);
        sends("WRITE A");

        restart();
        propose(0, B);
        sendsNothing();

        vote(ACCEPT, 0, B, 0, 1, 2);
        decides(B);
        syncLog();
        propose(0, C);
        sends("WRITE C");
    }

    /** Rule 10. The decision on A is not synced, so after the crash the log shows only the lock on it. */
    @Test
    void theFenceCoversTheInstanceAfterTheLastLock() {
        becomeReplica(3);
        propose(0, A);
        vote(WRITE, 0, A, 0, 1);
        syncLog();
        vote(ACCEPT, 0, A, 0, 1);
        decides(A);
        propose(0, C);
        sends("WRITE A", "ACCEPT A", "WRITE C");

        restart();
        sends("ACCEPT A");
        vote(ACCEPT, 0, A, 0, 1);
        decides(A);
        propose(0, C);
        sendsNothing();
    }

    /** Rule 10. */
    @Test
    void aLeaderChangeLiftsTheFence() {
        becomeReplica(3);
        restart();
        assertThat(consensus.isFenced()).isTrue();

        enterRegency(1);
        syncLog();
        receiveSync(1, null);
        propose(1, A);
        sends("WRITE A");
    }

    /** Rule 11. */
    @Test
    void aReplicaThatHasLostItsVotesDecidesWithoutVoting() {
        becomeReplica(3);
        replica.journal.setLost(true);
        syncLog();

        propose(0, A);
        vote(WRITE, 0, A, 0, 1, 2);
        syncLog();
        vote(ACCEPT, 0, A, 0, 1, 2);
        decides(A);
        sendsNothing();
    }

    private void becomeReplica(int id) {
        replica = new ScriptedReplica(id);
        openConsensus();
    }

    private void restart() {
        replica.crash();
        openConsensus();
        step();
    }

    private void openConsensus() {
        Surroundings around = new Surroundings();
        long instance = replica.journal.votes().decided() + 1;
        consensus = new Consensus(
                replica, cluster.signatures, replica.journal, around, around, around, cluster.view, instance);
    }

    private void step() {
        consensus.advance(start);
    }

    /** The leader of the regency proposes the batch. */
    private void propose(long regency, Batch batch) {
        consensus.onPropose(cluster.view.leader(regency), new Propose(0, regency, batch.header(), List.of()));
        step();
    }

    private void vote(Kind kind, long regency, Batch batch, int... voters) {
        VoteSubject subject = subject(kind, regency, batch);
        for (int voter : voters) {
            consensus.onBallot(
                    voter, new Ballot(subject, cluster.vote(subject, voter).signature()));
            step();
        }
    }

    private void syncLog() {
        replica.finishSync();
        step();
    }

    private void enterRegency(long regency) {
        replica.journal.enter(new Regency(0, cluster.certificate(VoteSubject.stop(0, regency), 0, 1, 2)));
        consensus.onNewRegency();
        start = null;
        step();
    }

    private void receiveSync(long firstInstance, Batch bound) {
        start = new RegencyStart(firstInstance, bound == null ? null : bound.digest());
        step();
    }

    private void sends(String... messages) {
        assertThat(replica.takeSent()).map(ConsensusTest::describe).containsExactly(messages);
    }

    private void sendsNothing() {
        assertThat(replica.takeSent()).map(ConsensusTest::describe).isEmpty();
    }

    private void decides(Batch batch) {
        Decision decision = consensus.decision();
        assertThat(decision).extracting(Decision::batch).isEqualTo(batch);
        replica.journal.decide(decision);
        consensus.open(cluster.view, batch.instance() + 1);
    }

    private void decidesNothing() {
        assertThat(consensus.decision()).isNull();
    }

    private static String describe(PeerMessage message) {
        return message instanceof Ballot ballot
                ? ballot.subject().kind() + " " + name(ballot.subject().digest())
                : "PROPOSE " + name(((Propose) message).header().digest());
    }

    private static char name(Digest batch) {
        return (char) BATCHES.get(batch).header().timestampMillis();
    }

    /** Every batch is at hand, and the test says which one is waiting to be proposed and which one is invalid. */
    private final class Surroundings implements BatchStore, BatchPolicy, Consensus.Listener {

        @Override
        public Batch build(boolean evenIfEmpty) {
            return waiting;
        }

        @Override
        public String objection(Batch batch, int leader) {
            return batch.equals(invalid) ? "it is invalid" : null;
        }

        @Override
        public Batch assemble(Digest digest, Propose proposal, List<Integer> holders, boolean urgent) {
            return BATCHES.get(digest);
        }

        @Override
        public void keep(Batch batch) {}

        @Override
        public void clear() {}

        @Override
        public List<Bundle> inline(Batch batch, int peer) {
            return List.of();
        }

        @Override
        public boolean inlinesUnevenly() {
            return false;
        }

        @Override
        public long mostBytesAhead() {
            return Long.MAX_VALUE;
        }

        @Override
        public void onVoting() {}

        @Override
        public void onContradiction(Equivocation claim, int sender) {
            accused.add(claim.culprit());
        }
    }
}
