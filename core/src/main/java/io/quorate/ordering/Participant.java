package io.quorate.ordering;

import io.quorate.accounting.Accounts;
import io.quorate.chain.Announcement;
import io.quorate.chain.Batch;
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
import io.quorate.message.Message;
import io.quorate.message.PeerMessage;
import io.quorate.message.PeerMessage.Ballot;
import io.quorate.message.PeerMessage.Position;
import io.quorate.message.ReplyMessage.Answers;
import io.quorate.message.RoundTrip;
import io.quorate.message.Standing;
import io.quorate.message.TransferMessage;
import io.quorate.ordering.consensus.Consensus;
import io.quorate.ordering.leaderchange.LeaderChange;
import io.quorate.ordering.pending.Pending;
import io.quorate.storage.Regency;
import io.quorate.storage.Votes;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A replica that follows the log, and votes if it may. */
final class Participant implements LeaderChange.Context {
    private static final Logger LOG = LoggerFactory.getLogger(Participant.class);

    private final Host host;
    private final Accounts accounts;
    private final Notary notary;
    private final Journal journal;
    private final Peers peers;
    private final Outlet outlet;
    private final Latencies latencies;
    private final Suspicion suspicion;
    private final Watch watch;
    private final Pending pending;
    private final Reception reception;
    private final Consensus consensus;
    private final Batches batches;
    private final Voter voter;
    private final CatchUp catchUp;
    private final Rejoining rejoining;
    private final Evidence evidence;

    private final Alarm alarm;
    private final Announcements announcements;
    private Ledger ledger;
    private LeaderChange term;

    Participant(Accounts accounts, Notary notary, Journal journal, Peers peers, Outlet outlet, Ledger ledger) {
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
        consensus = new Consensus(host, notary, ledger.view(), ledger.instance() + 1, this::onSuspected);
        batches = new Batches(accounts, pending, consensus, latencies, ledger.instance() + 1);
        announcements = new Announcements(host, notary, suspicion::now);
        voter = new Voter(host, notary.clusterId(), journal, consensus, pending, batches, announcements);
        catchUp = new CatchUp(host, notary, peers, latencies);
        rejoining = new Rejoining(host, notary.clusterId(), journal, peers, ledger);

        Certificate last = ledger.decision();
        if (last != null && last.instance() > journal.votes().decided()) {
            journal.skipTo(last);
        }
        Regency regency = journal.votes().regency();
        if (regency == null || regency.view() != ledger.view().number()) {
            regency = new Regency(ledger.view().number(), null);
            journal.enter(regency);
        }
        term = new LeaderChange(host, notary, ledger.view(), regency, this);
        if (last != null) {
            term.onDecided(last);
        }
        voter.resume(term.regency());
        if (voter.isFenced(ledger, term)) {
            host.count(Event.FENCED);
        }
        announcements.onTick(ledger, term.leader());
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
        return term.leader();
    }

    List<RoundTrip> roundTrips() {
        return latencies.roundTrips();
    }

    List<Equivocation> evidence() {
        return evidence.all();
    }

    private void onSuspected(Equivocation claim, int sender) {
        evidence.onSuspected(sender, claim, ledger.view());
    }

    Position position() {

        boolean wantsBatch = mayVote()
                ? votes().lock() != null || voter.isFenced(ledger, term) || alarm.isLate()
                : rejoining.waitsForTime(ledger);
        return new Position(
                notary.clusterId(),
                mayVote() ? Standing.VOTING : Standing.LEARNING,
                ledger.view().number(),
                term.regency(),
                ledger.instance(),
                term.start() != null,
                wantsBatch);
    }

    void onMessage(int peer, Message message) {
        if (message instanceof Ballot ballot) {
            onBallot(peer, ballot);
        } else if (message instanceof PeerMessage.Propose proposal) {
            peers.onActivity(peer, proposal.header().instance());
            consensus.onPropose(peer, proposal, peer == term.leader());
        } else if (message instanceof PeerMessage.Stops stops) {
            term.onStops(peer, stops.certificate());
        } else if (message instanceof PeerMessage.StopData report) {
            term.onStopData(peer, report);
        } else if (message instanceof PeerMessage.Sync sync) {
            term.onSync(peer, sync);
        } else if (message instanceof PeerMessage.History history) {
            consensus.onProof(peer, history.decision());
        } else if (message instanceof PeerMessage.Forward forward && forward.bundle() instanceof Announcement heap) {
            announcements.onForwarded(peer, heap, ledger);
        } else if (message instanceof PeerMessage.Forward forward) {
            pending.onForwarded(peer, forward.bundle(), term.leader() == host.self());
        } else if (message instanceof PeerMessage.FetchBatch fetch) {
            batches.onFetch(peer, fetch);
        } else if (message instanceof PeerMessage.BatchParts parts) {
            batches.onParts(parts);
        } else if (message instanceof PeerMessage.Ping ping) {
            latencies.onPing(peer, ping, mayVote() ? reached() : PeerMessage.Pong.NOT_VOTING);
        } else if (message instanceof PeerMessage.Pong pong) {
            latencies.onPong(peer, pong).ifPresent(askedMillis -> outlet.onReached(peer, askedMillis, pong.reached()));
        } else if (message instanceof PeerMessage.Testimony testimony) {
            consensus.onTestimony(peer, testimony.vote());
        } else if (message instanceof PeerMessage.Accusation accusation) {
            onSuspected(accusation.proof(), peer);
        } else if (message instanceof TransferMessage.Decisions page) {
            catchUp.onDecisions(peer, page);
            fetch();
        }
    }

    private void onBallot(int peer, Ballot ballot) {
        switch (ballot.subject().kind()) {
            case WRITE, ACCEPT -> {
                peers.onActivity(peer, ballot.subject().instance());
                consensus.onBallot(peer, ballot);
            }
            case STOP -> term.onStop(peer, ballot);
            case STOPDATA -> host.reject(peer);
        }
    }

    /** Positions drive every repetition: a peer that says where it is gets what it needs there. */
    void onPosition(int peer, Position position, @Nullable Position before) {
        if (position.standing() == Standing.STARTING || position.standing() == Standing.RECOVERING) {
            return;
        }
        term.onPosition(peer, position);
        if (before == null || before.standing() != position.standing()) {
            evidence.repeatTo(peer);
            announcements.repeatTo(peer);
        }
        Certificate last = ledger.decision();
        boolean stalled = before != null && before.decided() == position.decided();
        if (stalled && last != null && position.decided() == ledger.instance() - 1) {
            // A decision is not synced, so this replica may be the only one to know of it, and only from a checkpoint.
            // The batch is still with those who locked it.
            host.network().send(peer, new PeerMessage.History(last));
        }
        if (position.decided() == ledger.instance()) {
            if (position.wantsBatch() && position.view() == ledger.view().number()) {
                voter.onBatchWanted();
            }
            if (before == null || before.decided() == position.decided()) {
                consensus.repeatTo(peer);
            }
        }
    }

    /** Any quorum holds a correct replica that has locked or decided whatever was decided before the read began. */
    void onRead(Caller caller, Read read) {
        if (read.view() < ledger.view().number()) {
            reception.remind(caller, ledger);
        }
        int mostBytes = new SizeLimit(host.settings().maxRequestBytes(), ledger.agreedHeap()).bytes();
        if (!mayVote() || read.view() != ledger.view().number() || read.largestBytes() > mostBytes) {
            host.network().reply(caller, Answers.declined(read.id()));
        } else {
            outlet.onRead(caller, read, reached());
        }
    }

    /** The last instance that this replica has locked or decided. */
    private long reached() {
        return ledger.instance() + (votes().lock() == null ? 0 : 1);
    }

    void onTick() {
        watch.onTick(peers.vouchedDecided());
        if (mayVote() && !outlet.isConfirmed()) {
            latencies.refresh();
        }
        batches.onTick();
        reception.onTick(ledger);
        catchUp.onTick(ledger);
        announcements.onTick(ledger, term.leader());
        if (!mayVote()) {
            rejoining.ask(ledger, outlet.executed().instance());
            return;
        }
        alarm.onTick(ledger, outlet.executed(), announcements.dueMillis(ledger));
        if (alarm.isDue() && term.leader() == host.self()) {
            voter.onBatchWanted();
        }
        String reason = watch.complaint(
                ledger, term, needsDecision(), announcements.complaint(ledger, suspicion.timeoutMillis()));
        if (reason != null) {
            term.complain(reason);
        }
    }

    private boolean needsDecision() {
        return consensus.isUnderWay() || !term.isProductive() || position().wantsBatch();
    }

    boolean isIdle() {
        return pending.isEmpty() && !needsDecision() && mayVote();
    }

    /** Asks for an instance, even an empty one. */
    void wantBatch() {
        voter.onBatchWanted();
    }

    /** Takes every step that has become possible. */
    void advance() {
        while (!journal.isBacklogged()) {
            // Votes on an instance that is already decided would only slow a replica that is behind.
            if (decide()) {
                continue;
            }
            if (!mayVote()) {
                break;
            }
            if (term.leader() == host.self() && voter.isFenced(ledger, term)) {
                term.complain("it has restarted, and cannot know what it last proposed");
            }
            term.advance();
            voter.advance(ledger, term);
            if (!decide()) {
                break;
            }
        }
        fetch();
        watch.afterBurst(term.leader(), term.leader() != host.self() && mayVote());
        Lock lock = votes().lock();
        outlet.onProgress(ledger.instance(), lock == null ? null : lock.batch(), voter.accepted());
    }

    private void fetch() {
        if (!catchUp.fetch(ledger, term.leader())) {
            outlet.onStateNeeded(ledger.instance());
        }
    }

    private boolean decide() {
        Decision decision = catchUp.take(ledger);
        if (decision != null) {
            host.count(Event.CAUGHT_UP);
        } else {
            Certificate certificate = consensus.acceptCertificate();
            Batch batch = certificate == null ? null : batches.get(certificate);
            if (certificate == null || batch == null) {
                return false;
            }
            decision = new Decision(batch, certificate);
            catchUp.onDecidedByVotes();
            host.probe().end(Probe.Stage.AGREEMENT);
        }
        consensus.onDecided(decision.certificate());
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

    /** Continues from a state that a transfer brought, unless catch-up got there first. */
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
        voter.onNewInstance();
        watch.onNewInstance();
        alarm.onDecided(ledger);
        announcements.onDecided(ledger);
        term.onDecided(decision);

        reception.onDecided(ledger, view.number() != before.number());
        if (view.number() != before.number()) {
            enter(view);
        }
    }

    private void enter(View view) {
        LOG.info("Replica {} enters view {} after instance {}", host.self(), view.number(), ledger.instance());
        Regency first = new Regency(view.number(), null);
        journal.enter(first);
        watch.onNewView(view.leader(0) == term.leader());
        term = new LeaderChange(host, notary, view, first, this);
        voter.onNewRegency();

        rejoining.onView(ledger);
        evidence.onView(view);
        pending.onView();
    }

    @Override
    public boolean mayVote() {
        return rejoining.mayVote();
    }

    @Override
    public Votes votes() {
        return journal.votes();
    }

    @Override
    public void enter(Regency regency) {
        journal.enter(regency);
        consensus.onNewRegency();
        voter.onNewRegency();
        pending.onNewRegency();
        announcements.restartTimers();
        watch.onNewRegency();
        batches.keepOnly(votes().lock());

        // The new leader may need this replica's decisions before it can use its STOPDATA.
        host.network().broadcast(position());
    }

    @Override
    public boolean isRegencySynced() {
        return journal.isRegencySynced();
    }

    @Override
    public boolean holds(Certificate lock, int holder) {
        return batches.get(lock.digest(), List.of(holder), 0) != null;
    }
}
