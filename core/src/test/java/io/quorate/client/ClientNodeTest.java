package io.quorate.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.quorate.DeniedException;
import io.quorate.DisagreementException;
import io.quorate.FaultModel;
import io.quorate.QuorateException;
import io.quorate.RefusedException;
import io.quorate.SessionExpiredException;
import io.quorate.UnavailableException;
import io.quorate.crypto.Digest;
import io.quorate.membership.View;
import io.quorate.message.ClientMessage.AskAgain;
import io.quorate.message.ClientMessage.Read;
import io.quorate.message.ClientMessage.Submit;
import io.quorate.message.Message;
import io.quorate.message.ReplyMessage;
import io.quorate.message.ReplyMessage.Answers;
import io.quorate.message.ReplyMessage.Reply;
import io.quorate.message.RequestResult;
import io.quorate.message.ResultContent;
import io.quorate.protocol.batch.Bundle;
import io.quorate.protocol.batch.OpenSessionBundle;
import io.quorate.protocol.batch.RequestBundle;
import io.quorate.protocol.batch.RequestKind;
import io.quorate.protocol.batch.SessionId;
import io.quorate.protocol.limits.ProtocolLimits;
import io.quorate.protocol.vote.ClusterFixture;
import io.quorate.protocol.vote.VoteSubject;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Whom a client believes. */
class ClientNodeTest {
    private static final class Recorded extends ClientCall {
        Object outcome;

        Recorded(RequestKind operation, long deadlineMillis) {
            this(operation, new byte[0], deadlineMillis);
        }

        Recorded(RequestKind operation, byte[] payload, long deadlineMillis) {
            super(operation, payload, deadlineMillis);
        }

        @Override
        protected void succeed(byte[] result) {
            outcome = new String(result, UTF_8);
        }

        @Override
        protected void fail(QuorateException failure) {
            outcome = failure;
        }
    }

    private final ClusterFixture cluster = ClusterFixture.ofFour();
    private final SessionId session = new SessionId(1, 1);
    private ClientNode client = newClient(cluster.view);

    private ClientNode newClient(View first) {
        return new ClientNode(
                new ClientKeys(cluster.genesis, first, "ada", ClusterFixture.key(9), ClusterFixture.SCHEME),
                new ClientSettings(ProtocolLimits.MIB, 60_000),
                cluster.host(0).clock(),
                new Random(1),
                new ClientLinks() {
                    @Override
                    public void send(int replica, Message message) {
                        cluster.host(0).network().send(replica, message);
                    }

                    @Override
                    public void follow(View view) {}
                });
    }

    @BeforeEach
    void connect() {
        from(new ReplyMessage.Notice(cluster.genesis.id(), 0, true, ProtocolLimits.MIB, 1L << 30, true), 0, 1, 2, 3);
    }

    @Test
    void replicasThatAnswerButAreNoQuorumMayHaveBeenLeftBehind() {
        client.onLink(0, false);
        assertThat(client.isLost()).isFalse();
        client.onLink(1, false);
        assertThat(client.isLost()).isTrue();
    }

    private void from(Message message, int... replicas) {
        for (int replica : replicas) {
            client.onMessage(replica, message);
            client.flush();
        }
    }

    private Recorded call(RequestKind operation) {
        Recorded call = new Recorded(operation, cluster.now + 10_000);
        client.submit(call);
        client.flush();
        return call;
    }

    private Recorded command() {
        Recorded call = call(RequestKind.COMMAND);
        from(new ReplyMessage.Opened(((OpenSessionBundle) lastBundle()).claim(), session), 0, 1);
        return call;
    }

    private Bundle lastBundle() {
        List<Submit> all = cluster.sent(Submit.class);
        return all.get(all.size() - 1).bundle();
    }

    private void pass(long millis) {
        cluster.now += millis;
        client.onTick();
        client.flush();
    }

    private static ResultContent.Whole result(String text) {
        return new ResultContent.Whole(new RequestResult(RequestResult.Outcome.OK, text.getBytes(UTF_8)).toBytes());
    }

    private Reply reply(ResultContent content) {
        return new Reply(session, 0, 0, content);
    }

    private Recorded queued(ClientCall.Rank rank, RequestKind operation) {
        Recorded call = new Recorded(operation, cluster.now + 10_000);
        call.rankAs(rank);
        client.submit(call);
        return call;
    }

    @Test
    void aRenewalOvertakesUnsentCallsAndACleanUpKeepsItsTurn() {
        command();
        // The operations only tell the calls apart.
        queued(ClientCall.Rank.ORDINARY, RequestKind.COMMAND);
        queued(ClientCall.Rank.CLEAN_UP, RequestKind.AUDIT);
        queued(ClientCall.Rank.RENEWAL, RequestKind.CHECKPOINT);
        from(reply(result("done")), 0, 1);
        List<RequestKind> sent = new ArrayList<>();
        ((RequestBundle) lastBundle()).forEach((operation, payload) -> sent.add(operation));
        assertThat(sent).containsExactly(RequestKind.CHECKPOINT, RequestKind.COMMAND, RequestKind.AUDIT);
    }

    @Test
    void aClosingClientKeepsOnlyItsCleanUpsQueued() {
        Recorded ordinary = queued(ClientCall.Rank.ORDINARY, RequestKind.COMMAND);
        Recorded cleanUp = queued(ClientCall.Rank.CLEAN_UP, RequestKind.COMMAND);
        client.beginClosing();
        assertThat(ordinary.outcome).isInstanceOf(RefusedException.class);
        assertThat(cleanUp.outcome).isNull();
        assertThat(queued(ClientCall.Rank.ORDINARY, RequestKind.COMMAND).outcome)
                .isInstanceOf(RefusedException.class);
    }

    @Test
    void aClosedClientRepeatsItsLastBundlesUntilTheSessionsEndIsConfirmed() {
        Recorded sent = command();
        Recorded cleanUp = queued(ClientCall.Rank.CLEAN_UP, RequestKind.COMMAND);
        client.close();
        assertThat(List.of(sent.outcome, cleanUp.outcome)).hasOnlyElementsOfType(UnavailableException.class);
        assertThat(client.session()).isZero();

        int before = cluster.sent(Submit.class).size();
        client.onLink(2, false);
        client.onLink(2, true);
        from(new ReplyMessage.Notice(cluster.genesis.id(), 0, true, ProtocolLimits.MIB, 1L << 30, true), 2);
        assertThat(cluster.sent(Submit.class).stream().skip(before).map(submit -> (RequestBundle) submit.bundle()))
                .extracting(RequestBundle::count, RequestBundle::closes)
                .containsExactly(tuple(1, false), tuple(1, false), tuple(0, true));

        from(new ReplyMessage.Expired(session), 3, 3);
        assertThat(client.isEndingSession()).isTrue();
        from(new ReplyMessage.Expired(session), 0);
        assertThat(client.isEndingSession()).isFalse();
    }

    @Test
    void theEndOfAWaitStaysQueuedWhileItsClientCloses() {
        command();
        from(
                reply(new ResultContent.Whole(new RequestResult(RequestResult.Outcome.PARKED, new byte[0]).toBytes())),
                0,
                1);
        cluster.now += 9000;
        client.onTick();
        client.beginClosing();
        // The tick has also sent an empty bundle, behind which the others gather.
        from(new Reply(session, 1, 0, new ResultContent.Whole(new byte[0])), 0, 1);
        List<RequestKind> sent = new ArrayList<>();
        ((RequestBundle) lastBundle()).forEach((operation, payload) -> sent.add(operation));
        assertThat(sent).containsExactly(RequestKind.END_WAIT);
    }

    @Test
    void theLastBundlesAreNoMoreThanTheReplicasTakeAtOnce() {
        command();
        List<Recorded> cleanUps = Stream.generate(
                        () -> new Recorded(RequestKind.COMMAND, new byte[300_000], cluster.now + 10_000))
                .limit(ProtocolLimits.UNACKNOWLEDGED_BUNDLES)
                .toList();
        for (Recorded cleanUp : cleanUps) {
            cleanUp.rankAs(ClientCall.Rank.CLEAN_UP);
            client.submit(cleanUp);
        }
        client.close();
        assertThat(((RequestBundle) lastBundle()).closes()).isTrue();
        assertThat(((RequestBundle) lastBundle()).number()).isEqualTo(ProtocolLimits.UNACKNOWLEDGED_BUNDLES - 1);
        assertThat(cleanUps.get(cleanUps.size() - 1).outcome).isInstanceOf(RefusedException.class);
    }

    @Test
    void nothingFollowsTheBundleThatEndsTheSession() {
        command();
        client.close();
        from(
                reply(new ResultContent.Whole(new RequestResult(RequestResult.Outcome.PARKED, new byte[0]).toBytes())),
                0,
                1);
        pass(500);
        from(new Reply(session, 1, 0, new ResultContent.Whole(new byte[0])), 0, 1);
        pass(30_000);
        assertThat(cluster.sent(Submit.class).stream().map(Submit::bundle))
                .filteredOn(bundle -> bundle instanceof RequestBundle)
                .allMatch(bundle -> ((RequestBundle) bundle).number() <= 1);
    }

    @Test
    void aFloodKeepsOnlyAsManyCallsInFlightAsAreAnsweredSoon() {
        command();
        from(reply(result("done")), 0, 1);
        IntStream.range(0, 9000).forEach(i -> queued(ClientCall.Rank.ORDINARY, RequestKind.COMMAND));
        client.flush();
        // The replicas take a millisecond for each request, so a bundle waits as long as there are requests before it.
        Map<Long, Long> sentMillis = new HashMap<>();
        long longestMillis = 0;
        int answered = 0;
        for (long number = 1; answered < 9000; number++) {
            Map<Long, RequestBundle> bundles = new HashMap<>();
            for (Submit submit : cluster.sent(Submit.class)) {
                if (submit.bundle() instanceof RequestBundle requests) {
                    bundles.put(requests.number(), requests);
                    sentMillis.putIfAbsent(requests.number(), cluster.now);
                }
            }
            int count = bundles.get(number).count();
            cluster.now += count;
            answered += count;
            longestMillis = Math.max(longestMillis, cluster.now - sentMillis.get(number));
            ByteArrayOutputStream results = new ByteArrayOutputStream();
            IntStream.range(0, count).forEach(i -> results.writeBytes(result("").bytes()));
            from(new Reply(session, number, 0, new ResultContent.Whole(results.toByteArray())), 0, 1);
        }
        assertThat(longestMillis).isBetween(400L, 600L);

        // An idle client's empty bundle is no reason to start slowly again.
        pass(30_000);
        from(
                new Reply(session, ((RequestBundle) lastBundle()).number(), 0, new ResultContent.Whole(new byte[0])),
                0,
                1);
        IntStream.range(0, 400).forEach(i -> queued(ClientCall.Rank.ORDINARY, RequestKind.COMMAND));
        client.flush();
        assertThat(((RequestBundle) lastBundle()).count()).isEqualTo(400);
    }

    @Test
    void aLastingRefusalAlsoEndsTheCallsThatWereSent() {
        Recorded sent = command();
        List.of(0, 1, 2, 3).forEach(replica -> client.onLink(replica, false));
        client.deny(new DeniedException("Expired."));
        assertThat(sent.outcome)
                .isInstanceOfSatisfying(
                        UnavailableException.class,
                        failure -> assertThat(failure.mayHaveRun()).isTrue());
    }

    @Test
    void oneReplicaIsNotBelievedHoweverOftenItSpeaks() {
        Recorded call = command();
        from(reply(result("lie")), 3, 3);
        from(new ReplyMessage.Expired(session), 3, 3);
        from(reply(new ResultContent.Whole(new byte[0])), 3, 3);
        from(reply(result("truth")), 0);
        assertThat(call.outcome).isNull();
        from(reply(result("truth")), 1);
        assertThat(call.outcome).isEqualTo("truth");
    }

    private ReplyMessage.Tentative tentative(long view, long regency, long instance, Digest batch, String text) {
        return new ReplyMessage.Tentative(
                new VoteSubject(VoteSubject.Kind.ACCEPT, view, regency, instance, batch), session, 0, result(text));
    }

    @Test
    void tentativeRepliesNeedAQuorumThatIsEqualInEveryField() {
        Recorded call = command();
        ReplyMessage.Tentative usual = tentative(0, 0, 2, Digest.ZERO, "soon");
        from(usual, 0, 1, 1);
        from(tentative(1, 0, 2, Digest.ZERO, "soon"), 2, 3);
        from(tentative(0, 1, 2, Digest.ZERO, "soon"), 2, 3);
        from(tentative(0, 0, 3, Digest.ZERO, "soon"), 2, 3);
        from(tentative(0, 0, 2, Digest.of(new byte[1]), "soon"), 2, 3);
        from(tentative(0, 0, 2, Digest.ZERO, "other"), 2, 3);
        from(usual, 7);
        assertThat(call.outcome).isNull();
        from(usual, 3);
        assertThat(call.outcome).isEqualTo("soon");
    }

    @Test
    void tentativeRepliesOfAViewThatIsNotVerifiedCountForNothing() {
        Recorded call = command();
        from(tentative(1, 0, 2, Digest.ZERO, "soon"), 0, 1, 2, 3);
        assertThat(call.outcome).isNull();
    }

    @Test
    void tentativeRepliesAndFinalOnesAreNeverAddedUp() {
        Recorded call = command();
        from(tentative(0, 0, 2, Digest.ZERO, "undone"), 0, 1);
        from(reply(result("undone")), 3);
        from(reply(result("decided")), 0);
        assertThat(call.outcome).isNull();
        from(reply(result("decided")), 1);
        assertThat(call.outcome).isEqualTo("decided");
    }

    @Test
    void aLargeResultIsAskedForAgainWhenTheReplierLies() {
        Recorded call = command();
        String truth = "t".repeat(2000);
        from(reply(result("l".repeat(2000))), 3);
        from(reply(new ResultContent.Digested(Digest.of(result(truth).bytes()))), 0, 1);
        pass(50);
        pass(50);
        assertThat(call.outcome).isNull();
        assertThat(cluster.sent)
                .filteredOn(sent -> sent.message() instanceof AskAgain)
                .singleElement()
                .matches(sent -> sent.to() <= 1);
        from(reply(result(truth)), 0);
        assertThat(call.outcome).isEqualTo(truth);
    }

    @Test
    void onlyAQuorumCanTellAClientThatItIsRevoked() {
        ReplyMessage.Notice denial =
                new ReplyMessage.Notice(cluster.genesis.id(), 0, true, ProtocolLimits.MIB, 1L << 30, false);
        from(denial, 0, 1);
        Recorded call = call(RequestKind.COMMAND);
        assertThat(call.outcome).isNull();
        from(denial, 2);
        assertThat(call.outcome).isInstanceOf(DeniedException.class);
    }

    @Test
    void aQuorumThatMayBeBehindTheOrderThatAddedAClientDoesNotDenyIt() {
        View weighted = new ClusterFixture(FaultModel.BYZANTINE, 5).view.withHeavy(List.of(0, 1));
        client = newClient(weighted);
        ReplyMessage.Notice denial =
                new ReplyMessage.Notice(cluster.genesis.id(), 0, true, ProtocolLimits.MIB, 1L << 30, false);
        from(denial, 0, 1, 2);
        assertThat(client.denial()).isNull();
        from(denial, 3);
        assertThat(client.denial()).isNotNull();
    }

    @Test
    void anOpenIsMadeAgainWhenTheReplicasLimitTurnsOutLower() {
        call(RequestKind.COMMAND);
        from(new ReplyMessage.Notice(cluster.genesis.id(), 0, true, 4096, 1L << 30, true), 0, 1);
        assertThat(((OpenSessionBundle) lastBundle()).maxReplyBytes()).isEqualTo(4096);
    }

    @Test
    void resultsThatAllDifferAreADisagreement() {
        Recorded call = command();
        IntStream.range(0, 3).forEach(replica -> from(reply(result("r" + replica)), replica));
        pass(1000);
        assertThat(call.outcome).isInstanceOf(DisagreementException.class);
    }

    @Test
    void aReadNeedsAFullQuorumAndIsOtherwiseOrdered() {
        Recorded settled = call(RequestKind.QUERY);
        from(Answers.of(0, 0, List.of(result("old"))), 0, 1);
        assertThat(settled.outcome).isNull();
        from(Answers.of(0, 0, List.of(result("old"))), 2);
        assertThat(settled.outcome).isEqualTo("old");
        assertThat(cluster.sent(Submit.class)).isEmpty();

        Recorded contended = call(RequestKind.QUERY);
        assertThat(cluster.sent(Read.class)).hasSize(8);
        from(Answers.of(1, 0, List.of(result("old"))), 0, 1);
        from(Answers.of(1, 0, List.of(result("new"))), 2);
        assertThat(contended.outcome).isNull();
        assertThat(lastBundle()).isInstanceOf(OpenSessionBundle.class);
    }

    @Test
    void questionsThatShareAReadAreSettledOrOrderedEachByItself() {
        Recorded first = call(RequestKind.QUERY);
        from(Answers.of(0, 0, List.of(result("a"))), 0, 1, 2);
        assertThat(first.outcome).isEqualTo("a");

        List<Recorded> calls = Stream.generate(() -> new Recorded(RequestKind.QUERY, cluster.now + 10_000))
                .limit(3)
                .toList();
        calls.forEach(client::submit);
        client.flush();
        from(Answers.of(1, 0, List.of(result("a"), result("old"), result("c"))), 0, 0, 1);
        assertThat(calls).allMatch(call -> call.outcome == null);
        from(Answers.of(1, 0, List.of(result("a"), result("new"), result("c"))), 2);
        assertThat(calls).extracting(call -> call.outcome).containsExactly("a", null, "c");
        assertThat(lastBundle()).isInstanceOf(OpenSessionBundle.class);
    }

    @Test
    void answersThatAreMalformedCountForNothing() {
        Recorded call = call(RequestKind.QUERY);
        from(new Answers(0, 0, 1, new byte[] {1, 0, 0}), 0, 1, 2);
        from(Answers.of(0, Read.MOST, List.of(result("a"))), 0, 1, 2);
        assertThat(call.outcome).isNull();
        pass(1000);
        assertThat(lastBundle()).isInstanceOf(OpenSessionBundle.class);
    }

    @Test
    void aDeadlineSaysWhetherTheRequestHadLeft() {
        Recorded unsent = call(RequestKind.COMMAND);
        pass(10_000);
        assertThat(((UnavailableException) unsent.outcome).mayHaveRun()).isFalse();

        Recorded sent = command();
        assertThat(((RequestBundle) lastBundle()).count()).isEqualTo(1);
        pass(10_000);
        assertThat(((UnavailableException) sent.outcome).mayHaveRun()).isTrue();
    }

    @Test
    void aRequestWhoseSessionExpiredIsNeverSentInAnother() {
        Recorded call = command();
        cluster.sent.clear();
        from(new ReplyMessage.Expired(session), 0, 1);
        pass(5000);
        assertThat(call.outcome).isInstanceOf(SessionExpiredException.class);
        assertThat(cluster.sent).isEmpty();
    }

    @Test
    void afterALongSilenceTheNextCallOpensANewSessionFirst() {
        command();
        from(reply(result("")), 0, 1);
        pass(3_600_000);
        call(RequestKind.COMMAND);
        assertThat(lastBundle()).isInstanceOf(OpenSessionBundle.class);
    }
}
