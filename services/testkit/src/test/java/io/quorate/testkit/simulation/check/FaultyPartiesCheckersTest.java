package io.quorate.testkit.simulation.check;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.FaultModel;
import io.quorate.crypto.Digest;
import io.quorate.execution.replies.ReplyRoutes;
import io.quorate.host.ClientConnectionId;
import io.quorate.membership.Member;
import io.quorate.membership.View;
import io.quorate.message.PeerMessage;
import io.quorate.message.ReplyMessage;
import io.quorate.message.ResultContent;
import io.quorate.protocol.batch.Batch;
import io.quorate.protocol.batch.BatchHeader;
import io.quorate.protocol.batch.ClientRequest;
import io.quorate.protocol.batch.RequestBundle;
import io.quorate.protocol.batch.RequestKind;
import io.quorate.protocol.batch.SessionId;
import io.quorate.protocol.vote.Decision;
import io.quorate.protocol.vote.Equivocation;
import io.quorate.protocol.vote.LockedBatch;
import io.quorate.protocol.vote.LogRecord;
import io.quorate.protocol.vote.QuorumCertificate;
import io.quorate.protocol.vote.Regency;
import io.quorate.protocol.vote.SignedVote;
import io.quorate.protocol.vote.Vote;
import io.quorate.protocol.vote.VoteSubject;
import io.quorate.testkit.simulation.world.SiteDistances;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class FaultyPartiesCheckersTest {
    private static final Digest X = new Digest(1, 0, 0, 0);
    private static final Digest Y = new Digest(2, 0, 0, 0);
    private static final View FOUR = View.first(
            FaultModel.BYZANTINE,
            IntStream.range(0, 4)
                    .mapToObj(id -> new Member(id, "", 1, X, new byte[32]))
                    .toList());

    private final List<String> violations = new ArrayList<>();
    private final QuorumChecker quorums = new QuorumChecker(FOUR, Set.of(3), violations::add);
    private final LeaderChecker leaders = new LeaderChecker(FOUR);

    private static VoteSubject subject(VoteSubject.Kind kind, long regency, Digest digest) {
        return new VoteSubject(kind, 0, regency, 5, digest);
    }

    private static LogRecord entered(long regency) {
        return new LogRecord.Entered(new Regency(0, new QuorumCertificate(VoteSubject.stop(0, regency), List.of())));
    }

    private static BatchHeader header(long timestampMillis) {
        return new BatchHeader(X, 5, X, 0, timestampMillis, List.of(), null);
    }

    private void cast(VoteSubject subject, int... voters) {
        IntStream.of(voters).forEach(voter -> quorums.onSend(voter, new PeerMessage.Ballot(subject, new byte[0])));
    }

    @Test
    void aRegencyThatOnlyOneCorrectReplicaAskedFor() {
        cast(VoteSubject.stop(0, 1), 0, 1);
        cast(VoteSubject.stop(0, 2), 0, 0);

        quorums.onAppend(2, entered(1));
        assertThat(violations).isEmpty();
        quorums.onAppend(2, entered(2));

        assertThat(violations).singleElement().asString().contains("no quorum voted for");
    }

    @Test
    void aLockOrDecisionOnVotesOfAnotherKindOrRegency() {
        cast(subject(VoteSubject.Kind.WRITE, 0, X), 0, 1, 2);
        Batch batch = new Batch(header(0), List.of());
        QuorumCertificate accepts = new QuorumCertificate(subject(VoteSubject.Kind.ACCEPT, 0, X), List.of());

        quorums.onAppend(2, new LogRecord.Decided(new Decision(batch, accepts)));
        quorums.onAppend(2, new LogRecord.Skipped(accepts));
        quorums.onAppend(
                2,
                new LogRecord.Locked(new LockedBatch(
                        batch, new QuorumCertificate(subject(VoteSubject.Kind.WRITE, 1, X), List.of()))));

        assertThat(violations).hasSize(3).allMatch(violation -> violation.contains("no quorum voted for"));
    }

    @Test
    void aVoteAgainstWhatALiarCouldProveDecided() {
        cast(subject(VoteSubject.Kind.ACCEPT, 0, Y), 0);
        cast(subject(VoteSubject.Kind.ACCEPT, 1, X), 0, 1);
        cast(subject(VoteSubject.Kind.WRITE, 2, X), 2);
        assertThat(violations).isEmpty();

        cast(subject(VoteSubject.Kind.WRITE, 3, Y), 2);

        assertThat(violations).singleElement().asString().contains("after a quorum had cast");
    }

    @Test
    void aCertificateOfEnoughHeadsAndTooLittleWeight() {
        View five = FOUR.promoting(new Member(4, "", 1, X, new byte[32])).withHeavy(List.of(0, 1));
        QuorumChecker weighing = new QuorumChecker(five, Set.of(3), violations::add);
        PeerMessage.Ballot stop = new PeerMessage.Ballot(VoteSubject.stop(0, 1), new byte[0]);
        List.of(0, 2).forEach(voter -> weighing.onSend(voter, stop));
        weighing.onAppend(2, entered(1));
        weighing.onSend(4, stop);
        weighing.onAppend(2, entered(1));
        assertThat(violations).singleElement().asString().contains("no quorum voted for");
    }

    @Test
    void aPromiseOrAResultThatNoAcceptsBack() {
        SessionId session = new SessionId(1, 1);
        RequestBundle bundle = RequestBundle.of(
                X, null, session, 0, 0, false, List.of(new ClientRequest(RequestKind.COMMAND, new byte[8])));
        Batch batch = new Batch(header(0), List.of(bundle));
        VoteSubject accept = subject(VoteSubject.Kind.ACCEPT, 0, batch.digest());
        AcknowledgementChecker promises = new AcknowledgementChecker(quorums::isChosen, payload -> 7, violations::add);
        promises.onAppend(new LogRecord.Locked(new LockedBatch(batch, new QuorumCertificate(accept, List.of()))));
        ResultContent nothing = new ResultContent.Whole(new byte[0]);
        cast(accept, 0);
        cast(subject(VoteSubject.Kind.ACCEPT, 1, batch.digest()), 1);

        quorums.onSend(1, new ReplyMessage.Tentative(accept, session, 0, nothing));
        promises.onSend(0, new ReplyMessage.Tentative(accept, session, 1, nothing));
        promises.onAcknowledged(7);
        assertThat(violations).hasSize(3);

        cast(accept, 2);
        quorums.onSend(2, new ReplyMessage.Tentative(accept, session, 0, nothing));
        promises.onSend(0, new ReplyMessage.Tentative(accept, session, 0, nothing));
        promises.onAcknowledged(7);
        assertThat(violations).hasSize(3);
    }

    @Test
    void evidenceAgainstACorrectReplica() {
        for (int culprit : List.of(3, 1)) {
            SignedVote vote = new SignedVote(subject(VoteSubject.Kind.WRITE, 0, X), new Vote(culprit, new byte[0]));
            quorums.onSend(0, new PeerMessage.Accusation(new Equivocation(vote, vote)));
        }

        assertThat(violations).singleElement().asString().contains("against the correct replica 1");
    }

    @Test
    void twoCorrectLeadersDeposedInACalmNetwork() {
        leaders.onAppend(entered(1));
        leaders.onAppend(entered(2));
        leaders.watch();
        List.of(3, 3, 4).forEach(regency -> leaders.onAppend(entered(regency)));
        assertThat(leaders.tooManyDeposed(Set.of(3))).isEmpty();

        leaders.onAppend(entered(5));

        assertThat(leaders.tooManyDeposed(Set.of(3))).get().asString().contains("[2, 0]");
    }

    @Test
    void onlyALeaderFarFromAllTheOthersMayFallForItsDistance() {
        SiteDistances firstApart =
                new SiteDistances(new double[][] {{0, 98, 98, 98}, {98, 0, 1, 1}, {98, 1, 0, 1}, {98, 1, 1, 0}});
        SiteDistances twoAndTwo = new SiteDistances(new double[][] {{0, 98}, {98, 0}});
        SiteDistances farForOne =
                new SiteDistances(new double[][] {{0, 90, 90, 90}, {90, 0, 40, 40}, {90, 40, 0, 80}, {90, 40, 80, 0}});
        SiteDistances hardlyApart =
                new SiteDistances(new double[][] {{0, 3, 3, 3}, {3, 0, 0, 0}, {3, 0, 0, 0}, {3, 0, 0, 0}});
        leaders.watch();
        assertThat(leaders.deposedOnlyRemote(firstApart)).isFalse();

        leaders.onAppend(entered(1));
        assertThat(leaders.deposedOnlyRemote(firstApart)).isTrue();
        assertThat(List.of(twoAndTwo, farForOne, hardlyApart, SiteDistances.ONE))
                .noneMatch(leaders::deposedOnlyRemote);

        leaders.onAppend(entered(2));
        assertThat(leaders.deposedOnlyRemote(firstApart)).isFalse();
    }

    @Test
    void anAgreedTimeFarAheadOfEveryClock() {
        assertThat(HealthChecks.agreedTime(header(31_000), 1000)).isEmpty();
        assertThat(HealthChecks.agreedTime(header(31_001), 1000))
                .get()
                .asString()
                .contains("30001 ms ahead");
    }

    @Test
    void aQueuePastItsLimitHoweverDeepItLies() {
        ReplyRoutes routes = new ReplyRoutes();
        Object node = Map.of("outer", List.of(routes));
        ClientConnectionId caller = new ClientConnectionId(1, "user", X);
        IntStream.range(0, QueueChecker.USUAL_LIMIT).forEach(tag -> routes.set(new SessionId(1, tag), caller, 0));
        assertThat(QueueChecker.overflow("replica-0", node)).isEmpty();

        routes.set(new SessionId(2, 0), caller, 0);

        assertThat(QueueChecker.overflow("replica-0", node))
                .get()
                .asString()
                .contains("1025 entries in ReplyRoutes.routes");
    }
}
