package io.quorate.ordering;

import io.quorate.accounting.ReplicaAccounts;
import io.quorate.host.ClientConnectionId;
import io.quorate.host.CountedEvent;
import io.quorate.host.MetricsProbe;
import io.quorate.host.ReplicaHost;
import io.quorate.ledger.Ledger;
import io.quorate.membership.View;
import io.quorate.message.ClientMessage.Read;
import io.quorate.message.ParticipationState;
import io.quorate.message.PeerMessage;
import io.quorate.message.PeerMessage.Ballot;
import io.quorate.message.PeerMessage.Position;
import io.quorate.message.ReplyMessage.Answers;
import io.quorate.message.RoundTrip;
import io.quorate.message.TransferMessage;
import io.quorate.ordering.admission.ClientAdmission;
import io.quorate.ordering.consensus.Consensus;
import io.quorate.ordering.consensus.ReplicaContext;
import io.quorate.ordering.consensus.VoteJournal;
import io.quorate.ordering.leaderchange.LeaderChange;
import io.quorate.ordering.peers.PeerLatencies;
import io.quorate.ordering.peers.PeerProgress;
import io.quorate.ordering.pending.PendingBundles;
import io.quorate.ordering.proposals.BatchAssembler;
import io.quorate.ordering.proposals.EmptyBatchTimer;
import io.quorate.ordering.proposals.HeapAnnouncements;
import io.quorate.ordering.proposals.ProposalRules;
import io.quorate.ordering.suspicion.EquivocationProofs;
import io.quorate.ordering.suspicion.LeaderMonitor;
import io.quorate.ordering.suspicion.LeaderTimeouts;
import io.quorate.ordering.views.RejoinRequester;
import io.quorate.protocol.batch.Batch;
import io.quorate.protocol.batch.Bundle;
import io.quorate.protocol.batch.HeapAnnouncement;
import io.quorate.protocol.limits.RequestSizeLimit;
import io.quorate.protocol.vote.Decision;
import io.quorate.protocol.vote.Equivocation;
import io.quorate.protocol.vote.LockedBatch;
import io.quorate.protocol.vote.QuorumCertificate;
import io.quorate.protocol.vote.Regency;
import io.quorate.protocol.vote.VoteSignatures;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Ordering once a replica has started. It owns the ledger and connects consensus, leader change, the waiting bundles
 * and the timers, none of which drive each other directly. Each decision, whether voted on or fetched from a peer,
 * passes through here to the ledger and the log before the next instance opens.
 *
 * <p>A replica that may not vote, such as a learner, runs the same code and follows the decisions.
 */
final class OrderingParticipant implements Consensus.Listener, LeaderChange.Context {
    private static final Logger LOG = LoggerFactory.getLogger(OrderingParticipant.class);

    private final ReplicaHost host;
    private final ReplicaAccounts accounts;
    private final VoteSignatures signatures;
    private final VoteJournal journal;
    private final PeerProgress peers;
    private final OrderingOutput output;
    private final PeerLatencies latencies;
    private final LeaderTimeouts timeouts;
    private final LeaderMonitor leaderMonitor;
    private final PendingBundles pending;
    private final ClientAdmission admission;
    private final Consensus consensus;
    private final BatchAssembler batches;
    private final ReplicaContext self;
    private final DecisionCatchUp catchUp;
    private final RejoinRequester rejoin;
    private final EquivocationProofs evidence;

    private final EmptyBatchTimer emptyBatchTimer;
    private final HeapAnnouncements announcements;
    private Ledger ledger;
    private LeaderChange leaderChange;

    OrderingParticipant(
            ReplicaAccounts accounts,
            VoteSignatures signatures,
            VoteJournal journal,
            PeerProgress peers,
            OrderingOutput output,
            Ledger ledger) {
        this.accounts = accounts;
        this.host = accounts.host();
        this.signatures = signatures;
        this.journal = journal;
        this.peers = peers;
        this.output = output;
        this.ledger = ledger;
        latencies = new PeerLatencies(host);
        timeouts = new LeaderTimeouts(host, peers, latencies);
        pending = new PendingBundles(accounts, signatures, ledger, timeouts::now);
        admission = new ClientAdmission(accounts, signatures.clusterId(), pending, output);
        evidence = new EquivocationProofs(host, signatures);
        leaderMonitor = new LeaderMonitor(host, journal, timeouts, pending, latencies);
        emptyBatchTimer = new EmptyBatchTimer(host, latencies);
        batches = new BatchAssembler(accounts, pending, latencies, ledger.instance() + 1);
        announcements = new HeapAnnouncements(host, signatures, timeouts::now);
        catchUp = new DecisionCatchUp(host, signatures, peers, latencies);
        rejoin = new RejoinRequester(host, signatures.clusterId(), journal, peers, ledger);
        self = new HostReplicaContext(host, rejoin);

        QuorumCertificate last = ledger.decision();
        if (last != null && last.instance() > journal.votes().decided()) {
            journal.skipTo(last);
        }
        Regency regency = journal.votes().regency();
        if (regency == null || regency.view() != ledger.view().number()) {
            journal.enter(new Regency(ledger.view().number(), null));
        }
        leaderChange = new LeaderChange(self, signatures, journal, ledger.view(), this);
        if (last != null) {
            leaderChange.onDecided(last);
        }
        ProposalRules rules = new ProposalRules(host, signatures.clusterId(), this::ledger, pending, announcements);
        consensus =
                new Consensus(self, signatures, journal, batches, rules, this, ledger.view(), ledger.instance() + 1);
        if (consensus.isFenced()) {
            host.count(CountedEvent.FENCED);
        }
        announcements.onTick(ledger, leaderChange.leader());
    }

    Ledger ledger() {
        return ledger;
    }

    ClientAdmission admission() {
        return admission;
    }

    PendingBundles pending() {
        return pending;
    }

    int leader() {
        return leaderChange.leader();
    }

    List<RoundTrip> roundTrips() {
        return latencies.roundTrips();
    }

    List<Equivocation> evidence() {
        return evidence.all();
    }

    Consensus consensus() {
        return consensus;
    }

    /** The leader change of the current view. Each view has its own. */
    LeaderChange leaderChange() {
        return leaderChange;
    }

    BatchAssembler batches() {
        return batches;
    }

    /**
     * This replica's position. It asks the leader for a batch if only another instance can clear its lock or its fence,
     * serve a timer, or let it rejoin.
     */
    Position position() {
        boolean wantsBatch = mayVote()
                ? journal.votes().lock() != null || consensus.isFenced() || emptyBatchTimer.isLate()
                : rejoin.waitsForTime(ledger);
        return new Position(
                signatures.clusterId(),
                mayVote() ? ParticipationState.VOTING : ParticipationState.LEARNING,
                ledger.view().number(),
                leaderChange.regency(),
                ledger.instance(),
                leaderChange.start() != null,
                wantsBatch);
    }

    void onPropose(int peer, PeerMessage.Propose proposal) {
        peers.onActivity(peer, proposal.header().instance());
        consensus.onPropose(peer, proposal);
    }

    /** Takes a peer's WRITE or ACCEPT. */
    void onVote(int peer, Ballot ballot) {
        peers.onActivity(peer, ballot.subject().instance());
        consensus.onBallot(peer, ballot);
    }

    void onForward(int peer, Bundle bundle) {
        if (bundle instanceof HeapAnnouncement heap) {
            announcements.onForwarded(peer, heap, ledger);
        } else {
            pending.onForwarded(peer, bundle, leaderChange.leader() == host.self());
        }
    }

    void onPing(int peer, PeerMessage.Ping ping) {
        latencies.onPing(peer, ping, mayVote() ? consensus.reached() : PeerMessage.Pong.NOT_VOTING);
    }

    void onPong(int peer, PeerMessage.Pong pong) {
        latencies.onPong(peer, pong).ifPresent(askedMillis -> output.onReached(peer, askedMillis, pong.reached()));
    }

    void onDecisions(int peer, TransferMessage.Decisions page) {
        catchUp.onDecisions(peer, page);
        fetch();
    }

    /**
     * Sends a peer whatever its position shows that it lacks. This is how lost messages are repeated, so no message
     * needs an acknowledgement.
     *
     * @param before the peer's previous position, or null if none is remembered
     */
    void onPosition(int peer, Position position, @Nullable Position before) {
        if (position.standing() == ParticipationState.STARTING
                || position.standing() == ParticipationState.RECOVERING) {
            return;
        }
        leaderChange.onPosition(peer, position);
        if (before == null || before.standing() != position.standing()) {
            evidence.repeatTo(peer);
            announcements.repeatTo(peer);
        }
        QuorumCertificate last = ledger.decision();
        boolean stalled = before != null && before.decided() == position.decided();
        if (stalled && last != null && position.decided() == ledger.instance() - 1) {
            // The peer is stuck one instance behind. Decisions are not synced, so after a crash this replica may be the
            // only one that knows of this one, and may have it only in a checkpoint. The certificate is enough, because
            // the replicas that locked the batch still have it.
            host.network().send(peer, new PeerMessage.History(last));
        }
        if (position.decided() == ledger.instance()) {
            if (position.wantsBatch() && position.view() == ledger.view().number()) {
                consensus.wantBatch();
            }
            if (before == null || before.decided() == position.decided()) {
                consensus.repeatTo(peer);
            }
        }
    }

    /**
     * Passes an unordered read to execution, to be answered once every instance that this replica has locked or decided
     * has been executed. Any quorum includes a correct replica that locked the latest decision, so a quorum of equal
     * answers is never stale.
     */
    void onRead(ClientConnectionId caller, Read read) {
        if (read.view() < ledger.view().number()) {
            admission.sendNotice(caller, ledger);
        }
        int mostBytes = new RequestSizeLimit(host.settings().maxRequestBytes(), ledger.agreedHeap()).bytes();
        if (!mayVote() || read.view() != ledger.view().number() || read.largestBytes() > mostBytes) {
            host.network().reply(caller, Answers.declined(read.id()));
        } else {
            output.onRead(caller, read, consensus.reached());
        }
    }

    void onTick() {
        leaderMonitor.onTick(peers.vouchedDecided());
        if (mayVote() && !output.isConfirmed()) {
            latencies.refresh();
        }
        batches.onTick();
        OrderingOutput.ExecutionProgress executed = output.executed();
        admission.onTick(ledger, executed.instance(), executed.questions());
        catchUp.onTick(ledger);
        announcements.onTick(ledger, leaderChange.leader());
        if (!mayVote()) {
            rejoin.ask(ledger, executed.instance());
            return;
        }
        emptyBatchTimer.onTick(ledger, executed.dueMillis(), announcements.dueMillis(ledger));
        if (emptyBatchTimer.isDue() && leaderChange.leader() == host.self()) {
            consensus.wantBatch();
        }
        String reason = leaderMonitor.complaint(
                ledger, leaderChange, needsDecision(), announcements.complaint(ledger, timeouts.timeoutMillis()));
        if (reason != null) {
            leaderChange.complain(reason);
        }
    }

    private boolean needsDecision() {
        return consensus.isUnderWay()
                || !leaderChange.isProductive()
                || position().wantsBatch();
    }

    boolean isIdle() {
        return pending.isEmpty() && !needsDecision() && mayVote();
    }

    /**
     * Votes and decides as far as the input so far allows, and then reports the progress to execution. It holds back
     * while the disk is too far behind.
     */
    void advance() {
        while (!journal.isBacklogged()) {
            // Decide first, because voting on an instance that is already decided would only slow a replica that is
            // behind.
            if (decide()) {
                continue;
            }

            if (leaderChange.leader() == host.self() && consensus.isFenced()) {
                leaderChange.complain("it has restarted, and cannot know what it last proposed");
            }
            leaderChange.advance();
            consensus.advance(leaderChange.start());
            if (!decide()) {
                break;
            }
        }
        fetch();
        leaderMonitor.afterBurst(leaderChange.leader(), leaderChange.leader() != host.self() && mayVote());
        LockedBatch lock = journal.votes().lock();
        output.onProgress(ledger.instance(), lock == null ? null : lock.batch(), consensus.accepted());
    }

    private void fetch() {
        if (!catchUp.fetch(ledger, leaderChange.leader())) {
            output.onStateNeeded(ledger.instance());
        }
    }

    /** Applies the decision of the open instance, if one has been fetched or voted, and returns whether it did. */
    private boolean decide() {
        Decision decision = catchUp.take(ledger);
        if (decision != null) {
            host.count(CountedEvent.CAUGHT_UP);
        } else {
            decision = consensus.decision();
            if (decision == null) {
                return false;
            }
            catchUp.onDecidedByVotes();
            host.probe().end(MetricsProbe.Stage.AGREEMENT);
        }
        consensus.compareVotesWith(decision.certificate());
        leaderMonitor.onDecided(decision.batch(), batches.fetchMillis(decision.batch()));
        accounts.peers().onDecided(decision);
        View before = ledger.view();
        ledger.apply(decision.batch(), admission);
        ledger.certify(decision);
        journal.decide(decision);
        host.probe().onDecided(decision.batch());
        pending.onDecided(decision.batch());
        moveOn(before, decision.certificate(), decision.batch());
        return true;
    }

    /** Continues from a ledger that a state transfer brought, unless fetched decisions have got that far already. */
    void skipTo(Ledger later) {
        QuorumCertificate last = later.decision();
        if (last != null && later.instance() > ledger.instance()) {
            View before = ledger.view();
            ledger = later;
            journal.skipTo(last);
            pending.onSkipped(later);
            leaderMonitor.onSkipped();
            admission.onIdentitiesChanged();
            moveOn(before, last, null);
        }
    }

    private void moveOn(View before, QuorumCertificate decision, @Nullable Batch batch) {
        View view = ledger.view();
        consensus.open(view, ledger.instance() + 1);
        batches.open(ledger.instance() + 1, batch);

        leaderMonitor.onNewInstance();
        emptyBatchTimer.onDecided(ledger);
        announcements.onDecided(ledger);
        leaderChange.onDecided(decision);

        admission.onDecided(ledger, view.number() != before.number());
        if (view.number() != before.number()) {
            enter(view);
        }
    }

    private void enter(View view) {
        LOG.info("Replica {} enters view {} after instance {}", host.self(), view.number(), ledger.instance());
        boolean sameLeader = view.leader(0) == leaderChange.leader();
        journal.enter(new Regency(view.number(), null));
        leaderMonitor.onNewView(sameLeader);
        leaderChange = new LeaderChange(self, signatures, journal, view, this);
        consensus.onNewRegency();

        rejoin.onView(ledger);
        evidence.onView(view);
        pending.onView();
    }

    private boolean mayVote() {
        return rejoin.mayVote();
    }

    @Override
    public void onVoting() {
        host.probe().begin(MetricsProbe.Stage.AGREEMENT);
    }

    @Override
    public void onContradiction(Equivocation claim, int sender) {
        evidence.onSuspected(sender, claim, ledger.view());
    }

    @Override
    public void onNewRegency() {
        host.count(CountedEvent.NEW_REGENCY);
        consensus.onNewRegency();
        pending.onNewRegency();
        announcements.restartTimers();
        leaderMonitor.onNewRegency();

        // The new leader may need this replica's decisions before it can use its STOPDATA.
        host.network().broadcast(position());
    }

    @Override
    public void onBoundStart() {
        host.count(CountedEvent.BOUND_SYNC);
    }

    @Override
    public boolean holds(QuorumCertificate lock, int holder) {
        return consensus.holds(lock, holder);
    }
}
