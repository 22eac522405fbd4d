package io.quorate.testkit.simulation.check;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.chain.Batch;
import io.quorate.chain.BatchHeader;
import io.quorate.chain.Bundle;
import io.quorate.chain.Certificate;
import io.quorate.chain.Decision;
import io.quorate.chain.Operation;
import io.quorate.chain.Request;
import io.quorate.chain.Requests;
import io.quorate.chain.SessionId;
import io.quorate.chain.Subject;
import io.quorate.chain.Vote;
import io.quorate.crypto.Digest;
import io.quorate.message.Message;
import io.quorate.message.PeerMessage;
import io.quorate.message.ReplyMessage;
import io.quorate.message.Standing;
import io.quorate.storage.LogRecord;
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
    private final Histories histories = new Histories();
    private final VoteChecker votes = new VoteChecker(violations::add);
    private final DecisionChecker decisions = new DecisionChecker(violations::add);
    private final CheckpointChecker checkpoints = new CheckpointChecker(histories, violations::add);

    private static Subject subject(Subject.Kind kind, long regency, long instance, Digest digest) {
        return new Subject(kind, 0, regency, instance, digest);
    }

    private static Message ballot(Subject.Kind kind, long regency, Digest digest) {
        return new PeerMessage.Ballot(subject(kind, regency, 5, digest), new byte[0]);
    }

    private static Message stopData(long regency, Subject lock) {
        Certificate certificate = lock == null ? null : new Certificate(lock, List.of());
        return new PeerMessage.StopData(0, regency, null, certificate, new Vote(0, new byte[0]));
    }

    private static Decision decision(long instance, Digest previous, long timestamp, Bundle... bundles) {
        List<Digest> digests = Stream.of(bundles).map(Bundle::digest).toList();
        BatchHeader header = new BatchHeader(X, instance, previous, 0, timestamp, digests, null);
        Subject accept = subject(Subject.Kind.ACCEPT, 0, instance, header.digest());
        return new Decision(new Batch(header, List.of(bundles)), new Certificate(accept, List.of()));
    }

    private static Decision holding(Request... requests) {
        return decision(1, X, 0, Requests.of(X, null, new SessionId(1, 1), 0, 0, false, List.of(requests)));
    }

    private static Health.Sample sample(Standing standing, long regency, long executed, long state) {
        return new Health.Sample(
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
    void twoVotesInOneRegencyAndInstance(Subject.Kind kind) {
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
        votes.onSend(0, ballot(Subject.Kind.WRITE, 0, X));
        objects("had left");
    }

    @Test
    void aStopDataThatForgetsAnAccept() {
        votes.onSend(0, ballot(Subject.Kind.ACCEPT, 1, X));
        votes.onSend(0, stopData(2, subject(Subject.Kind.WRITE, 1, 5, X)));
        assertThat(violations).isEmpty();

        votes.onSend(0, stopData(3, subject(Subject.Kind.WRITE, 0, 5, Y)));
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
        histories.plant(99, 2);
        checkpoints.excuse(2, 5);
        checkpoints.onPublish(0, 5, X, Histories.EMPTY);
        checkpoints.onPublish(2, 5, Y, 99);
        checkpoints.onAudit(0, 5, X);
        checkpoints.onAudit(2, 5, Y);
        checkpoints.onBackup(2, 5, 99);
        assertThat(violations).isEmpty();

        checkpoints.onPublish(1, 5, Y, Histories.EMPTY);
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
        histories.plant(99, 2);
        checkpoints.onPublish(1, 5, X, 99);
        objects("forged state");
    }

    @Test
    void aBackupOfAnotherReplicasWrongState() {
        histories.plant(99, 2);
        checkpoints.onBackup(1, 5, 99);
        objects("forged state");
    }

    @Test
    void aCheckpointOfWorkThatWasUndone() {
        checkpoints.onPublish(1, 5, X, histories.extend(Histories.EMPTY, new Histories.Step(1, "ann", 0, 1, 0, 0)));
        checkpoints.verify(Histories.EMPTY);
        objects("outside the history");
    }

    @Test
    void aStopThatNoInjectedFaultExplains() {
        Throwable disk = new UncheckedIOException(new IOException("full"));
        assertThat(Health.stop(0, disk, true)).isEmpty();
        assertThat(Health.stop(0, disk, false)).isPresent();
        assertThat(Health.stop(0, new IllegalStateException(), true)).isPresent();
    }

    @Test
    void aReplicaThatDiffersAfterHealing() {
        Health.Sample good = sample(Standing.VOTING, 0, 5, 1);
        assertThat(Health.convergence(List.of(good, good), 5)).isEmpty();
        assertThat(Health.convergence(List.of(good, good), 6)).isPresent();
        assertThat(List.of(
                        sample(Standing.LEARNING, 0, 5, 1),
                        sample(Standing.VOTING, 1, 5, 1),
                        sample(Standing.VOTING, 0, 4, 1),
                        sample(Standing.VOTING, 0, 5, 2)))
                .allSatisfy(bad ->
                        assertThat(Health.convergence(List.of(good, bad), 5)).isPresent());
    }

    @Test
    void aDiskThatKeepsEveryPeriod() {
        assertThat(Health.disk(0, 4 * 20_000, 20_000, 1000, 4096)).isEmpty();
        assertThat(Health.disk(0, 16 * 20_000, 20_000, 1000, 4096)).isPresent();
    }

    @Test
    void anIdleClusterThatKeepsWorking() {
        Decision empty = decision(1, X, 0);
        assertThat(Health.quiet(List.of(holding()), 0, 1)).isEmpty();
        assertThat(Health.quiet(List.of(), 1, 1)).isPresent();
        assertThat(Health.quiet(List.of(empty), 0, 1)).isPresent();
        assertThat(Health.quiet(List.of(holding(new Request(Operation.COMMAND, new byte[0]))), 0, 1))
                .isPresent();
        assertThat(Health.quiet(Collections.nCopies(10, holding()), 0, 1)).isPresent();
    }
}
