package io.quorate.testkit.simulation.check;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.crypto.Digest;
import io.quorate.message.Message;
import io.quorate.message.ParticipationState;
import io.quorate.message.PeerMessage;
import io.quorate.message.ReplyMessage;
import io.quorate.protocol.batch.Batch;
import io.quorate.protocol.batch.BatchHeader;
import io.quorate.protocol.batch.Bundle;
import io.quorate.protocol.batch.ClientRequest;
import io.quorate.protocol.batch.RequestBundle;
import io.quorate.protocol.batch.RequestKind;
import io.quorate.protocol.batch.SessionId;
import io.quorate.protocol.vote.Decision;
import io.quorate.protocol.vote.LogRecord;
import io.quorate.protocol.vote.QuorumCertificate;
import io.quorate.protocol.vote.Vote;
import io.quorate.protocol.vote.VoteSubject;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ReplicaCheckersTest {
    private static final Digest X = new Digest(1, 0, 0, 0);
    private static final Digest Y = new Digest(2, 0, 0, 0);

    private final List<String> violations = new ArrayList<>();
    private final StateTree stateTree = new StateTree();
    private final VoteChecker votes = new VoteChecker(violations::add);
    private final DecisionChecker decisions = new DecisionChecker(violations::add);
    private final CheckpointChecker checkpoints = new CheckpointChecker(stateTree, violations::add);

    private static VoteSubject subject(VoteSubject.Kind kind, long regency, long instance, Digest digest) {
        return new VoteSubject(kind, 0, regency, instance, digest);
    }

    private static Message ballot(VoteSubject.Kind kind, long regency, Digest digest) {
        return new PeerMessage.Ballot(subject(kind, regency, 5, digest), new byte[0]);
    }

    private static Message stopData(long regency, VoteSubject lock) {
        QuorumCertificate certificate = lock == null ? null : new QuorumCertificate(lock, List.of());
        return new PeerMessage.StopData(0, regency, null, certificate, new Vote(0, new byte[0]));
    }

    private static Decision decision(long instance, Digest previous, long timestamp, Bundle... bundles) {
        List<Digest> digests = Stream.of(bundles).map(Bundle::digest).toList();
        BatchHeader header = new BatchHeader(X, instance, previous, 0, timestamp, digests, null);
        VoteSubject accept = subject(VoteSubject.Kind.ACCEPT, 0, instance, header.digest());
        return new Decision(new Batch(header, List.of(bundles)), new QuorumCertificate(accept, List.of()));
    }

    private static Decision holding(ClientRequest... requests) {
        return decision(1, X, 0, RequestBundle.of(X, null, new SessionId(1, 1), 0, 0, false, List.of(requests)));
    }

    private static HealthChecks.Sample sample(ParticipationState standing, long regency, long executed, long state) {
        return new HealthChecks.Sample(
                1,
                new ReplyMessage.StatusReport(
                        0, standing, 0, regency, 5, executed, 0, 1, "", List.of(), false, List.of()),
                state);
    }

    private void objects(String reason) {
        assertThat(violations).singleElement().asString().contains(reason);
    }

    @ParameterizedTest
    @EnumSource(names = {"WRITE", "ACCEPT"})
    void twoVotesInOneRegencyAndInstance(VoteSubject.Kind kind) {
        votes.onSend(0, ballot(kind, 0, X));
        votes.onSend(0, ballot(kind, 0, X));
        votes.onSend(1, ballot(kind, 0, Y));
        votes.onSend(0, ballot(kind, 1, Y));
        assertThat(violations).isEmpty();

        votes.onSend(0, ballot(kind, 0, Y));
        objects("contradicted itself");
    }

    @Test
    void twoProposals() {
        votes.onSend(0, new PeerMessage.Propose(0, 0, decision(1, X, 1).batch().header(), List.of()));
        votes.onSend(0, new PeerMessage.Propose(0, 0, decision(1, X, 2).batch().header(), List.of()));
        objects("contradicted itself");
    }

    @Test
    void aVoteInARegencyThatWasLeft() {
        votes.onSend(0, stopData(1, null));
        votes.onSend(0, ballot(VoteSubject.Kind.WRITE, 0, X));
        objects("had left");
    }

    @Test
    void aStopDataThatForgetsAnAccept() {
        votes.onSend(0, ballot(VoteSubject.Kind.ACCEPT, 1, X));
        votes.onSend(0, stopData(2, subject(VoteSubject.Kind.WRITE, 1, 5, X)));
        assertThat(violations).isEmpty();

        votes.onSend(0, stopData(3, subject(VoteSubject.Kind.WRITE, 0, 5, Y)));
        objects("forgot");
    }

    @Test
    void twoDecisionsOfOneInstance() {
        decisions.onAppend(0, new LogRecord.Decided(decision(1, Digest.ZERO, 1)));
        decisions.onAppend(1, new LogRecord.Decided(decision(1, Digest.ZERO, 1)));
        assertThat(violations).isEmpty();

        decisions.onAppend(2, new LogRecord.Skipped(decision(1, Digest.ZERO, 2).certificate()));
        objects("Two histories");
    }

    @Test
    void aDecisionThatExtendsAnotherChain() {
        decisions.onAppend(0, new LogRecord.Decided(decision(1, Digest.ZERO, 1)));
        decisions.onAppend(1, new LogRecord.Decided(decision(2, Y, 1)));
        objects("Two histories");
    }

    @Test
    void twoDigestsOfOneInstanceUnlessOneWasPlanted() {
        stateTree.plant(99, 2);
        checkpoints.excuse(2, 5);
        checkpoints.onPublish(0, 5, X, StateTree.EMPTY);
        checkpoints.onPublish(2, 5, Y, 99);
        checkpoints.onAudit(0, 5, X);
        checkpoints.onAudit(2, 5, Y);
        checkpoints.onBackup(2, 5, 99);
        assertThat(violations).isEmpty();

        checkpoints.onPublish(1, 5, Y, StateTree.EMPTY);
        objects("two digests");
    }

    @Test
    void twoAuditsThatDiffer() {
        checkpoints.onAudit(0, 5, X);
        checkpoints.onAudit(1, 5, Y);
        objects("two digests");
    }

    @Test
    void aCheckpointOfAnotherReplicasWrongState() {
        stateTree.plant(99, 2);
        checkpoints.onPublish(1, 5, X, 99);
        objects("forged state");
    }

    @Test
    void aBackupOfAnotherReplicasWrongState() {
        stateTree.plant(99, 2);
        checkpoints.onBackup(1, 5, 99);
        objects("forged state");
    }

    @Test
    void aCheckpointOfWorkThatWasUndone() {
        checkpoints.onPublish(1, 5, X, stateTree.extend(StateTree.EMPTY, new StateTree.Step(1, "ann", 0, 1, 0, 0)));
        checkpoints.verify(StateTree.EMPTY);
        objects("outside the history");
    }

    @Test
    void aStopThatNoInjectedFaultExplains() {
        Throwable disk = new UncheckedIOException(new IOException("full"));
        assertThat(HealthChecks.stop(0, disk, true)).isEmpty();
        assertThat(HealthChecks.stop(0, disk, false)).isPresent();
        assertThat(HealthChecks.stop(0, new IllegalStateException(), true)).isPresent();
    }

    @Test
    void aReplicaThatDiffersAfterHealing() {
        HealthChecks.Sample good = sample(ParticipationState.VOTING, 0, 5, 1);
        assertThat(HealthChecks.convergence(List.of(good, good), 5)).isEmpty();
        assertThat(HealthChecks.convergence(List.of(good, good), 6)).isPresent();
        assertThat(List.of(
                        sample(ParticipationState.LEARNING, 0, 5, 1),
                        sample(ParticipationState.VOTING, 1, 5, 1),
                        sample(ParticipationState.VOTING, 0, 4, 1),
                        sample(ParticipationState.VOTING, 0, 5, 2)))
                .allSatisfy(bad -> assertThat(HealthChecks.convergence(List.of(good, bad), 5))
                        .isPresent());
    }

    @Test
    void aDiskThatKeepsEveryPeriod() {
        assertThat(HealthChecks.disk(0, 4 * 20_000, 20_000, 1000, 4096)).isEmpty();
        assertThat(HealthChecks.disk(0, 16 * 20_000, 20_000, 1000, 4096)).isPresent();
    }

    @Test
    void anIdleClusterThatKeepsWorking() {
        Decision empty = decision(1, X, 0);
        assertThat(HealthChecks.quiet(List.of(holding()), 0, 1)).isEmpty();
        assertThat(HealthChecks.quiet(List.of(), 1, 1)).isPresent();
        assertThat(HealthChecks.quiet(List.of(empty), 0, 1)).isPresent();
        assertThat(HealthChecks.quiet(List.of(holding(new ClientRequest(RequestKind.COMMAND, new byte[0]))), 0, 1))
                .isPresent();
        assertThat(HealthChecks.quiet(Collections.nCopies(10, holding()), 0, 1)).isPresent();
    }
}
