package io.quorate.ordering.leaderchange;

import io.quorate.chain.Certificate;
import io.quorate.chain.Lock;
import io.quorate.chain.Notary;
import io.quorate.chain.Subject;
import io.quorate.chain.Vote;
import io.quorate.membership.View;
import io.quorate.message.PeerMessage.Ballot;
import io.quorate.message.PeerMessage.Position;
import io.quorate.message.PeerMessage.StopData;
import io.quorate.message.PeerMessage.Stops;
import io.quorate.message.PeerMessage.Sync;
import io.quorate.ordering.consensus.LocalReplica;
import io.quorate.ordering.consensus.RegencyStart;
import io.quorate.ordering.consensus.VoteJournal;
import io.quorate.storage.Regency;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The regencies of one view. STOPs count only toward the next regency: a replica that is further behind is brought up
 * by the proof, which every replica passes on.
 */
public final class LeaderChange {
    private static final Logger LOG = LoggerFactory.getLogger(LeaderChange.class);

    /** What a change of leader needs from the rest of ordering. */
    public interface Context {
        /** The journal has entered a later regency. Nothing more may be sent in the earlier one. */
        void onNewRegency();

        /** The SYNC of the current regency binds its first instance to a batch of an earlier regency. */
        void onBoundStart();

        /** Whether this replica holds the batch of a lock. If it does not, it starts to fetch it from the given peer. */
        boolean holds(Certificate lock, int holder);
    }

    private final LocalReplica self;
    private final VoteJournal journal;
    private final Notary notary;
    private final View view;
    private final Context context;
    private final Map<Integer, Vote> stops = new TreeMap<>();
    private final Map<Integer, StopData> reports = new TreeMap<>();

    private @Nullable StopData ownReport;
    private @Nullable Sync ownSync;
    private @Nullable RegencyStart start;

    private @Nullable String complaint;

    /** Continues in the journal's regency, which must belong to this view. */
    public LeaderChange(LocalReplica self, Notary notary, VoteJournal journal, View view, Context context) {
        this.self = self;
        this.notary = notary;
        this.journal = journal;
        this.view = view;
        this.context = context;
        this.start = regency() == 0 ? RegencyStart.FREE : null;
    }

    public long regency() {
        return journal.regency().number();
    }

    public int leader() {
        return view.leader(regency());
    }

    /** Absent until this replica may send WRITE in this regency. */
    public @Nullable RegencyStart start() {
        return start;
    }

    /** Whether this regency needs no batch to prove that it works. */
    public boolean isProductive() {
        return start != null && !start.followsSync();
    }

    public void onDecided(Certificate decision) {
        if (decision.subject().view() == view.number() && decision.regency() == regency()) {

            // Its voters checked the SYNC, and every later instance is free.
            start = RegencyStart.FREE;
        }
    }

    /** Asks for the next regency, and goes on voting in this one. */
    public void complain(String reason) {
        if (!self.mayVote() || stops.containsKey(self.id())) {
            return;
        }
        LOG.info("Replica {} asks to replace leader {} of regency {}: {}", self.id(), leader(), regency(), reason);
        complaint = reason;
        Subject subject = Subject.stop(view.number(), regency() + 1);
        Vote vote = notary.sign(view, subject, self.id(), self.voteKey());
        stops.put(self.id(), vote);
        self.broadcast(new Ballot(subject, vote.signature()));
        installIfAgreed();
    }

    public void onStop(int voter, Ballot ballot) {
        if (!ballot.subject().equals(Subject.stop(view.number(), regency() + 1)) || stops.containsKey(voter)) {
            return;
        }
        Vote vote = new Vote(voter, ballot.signature());
        if (!notary.isGenuine(view, ballot.subject(), vote)) {
            self.reject(voter);
            return;
        }
        stops.put(voter, vote);
        if (voter == leader()) {
            complain("it resigned");
        } else if (view.quorum().outnumbersFaults(stops.size())) {
            complain("replicas " + stops.keySet() + " asked for it, whose logs say why");
        }
        installIfAgreed();
    }

    private void installIfAgreed() {
        if (view.quorum().reachedBy(stops.keySet())) {
            install(new Certificate(Subject.stop(view.number(), regency() + 1), List.copyOf(stops.values())));
        }
    }

    public void onStops(int sender, Certificate proof) {
        if (proof.regency() <= regency() || proof.subject().view() != view.number()) {
            return;
        }
        if (notary.isValid(view, Subject.Kind.STOP, proof)) {
            install(proof);
        } else {
            self.reject(sender);
        }
    }

    private void install(Certificate proof) {
        int deposed = leader();

        stops.clear();
        reports.clear();
        ownReport = null;
        ownSync = null;
        start = null;

        LOG.warn(
                "Replica {} enters regency {} of view {}, led by {}. Leader {} was replaced because {}. Unless replica {}"
                        + " was stopped on purpose, check its log, disk, clock and network.",
                self.id(),
                proof.regency(),
                view.number(),
                view.leader(proof.regency()),
                deposed,
                complaint != null
                        ? complaint
                        : "replicas " + proof.votes().stream().map(Vote::voter).toList() + " asked for it",
                deposed);
        complaint = null;

        self.broadcast(new Stops(proof));
        journal.enter(new Regency(view.number(), proof));
        context.onNewRegency();
    }

    /** Sends STOPDATA and, as the leader, SYNC, as soon as each may be sent. */
    public void advance() {
        if (start != null || !self.mayVote() || !journal.isRegencySynced()) {
            return;
        }
        if (ownReport == null) {
            ownReport = report();
            if (leader() == self.id()) {
                reports.put(self.id(), ownReport);
            } else {
                self.send(leader(), ownReport);
            }
        }
        if (leader() == self.id() && view.quorum().reachedBy(reports.keySet())) {
            List<StopData> usable =
                    reports.values().stream().filter(this::canHonour).toList();
            if (view.quorum()
                    .reachedBy(
                            usable.stream().map(report -> report.vote().voter()).toList())) {
                ownSync = new Sync(view.number(), regency(), usable);
                self.broadcast(ownSync);
                begin(usable);
            }
        }
    }

    private StopData report() {
        Certificate last = journal.votes().decision();
        Certificate decision = last != null && last.subject().view() == view.number() ? last : null;
        Lock held = journal.votes().lock();
        Certificate lock = held == null ? null : held.certificate();
        Subject subject = StopData.subject(view.number(), regency(), decision, lock);
        Vote vote = notary.sign(view, subject, self.id(), self.voteKey());
        return new StopData(view.number(), regency(), decision, lock, vote);
    }

    /** A faulty replica can cite a batch and then withhold it, so only reports whose batches are at hand count. */
    private boolean canHonour(StopData report) {
        long decided = journal.votes().decided();
        Certificate lock = report.lock();
        return RegencyStart.decided(view, report) <= decided
                && (lock == null
                        || lock.instance() <= decided
                        || context.holds(lock, report.vote().voter()));
    }

    public void onStopData(int sender, StopData report) {
        if (leader() != self.id() || start != null || !isCurrent(report.view(), report.regency())) {
            return;
        }
        if (report.vote().voter() == sender && (reports.containsKey(sender) || isValid(report))) {
            reports.putIfAbsent(sender, report);
        } else {
            self.reject(sender);
        }
    }

    public void onSync(int sender, Sync sync) {
        if (sender != leader() || start != null || !isCurrent(sync.view(), sync.regency())) {
            return;
        }
        Set<Integer> voters = new HashSet<>();
        if (sync.reports().stream().allMatch(report -> voters.add(report.vote().voter()) && isValid(report))
                && view.quorum().reachedBy(voters)) {
            begin(sync.reports());
        } else {
            self.reject(sender);
        }
    }

    private void begin(List<StopData> quorum) {
        start = RegencyStart.of(view, quorum);
        if (start.bound() != null) {
            context.onBoundStart();
        }
    }

    private boolean isValid(StopData report) {
        Certificate decision = report.decision();
        Certificate lock = report.lock();
        return isCurrent(report.view(), report.regency())
                && notary.isGenuine(view, StopData.subject(view.number(), regency(), decision, lock), report.vote())
                && (decision == null || notary.isValid(view, Subject.Kind.ACCEPT, decision))
                && (lock == null
                        || (lock.instance() == RegencyStart.decided(view, report) + 1
                                && lock.regency() <= regency()
                                && notary.isValid(view, Subject.Kind.WRITE, lock)));
    }

    private boolean isCurrent(long otherView, long otherRegency) {
        return otherView == view.number() && otherRegency == regency();
    }

    /** Sends a peer whatever its position shows that it has missed, and repeats this replica's own STOP. */
    public void onPosition(int peer, Position position) {
        if (position.view() != view.number() || position.regency() > regency()) {
            return;
        }
        Certificate proof = journal.regency().stops();
        if (proof != null && position.regency() < regency()) {
            self.send(peer, new Stops(proof));
        }
        Vote stop = stops.get(self.id());
        if (stop != null) {
            self.send(peer, new Ballot(Subject.stop(view.number(), regency() + 1), stop.signature()));
        }
        if (ownSync != null && (position.regency() < regency() || !position.synced())) {
            self.send(peer, ownSync);
        }
        if (ownReport != null && peer == leader() && start == null) {
            self.send(peer, ownReport);
        }
    }
}
