package io.quorate.ordering;

import io.quorate.accounting.Accounts;
import io.quorate.chain.Announcement;
import io.quorate.chain.Batch;
import io.quorate.chain.Bundle;
import io.quorate.chain.Certificate;
import io.quorate.chain.Decision;
import io.quorate.chain.Equivocation;
import io.quorate.chain.Lock;
import io.quorate.chain.Notary;
import io.quorate.chain.SizeLimit;
import io.quorate.host.Caller;
import io.quorate.host.Event;
import io.quorate.host.Host;
import io.quorate.host.Probe;
import io.quorate.ledger.Ledger;
import io.quorate.membership.View;
import io.quorate.message.ClientMessage.Read;
import io.quorate.message.PeerMessage;
import io.quorate.message.PeerMessage.Ballot;
import io.quorate.message.PeerMessage.Position;
import io.quorate.message.ReplyMessage.Answers;
import io.quorate.message.RoundTrip;
import io.quorate.message.Standing;
import io.quorate.message.TransferMessage;
import io.quorate.ordering.consensus.Consensus;
import io.quorate.ordering.consensus.LocalReplica;
import io.quorate.ordering.consensus.VoteJournal;
import io.quorate.ordering.leaderchange.LeaderChange;
import io.quorate.ordering.pending.Pending;
import io.quorate.storage.Regency;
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
final class Participant implements Consensus.Listener, LeaderChange.Context {
    private static final Logger LOG = LoggerFactory.getLogger(Participant.class);

    private final Host host;
    private final Accounts accounts;
    private final Notary notary;
    private final VoteJournal journal;
    private final Peers peers;
    private final Outlet outlet;
    private final Latencies latencies;
    private final Suspicion suspicion;
    private final Watch watch;
    private final Pending pending;
    private final Reception reception;
    private final Consensus consensus;
    private final Batches batches;
    private final LocalReplica self;
    private final CatchUp catchUp;
    private final Rejoining rejoining;
    private final Evidence evidence;

    private final Alarm alarm;
    private final Announcements announcements;
    private Ledger ledger;
    private LeaderChange leaderChange;

    Participant(Accounts accounts, Notary notary, VoteJournal journal, Peers peers, Outlet outlet, Ledger ledger) {
        this.accounts = accounts;
        this.host = accounts.host();
        this.notary = notary;
        this.journal = journal;
        this.peers = peers;
        this.outlet = outlet;
        this.ledger = ledger;
        latencies = new Latencies(host);
        suspicion = new Suspicion(host, peers, latencies);
        pending = new Pending(accounts, notary, ledger, suspicion::now);
        reception = new Reception(accounts, notary.clusterId(), pending, outlet);
        evidence = new Evidence(host, notary);
        watch = new Watch(host, journal, suspicion, pending, latencies);
        alarm = new Alarm(host, latencies);
        batches = new Batches(accounts, pending, latencies, ledger.instance() + 1);
        announcements = new Announcements(host, notary, suspicion::now);
        catchUp = new CatchUp(host, notary, peers, latencies);
        rejoining = new Rejoining(host, notary.clusterId(), journal, peers, ledger);
        self = new HostReplica(host, rejoining);

        Certificate last = ledger.decision();
        if (last != null && last.instance() > journal.votes().decided()) {
            journal.skipTo(last);
        }
        Regency regency = journal.votes().regency();
        if (regency == null || regency.view() != ledger.view().number()) {
            journal.enter(new Regency(ledger.view().number(), null));
        }
        leaderChange = new LeaderChange(self, notary, journal, ledger.view(), this);
        if (last != null) {
            leaderChange.onDecided(last);
        }
        ProposalRules rules = new ProposalRules(host, notary.clusterId(), this::ledger, pending, announcements);
        consensus = new Consensus(self, notary, journal, batches, rules, this, ledger.view(), ledger.instance() + 1);
        if (consensus.isFenced()) {
            host.count(Event.FENCED);
        }
        announcements.onTick(ledger, leaderChange.leader());
    }

    Ledger ledger() {
        return ledger;
    }

    Reception reception() {
        return reception;
    }

    Pending pending() {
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

    Batches batches() {
        return batches;
    }

    /**
     * This replica's position. It asks the leader for a batch if only another instance can clear its lock or its fence,
     * serve a timer, or let it rejoin.
     */
    Position position() {
        boolean wantsBatch = mayVote()
                ? journal.votes().lock() != null || consensus.isFenced() || alarm.isLate()
                : rejoining.waitsForTime(ledger);
        return new Position(
                notary.clusterId(),
                mayVote() ? Standing.VOTING : Standing.LEARNING,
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
        if (bundle instanceof Announcement heap) {
            announcements.onForwarded(peer, heap, ledger);
        } else {
            pending.onForwarded(peer, bundle, leaderChange.leader() == host.self());
        }
    }

    void onPing(int peer, PeerMessage.Ping ping) {
        latencies.onPing(peer, ping, mayVote() ? consensus.reached() : PeerMessage.Pong.NOT_VOTING);
    }

    void onPong(int peer, PeerMessage.Pong pong) {
        latencies.onPong(peer, pong).ifPresent(askedMillis -> outlet.onReached(peer, askedMillis, pong.reached()));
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
        if (position.standing() == Standing.STARTING || position.standing() == Standing.RECOVERING) {
            return;
        }
        leaderChange.onPosition(peer, position);
        if (before == null || before.standing() != position.standing()) {
            evidence.repeatTo(peer);
            announcements.repeatTo(peer);
        }
        Certificate last = ledger.decision();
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
    void onRead(Caller caller, Read read) {
        if (read.view() < ledger.view().number()) {
            reception.remind(caller, ledger);
        }
        int mostBytes = new SizeLimit(host.settings().maxRequestBytes(), ledger.agreedHeap()).bytes();
        if (!mayVote() || read.view() != ledger.view().number() || read.largestBytes() > mostBytes) {
            host.network().reply(caller, Answers.declined(read.id()));
        } else {
            outlet.onRead(caller, read, consensus.reached());
        }
    }

    void onTick() {
        watch.onTick(peers.vouchedDecided());
        if (mayVote() && !outlet.isConfirmed()) {
            latencies.refresh();
        }
        batches.onTick();
        Outlet.Executed executed = outlet.executed();
        reception.onTick(ledger, executed.instance(), executed.questions());
        catchUp.onTick(ledger);
        announcements.onTick(ledger, leaderChange.leader());
        if (!mayVote()) {
            rejoining.ask(ledger, executed.instance());
            return;
        }
        alarm.onTick(ledger, executed.dueMillis(), announcements.dueMillis(ledger));
        if (alarm.isDue() && leaderChange.leader() == host.self()) {
            consensus.wantBatch();
        }
        String reason = watch.complaint(
                ledger, leaderChange, needsDecision(), announcements.complaint(ledger, suspicion.timeoutMillis()));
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
        watch.afterBurst(leaderChange.leader(), leaderChange.leader() != host.self() && mayVote());
        Lock lock = journal.votes().lock();
        outlet.onProgress(ledger.instance(), lock == null ? null : lock.batch(), consensus.accepted());
    }

    private void fetch() {
        if (!catchUp.fetch(ledger, leaderChange.leader())) {
            outlet.onStateNeeded(ledger.instance());
        }
    }

    /** Applies the decision of the open instance, if one has been fetched or voted, and returns whether it did. */
    private boolean decide() {
        Decision decision = catchUp.take(ledger);
        if (decision != null) {
            host.count(Event.CAUGHT_UP);
        } else {
            decision = consensus.decision();
            if (decision == null) {
                return false;
            }
            catchUp.onDecidedByVotes();
            host.probe().end(Probe.Stage.AGREEMENT);
        }
        consensus.compareVotesWith(decision.certificate());
        watch.onDecided(decision.batch(), batches.fetchMillis(decision.batch()));
        accounts.peers().onDecided(decision);
        View before = ledger.view();
        ledger.apply(decision.batch(), reception);
        ledger.certify(decision);
        journal.decide(decision);
        host.probe().onDecided(decision.batch());
        pending.onDecided(decision.batch());
        moveOn(before, decision.certificate(), decision.batch());
        return true;
    }

    /** Continues from a ledger that a state transfer brought, unless fetched decisions have got that far already. */
    void skipTo(Ledger later) {
        Certificate last = later.decision();
        if (last != null && later.instance() > ledger.instance()) {
            View before = ledger.view();
            ledger = later;
            journal.skipTo(last);
            pending.onSkipped(later);
            watch.onSkipped();
            reception.onIdentitiesChanged();
            moveOn(before, last, null);
        }
    }

    private void moveOn(View before, Certificate decision, @Nullable Batch batch) {
        View view = ledger.view();
        consensus.open(view, ledger.instance() + 1);
        batches.open(ledger.instance() + 1, batch);

        watch.onNewInstance();
        alarm.onDecided(ledger);
        announcements.onDecided(ledger);
        leaderChange.onDecided(decision);

        reception.onDecided(ledger, view.number() != before.number());
        if (view.number() != before.number()) {
            enter(view);
        }
    }

    private void enter(View view) {
        LOG.info("Replica {} enters view {} after instance {}", host.self(), view.number(), ledger.instance());
        boolean sameLeader = view.leader(0) == leaderChange.leader();
        journal.enter(new Regency(view.number(), null));
        watch.onNewView(sameLeader);
        leaderChange = new LeaderChange(self, notary, journal, view, this);
        consensus.onNewRegency();

        rejoining.onView(ledger);
        evidence.onView(view);
        pending.onView();
    }

    private boolean mayVote() {
        return rejoining.mayVote();
    }

    @Override
    public void onVoting() {
        host.probe().begin(Probe.Stage.AGREEMENT);
    }

    @Override
    public void onContradiction(Equivocation claim, int sender) {
        evidence.onSuspected(sender, claim, ledger.view());
    }

    @Override
    public void onNewRegency() {
        host.count(Event.NEW_REGENCY);
        consensus.onNewRegency();
        pending.onNewRegency();
        announcements.restartTimers();
        watch.onNewRegency();

        // The new leader may need this replica's decisions before it can use its STOPDATA.
        host.network().broadcast(position());
    }

    @Override
    public void onBoundStart() {
        host.count(Event.BOUND_SYNC);
    }

    @Override
    public boolean holds(Certificate lock, int holder) {
        return consensus.holds(lock, holder);
    }
}
