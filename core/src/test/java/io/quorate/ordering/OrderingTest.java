package io.quorate.ordering;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.accounting.ReplicaAccounts;
import io.quorate.crypto.Digest;
import io.quorate.host.ClientConnectionId;
import io.quorate.host.CountedEvent;
import io.quorate.host.ReplicaSettings;
import io.quorate.ledger.Ledger;
import io.quorate.membership.View;
import io.quorate.message.ClientMessage;
import io.quorate.message.Message;
import io.quorate.message.ParticipationState;
import io.quorate.message.PeerMessage;
import io.quorate.message.PeerMessage.Ballot;
import io.quorate.message.PeerMessage.Position;
import io.quorate.message.PeerMessage.Propose;
import io.quorate.message.PeerMessage.StopData;
import io.quorate.message.PeerMessage.Stops;
import io.quorate.message.PeerMessage.Sync;
import io.quorate.message.TransferMessage;
import io.quorate.ordering.views.ViewListener;
import io.quorate.protocol.batch.Batch;
import io.quorate.protocol.batch.Bundle;
import io.quorate.protocol.batch.SessionId;
import io.quorate.protocol.limits.ProtocolLimits;
import io.quorate.protocol.vote.ClusterFixture;
import io.quorate.protocol.vote.Decision;
import io.quorate.protocol.vote.Equivocation;
import io.quorate.protocol.vote.LogRecord;
import io.quorate.protocol.vote.QuorumCertificate;
import io.quorate.protocol.vote.SignedVote;
import io.quorate.protocol.vote.Vote;
import io.quorate.protocol.vote.VoteSubject;
import io.quorate.protocol.vote.VoteSubject.Kind;
import io.quorate.protocol.vote.VotingState;
import io.quorate.settings.Setting;
import io.quorate.settings.Settings;
import io.quorate.storage.CheckpointStore;
import io.quorate.storage.ConsensusLog;
import io.quorate.storage.Storage;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The voting rules, for replica 3 of four, with a log that syncs only when the test says so. */
class OrderingTest implements Storage, ConsensusLog, OrderingOutput, ViewListener, PeerMessageDispatcher.OtherThreads {
    private final ClusterFixture cluster = ClusterFixture.ofFour();
    private final Ledger ledger = cluster.ledgerWithHeap();
    private final List<LogRecord> records = new ArrayList<>();
    private final List<Long> readsWaitFor = new ArrayList<>();
    private final Batch x = cluster.batch(ledger, 0, cluster.open("x"));
    private VotingState onDisk = VotingState.NONE;
    private ReplicaSettings settings = ReplicaSettings.DEFAULTS;
    private Ordering ordering;
    private PeerMessageDispatcher dispatcher;

    private void start(Ledger from) {
        records.clear();
        cluster.sent.clear();
        ReplicaAccounts accounts = ReplicaAccounts.open(cluster.host(3, settings, this));
        ordering = new Ordering(accounts, cluster.genesis.id(), false, this, this);
        dispatcher = new PeerMessageDispatcher(accounts, ordering, this);
        ordering.onRestored(from.copy());
        ordering.advance();
    }

    private void startFresh() {
        start(ledger);
        hearNoHistoryFrom(0);
        hearNoHistoryFrom(1);
        completeSync();
    }

    private void hearNoHistoryFrom(int peer) {
        deliver(peer, new Position(cluster.genesis.id(), ParticipationState.STARTING, 0, 0, 0, true, false));
    }

    private void completeSync() {
        records.forEach(record -> onDisk = onDisk.after(record));
        ordering.onSynced(records.size());
        ordering.advance();
    }

    private void deliver(int peer, Message message) {
        assertThat(dispatcher.dispatch(peer, message)).isTrue();
        ordering.advance();
    }

    private void propose(int leader, long regency, Batch batch) {
        deliver(leader, new Propose(0, regency, batch.header(), batch.bundles()));
    }

    private void vote(Kind kind, long regency, Batch batch, int... voters) {
        VoteSubject subject = new VoteSubject(kind, 0, regency, batch.instance(), batch.digest());
        Arrays.stream(voters)
                .forEach(voter -> deliver(
                        voter, new Ballot(subject, cluster.vote(subject, voter).signature())));
    }

    private void enterRegency(long regency) {
        deliver(0, new Stops(cluster.certificate(VoteSubject.stop(0, regency), 0, 1, 2)));
        completeSync();
    }

    private StopData report(int voter, long regency, QuorumCertificate lock) {
        return new StopData(0, regency, null, lock, cluster.vote(StopData.subject(0, regency, null, lock), voter));
    }

    private List<Digest> cast(Kind kind) {
        return cluster.sent(Ballot.class).stream()
                .map(Ballot::subject)
                .filter(subject -> subject.kind() == kind)
                .map(VoteSubject::digest)
                .toList();
    }

    @Test
    void acceptWaitsForTheSyncOfItsLock() {
        startFresh();
        propose(0, 0, x);
        vote(Kind.WRITE, 0, x, 0, 1);
        assertThat(cast(Kind.WRITE)).containsExactly(x.digest());
        assertThat(cast(Kind.ACCEPT)).isEmpty();
        completeSync();
        assertThat(cast(Kind.ACCEPT)).containsExactly(x.digest());
    }

    @Test
    void anAcceptThatWaitedIsNotSentOnceItsRegencyIsOver() {
        startFresh();
        propose(0, 0, x);
        vote(Kind.WRITE, 0, x, 0, 1);
        enterRegency(1);
        assertThat(cast(Kind.ACCEPT)).isEmpty();
        assertThat(cluster.sent(StopData.class))
                .singleElement()
                .extracting(report -> report.lock().digest())
                .isEqualTo(x.digest());
    }

    @Test
    void onlyTheLeadersFirstProposalGetsAWrite() {
        startFresh();
        propose(1, 0, cluster.batch(ledger, 1));
        propose(0, 0, x);
        propose(0, 0, cluster.batch(ledger, 0));
        assertThat(cast(Kind.WRITE)).containsExactly(x.digest());
    }

    @Test
    void theToleranceOfTheClockCanBeNarrowed() {
        settings = Settings.none(Setting.Scope.REPLICA)
                .with("clock.tolerance", "2s")
                .forReplica();
        startFresh();
        cluster.now += 3000;
        propose(0, 0, x);
        assertThat(cast(Kind.WRITE)).isEmpty();
    }

    @Test
    void aProposalFarFromTheClockIsRefused() {
        startFresh();
        cluster.now -= 31_000;
        propose(0, 0, x);
        assertThat(cast(Kind.WRITE)).isEmpty();
    }

    @Test
    void aForgedVoteAmongEnoughGoodOnesDelaysNothing() {
        startFresh();
        propose(0, 0, x);
        deliver(0, new Ballot(new VoteSubject(Kind.WRITE, 0, 0, 1, x.digest()), new byte[64]));
        vote(Kind.WRITE, 0, x, 1);
        completeSync();
        assertThat(cast(Kind.ACCEPT)).isEmpty();
        vote(Kind.WRITE, 0, x, 2);
        completeSync();
        assertThat(cast(Kind.ACCEPT)).containsExactly(x.digest());
    }

    @Test
    void twoConflictingVotesAreKeptAsEvidenceAndAForgedOneIsNot() {
        startFresh();
        Batch y = cluster.batch(ledger, 0);
        vote(Kind.WRITE, 0, x, 0, 1);
        deliver(1, new Ballot(new VoteSubject(Kind.WRITE, 0, 0, 1, y.digest()), new byte[64]));
        vote(Kind.ACCEPT, 0, y, 1);
        vote(Kind.WRITE, 1, y, 1);
        assertThat(ordering.evidence()).isEmpty();

        vote(Kind.WRITE, 0, y, 0);
        assertThat(ordering.evidence()).extracting(Equivocation::culprit).containsExactly(0);
        assertThat(cluster.sent(PeerMessage.Accusation.class)).hasSize(1);
    }

    @Test
    void aLeaderThatToldThisFollowerSomethingElseIsFoundOutAfterTheDecision() {
        startFresh();
        vote(Kind.WRITE, 0, cluster.batch(ledger, 0), 0);
        propose(0, 0, x);
        vote(Kind.ACCEPT, 0, x, 0, 1, 2);
        PeerMessage.Testimony testimony =
                cluster.sent(PeerMessage.Testimony.class).get(0);

        onDisk = VotingState.NONE;
        startFresh();
        propose(0, 0, x);
        vote(Kind.WRITE, 0, x, 0);
        vote(Kind.ACCEPT, 0, x, 0, 1, 2);
        deliver(1, testimony);
        assertThat(ordering.evidence()).extracting(Equivocation::culprit).containsExactly(0);
    }

    @Test
    void anOversizeBatchOfBundlesThatWaitHereIsNeverPutTogetherOrServed() {
        SessionId session = cluster.session(ledger, "ada");
        startFresh();
        start(ledger);
        completeSync();
        ClientConnectionId caller = new ClientConnectionId(1, "ada", Digest.ZERO);
        ordering.onClientConnected(caller);
        Bundle[] bundles = IntStream.range(0, 6)
                .mapToObj(number -> cluster.requests(session, number, "x".repeat(ProtocolLimits.MIB)))
                .toArray(Bundle[]::new);
        Stream.of(bundles)
                .forEach(bundle -> ordering.onClientMessage(caller, new ClientMessage.Submit(bundle, 0, false)));
        Batch batch = cluster.batch(ledger, 0, bundles);
        deliver(0, new Propose(0, 0, batch.header(), List.of()));
        vote(Kind.WRITE, 0, batch, 0, 1, 2);
        deliver(1, new PeerMessage.FetchBatch(2, batch.digest(), List.of()));
        assertThat(cluster.sent(PeerMessage.BatchParts.class)).isEmpty();
    }

    @Test
    void aFalseTestimonyCountsAgainstItsSenderAndAForgedVoteAgainstItsVoter() {
        startFresh();
        vote(Kind.WRITE, 0, x, 0);
        VoteSubject other = new VoteSubject(Kind.WRITE, 0, 0, 1, Digest.ZERO);
        deliver(1, new PeerMessage.Testimony(new SignedVote(other, new Vote(0, new byte[64]))));
        deliver(2, new Ballot(new VoteSubject(Kind.WRITE, 0, 0, 1, x.digest()), new byte[64]));
        propose(0, 0, x);
        assertThat(cluster.blamed).containsExactly(1, 2);
    }

    @Test
    void aLeadersForgedVoteIsNotChargedToThoseWhoTestify() {
        startFresh();
        VoteSubject told = new VoteSubject(Kind.WRITE, 0, 0, 1, x.digest());
        deliver(0, new Ballot(new VoteSubject(Kind.WRITE, 0, 0, 1, Digest.ZERO), new byte[64]));
        deliver(1, new PeerMessage.Testimony(new SignedVote(told, cluster.vote(told, 0))));
        assertThat(cluster.events).doesNotContain(CountedEvent.REJECTED_MESSAGE);
    }

    @Test
    void bundlesOfASessionThatNeverOpensAreNotKeptForEver() {
        startFresh();
        ClientConnectionId caller = new ClientConnectionId(1, "ada", Digest.ZERO);
        ordering.onClientConnected(caller);
        ClientMessage.Submit early = new ClientMessage.Submit(cluster.requests(new SessionId(1000, 0), 0), 0, false);
        for (int round = 0; round < 2; round++) {
            IntStream.range(0, 64).forEach(i -> ordering.onClientMessage(caller, early));
            cluster.now += 2000;
            ordering.onTick();
        }
        assertThat(cluster.events).doesNotContain(CountedEvent.SHED);
    }

    @Test
    void aPeerThatKeepsSendingForgeriesIsLeftUnread() {
        startFresh();
        Ballot forged = new Ballot(VoteSubject.stop(0, 1), new byte[64]);
        IntStream.range(0, 100).forEach(i -> deliver(1, forged));
        assertThat(cluster.events).doesNotContain(CountedEvent.PAUSED_SENDER);
        IntStream.range(0, 1300).forEach(i -> deliver(1, forged));
        assertThat(cluster.events).contains(CountedEvent.PAUSED_SENDER);
    }

    @Test
    void aClientThatKeepsRepeatingItselfIsLeftUnreadAndOneThatMovesOnIsNot() {
        SessionId session = cluster.session(ledger, "ada");
        startFresh();
        start(ledger);
        completeSync();
        ClientConnectionId caller = new ClientConnectionId(1, "ada", Digest.ZERO);
        ordering.onClientConnected(caller);
        for (int number = 0; number < 60; number++) {
            submit(
                    caller,
                    new ClientMessage.Submit(cluster.requests(session, number, "x".repeat(1_000_000 / 2)), 0, false));
        }
        assertThat(cluster.events).doesNotContain(CountedEvent.PAUSED_SENDER);
        ClientMessage.Submit repeat =
                new ClientMessage.Submit(cluster.requests(session, 0, "x".repeat(1_000_000)), 0, false);
        IntStream.range(0, 60).forEach(i -> submit(caller, repeat));
        assertThat(cluster.isPaused("ada")).isTrue();
    }

    private void submit(ClientConnectionId caller, ClientMessage.Submit submit) {
        assertThat(ordering.admits(caller, submit)).isTrue();
        ordering.onClientMessage(caller, submit);
    }

    @Test
    void theClaimsOfPeersThatFellSilentDoNotPauseTheTimersForEver() {
        startFresh();
        List.of(0, 1, 2).forEach(peer -> ordering.onPeerLink(peer, true));
        List.of(0, 1)
                .forEach(peer -> deliver(
                        peer, new Position(cluster.genesis.id(), ParticipationState.VOTING, 0, 0, 5, true, false)));
        for (int tick = 0; tick < 200; tick++) {
            cluster.now += 50;
            ordering.onTick();
        }
        assertThat(cast(Kind.STOP)).hasSize(1);
    }

    @Test
    void aRestartedReplicaIsFencedUntilAnInstanceIsDecided() {
        startFresh();
        start(ledger);
        propose(0, 0, x);
        assertThat(cast(Kind.WRITE)).isEmpty();

        vote(Kind.ACCEPT, 0, x, 0, 1, 2);
        cluster.decide(ledger, x.bundles().get(0));
        Batch next = cluster.batch(ledger, 0);
        propose(0, 0, next);
        assertThat(cast(Kind.WRITE)).as("before the decision is synced").isEmpty();
        completeSync();
        assertThat(cast(Kind.WRITE)).containsExactly(next.digest());
    }

    @Test
    void aNewRegencyGetsNoWriteBeforeItsSyncAndThenOnlyForTheHighestLock() {
        startFresh();
        Batch y = cluster.batch(ledger, 1, cluster.open("y"));
        QuorumCertificate older = cluster.certificate(Kind.WRITE, 0, x);
        QuorumCertificate newer = cluster.certificate(Kind.WRITE, 1, y);

        enterRegency(2);
        propose(2, 2, x);
        deliver(2, new Sync(0, 2, List.of(report(0, 2, older), report(1, 2, newer), report(2, 2, null))));
        assertThat(cast(Kind.WRITE)).isEmpty();

        enterRegency(4);
        propose(0, 4, y);
        assertThat(cast(Kind.WRITE)).isEmpty();
        deliver(0, new Sync(0, 4, List.of(report(0, 4, older), report(1, 4, newer), report(2, 4, null))));
        assertThat(cast(Kind.WRITE)).containsExactly(y.digest());
    }

    @Test
    void aSyncThatHidesALockOrReusesReportsIsRejected() {
        startFresh();
        enterRegency(2);
        propose(2, 2, cluster.batch(ledger, 2));
        StopData stripped = new StopData(
                0,
                2,
                null,
                null,
                report(0, 2, cluster.certificate(Kind.WRITE, 0, x)).vote());
        for (StopData third : List.of(stripped, report(1, 2, null), report(0, 1, null))) {
            deliver(2, new Sync(0, 2, List.of(third, report(1, 2, null), report(2, 2, null))));
        }
        assertThat(cast(Kind.WRITE)).isEmpty();
        deliver(2, new Sync(0, 2, List.of(report(0, 2, null), report(1, 2, null), report(2, 2, null))));
        assertThat(cast(Kind.WRITE)).hasSize(1);
    }

    @Test
    void oneFollowersStopChangesNothingButTheLeadersOwnIsJoined() {
        startFresh();
        VoteSubject stop = VoteSubject.stop(0, 1);
        deliver(1, new Ballot(stop, cluster.vote(stop, 1).signature()));
        assertThat(cast(Kind.STOP)).isEmpty();

        onDisk = VotingState.NONE;
        startFresh();
        deliver(0, new Ballot(stop, cluster.vote(stop, 0).signature()));
        assertThat(cast(Kind.STOP)).hasSize(1);
    }

    @Test
    void aReadWaitsForTheInstanceThatIsLockedWhenItArrives() {
        startFresh();
        ClientMessage.Read read = new ClientMessage.Read(1, 0, 0, List.of());
        ordering.onClientMessage(new ClientConnectionId(1, "ada", Digest.ZERO), read);
        propose(0, 0, x);
        vote(Kind.WRITE, 0, x, 0, 1);
        ordering.onClientMessage(new ClientConnectionId(1, "ada", Digest.ZERO), read);
        assertThat(readsWaitFor).containsExactly(0L, 1L);
    }

    @Test
    void aFirstStartIntoAHistoryIsALossThatIsSyncedBeforeAnyRepair() {
        start(ledger);
        hearNoHistoryFrom(0);
        deliver(1, new PeerMessage.History(cluster.certificate(Kind.ACCEPT, 0, x)));
        hearNoHistoryFrom(2);
        assertThat(records).containsExactly(new LogRecord.Loss(true));

        completeSync();
        completeSync();
        propose(0, 0, x);
        vote(Kind.WRITE, 0, x, 0, 1, 2);
        completeSync();
        assertThat(ordering.position().standing()).isEqualTo(ParticipationState.LEARNING);
        assertThat(cluster.sent(Ballot.class)).isEmpty();
    }

    @Override
    public ConsensusLog log() {
        return this;
    }

    @Override
    public CheckpointStore checkpoints() {
        throw new AssertionError("Ordering has no business with checkpoints");
    }

    @Override
    public void close() {}

    @Override
    public VotingState recovered() {
        return onDisk;
    }

    @Override
    public void listen(Listener listener) {}

    @Override
    public long append(LogRecord record) {
        records.add(record);
        return records.size();
    }

    @Override
    public void sync() {}

    @Override
    public long backlogBytes() {
        return 0;
    }

    @Override
    public Decision decision(long instance) {
        throw new AssertionError("Ordering must not wait for the disk");
    }

    @Override
    public void discardThrough(long instance) {}

    @Override
    public void onProgress(long decided, Batch locked, VoteSubject accepted) {}

    @Override
    public ExecutionProgress executed() {
        return new ExecutionProgress(0, 0, Long.MAX_VALUE, false, "");
    }

    @Override
    public void onReached(int peer, long askedMillis, long reached) {}

    @Override
    public boolean isConfirmed() {
        return true;
    }

    @Override
    public void onView(View view) {}

    @Override
    public void onRemoved(View view) {}

    @Override
    public void onStateNeeded(long decided) {}

    @Override
    public void onRead(ClientConnectionId caller, ClientMessage.Read read, long instance) {
        readsWaitFor.add(instance);
    }

    @Override
    public boolean route(SessionId session, ClientConnectionId caller, int replier) {
        return false;
    }

    @Override
    public void unroute(SessionId session, ClientConnectionId caller) {}

    @Override
    public void onLateRepliesMissed(ClientConnectionId caller, SessionId session, boolean whole) {}

    @Override
    public void onRepliesMissed(ClientConnectionId caller, SessionId session, long first, long last, boolean whole) {}

    @Override
    public void onFetchDecisions(int peer, TransferMessage.FetchDecisions fetch) {}

    @Override
    public void onCheckpointRequest(int peer, TransferMessage request) {}

    @Override
    public void onRecoveryAnswer(int peer, TransferMessage answer) {}

    @Override
    public void onMarks(int peer, PeerMessage.Marks marks) {}
}
