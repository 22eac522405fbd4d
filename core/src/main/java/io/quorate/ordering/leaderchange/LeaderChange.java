package io.quorate.ordering.leaderchange;

import io.quorate.chain.Certificate;
import io.quorate.chain.Lock;
import io.quorate.chain.Notary;
import io.quorate.chain.Subject;
import io.quorate.chain.Vote;
import io.quorate.host.Event;
import io.quorate.host.Host;
import io.quorate.membership.View;
import io.quorate.message.PeerMessage.Ballot;
import io.quorate.message.PeerMessage.Position;
import io.quorate.message.PeerMessage.StopData;
import io.quorate.message.PeerMessage.Stops;
import io.quorate.message.PeerMessage.Sync;
import io.quorate.storage.Regency;
import io.quorate.storage.Votes;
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

    /** What a change of leader needs of the rest of ordering. */
    public interface Context {
        Votes votes();

        /** Whether this replica is a member of the view, and has not lost its votes. */
        boolean mayVote();

        /** Logs the regency and asks for a sync. */
        void enter(Regency regency);

        boolean isRegencySynced();

        /** Whether this replica holds the locked batch. If not, it starts to fetch it from the given peer. */
        boolean holds(Certificate lock, int holder);
    }

    private final Host host;
    private final Notary notary;
    private final View view;
    private final Context context;
    private final Map<Integer, Vote> stops = new TreeMap<>();
    private final Map<Integer, StopData> reports = new TreeMap<>();
    private Regency regency;
    private @Nullable StopData ownReport;
    private @Nullable Sync ownSync;
    private @Nullable Start start;
    private boolean productive;
    private @Nullable String complaint;

    public LeaderChange(Host host, Notary notary, View view, Regency regency, Context context) {
        this.host = host;
        this.notary = notary;
        this.view = view;
        this.regency = regency;
        this.context = context;
        this.productive = regency.number() == 0;
        this.start = productive ? Start.FREE : null;
    }

    public long regency() {
        return regency.number();
    }

    public int leader() {
        return view.leader(regency());
    }

    /** Absent until this replica may send WRITE in this regency. */
    public @Nullable Start start() {
        return start;
    }

    /** Whether this regency needs no batch to prove that it works. */
    public boolean isProductive() {
        return productive;
    }

    public void onDecided(Certificate decision) {
        if (decision.subject().view() == view.number() && decision.regency() == regency()) {
            productive = true;
            // Its voters checked the SYNC, and every later instance is free.
            start = Start.FREE;
        }
    }

    /** Asks for the next regency, and goes on voting in this one. */
    public void complain(String reason) {
        if (!context.mayVote() || stops.containsKey(host.self())) {
            return;
        }
        LOG.info("Replica {} asks to replace leader {} of regency {}: {}", host.self(), leader(), regency(), reason);
        complaint = reason;
        Subject subject = Subject.stop(view.number(), regency() + 1);
        Vote vote = notary.sign(view, subject, host.self(), host.keys().voteKey());
        stops.put(host.self(), vote);
        host.network().broadcast(new Ballot(subject, vote.signature()));
        installIfAgreed();
    }

    public void onStop(int voter, Ballot ballot) {
        if (!ballot.subject().equals(Subject.stop(view.number(), regency() + 1)) || stops.containsKey(voter)) {
            return;
        }
        Vote vote = new Vote(voter, ballot.signature());
        if (!notary.isGenuine(view, ballot.subject(), vote)) {
            host.reject(voter);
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
            host.reject(sender);
        }
    }

    private void install(Certificate proof) {
        int deposed = leader();
        regency = new Regency(view.number(), proof);
        stops.clear();
        reports.clear();
        ownReport = null;
        ownSync = null;
        start = null;
        productive = false;
        LOG.warn(
                "Replica {} enters regency {} of view {}, led by {}. Leader {} was replaced because {}. Unless replica {}"
                        + " was stopped on purpose, check its log, disk, clock and network.",
                host.self(),
                regency(),
                view.number(),
                leader(),
                deposed,
                complaint != null
                        ? complaint
                        : "replicas " + proof.votes().stream().map(Vote::voter).toList() + " asked for it",
                deposed);
        complaint = null;
        host.count(Event.NEW_REGENCY);
        host.network().broadcast(new Stops(proof));
        context.enter(regency);
    }

    /** Sends STOPDATA and, as the leader, SYNC, as soon as each may be sent. */
    public void advance() {
        if (start != null || !context.mayVote() || !context.isRegencySynced()) {
            return;
        }
        if (ownReport == null) {
            ownReport = report();
            if (leader() == host.self()) {
                reports.put(host.self(), ownReport);
            } else {
                host.network().send(leader(), ownReport);
            }
        }
        if (leader() == host.self() && view.quorum().reachedBy(reports.keySet())) {
            List<StopData> usable =
                    reports.values().stream().filter(this::canHonour).toList();
            if (view.quorum()
                    .reachedBy(
                            usable.stream().map(report -> report.vote().voter()).toList())) {
                ownSync = new Sync(view.number(), regency(), usable);
                host.network().broadcast(ownSync);
                begin(usable);
            }
        }
    }

    private StopData report() {
        Certificate last = context.votes().decision();
        Certificate decision = last != null && last.subject().view() == view.number() ? last : null;
        Lock held = context.votes().lock();
        Certificate lock = held == null ? null : held.certificate();
        Subject subject = StopData.subject(view.number(), regency(), decision, lock);
        Vote vote = notary.sign(view, subject, host.self(), host.keys().voteKey());
        return new StopData(view.number(), regency(), decision, lock, vote);
    }

    /** A faulty replica can cite a batch and then withhold it, so only reports whose batches are at hand count. */
    private boolean canHonour(StopData report) {
        long decided = context.votes().decided();
        Certificate lock = report.lock();
        return Start.decided(view, report) <= decided
                && (lock == null
                        || lock.instance() <= decided
                        || context.holds(lock, report.vote().voter()));
    }

    public void onStopData(int sender, StopData report) {
        if (leader() != host.self() || start != null || !isCurrent(report.view(), report.regency())) {
            return;
        }
        if (report.vote().voter() == sender && (reports.containsKey(sender) || isValid(report))) {
            reports.putIfAbsent(sender, report);
        } else {
            host.reject(sender);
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
            host.reject(sender);
        }
    }

    private void begin(List<StopData> quorum) {
        start = Start.of(view, quorum);
        if (start.bound() != null) {
            host.count(Event.BOUND_SYNC);
        }
    }

    private boolean isValid(StopData report) {
        Certificate decision = report.decision();
        Certificate lock = report.lock();
        return isCurrent(report.view(), report.regency())
                && notary.isGenuine(view, StopData.subject(view.number(), regency(), decision, lock), report.vote())
                && (decision == null || notary.isValid(view, Subject.Kind.ACCEPT, decision))
                && (lock == null
                        || (lock.instance() == Start.decided(view, report) + 1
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
        Certificate proof = regency.stops();
        if (proof != null && position.regency() < regency()) {
            host.network().send(peer, new Stops(proof));
        }
        Vote stop = stops.get(host.self());
        if (stop != null) {
            host.network().send(peer, new Ballot(Subject.stop(view.number(), regency() + 1), stop.signature()));
        }
        if (ownSync != null && (position.regency() < regency() || !position.synced())) {
            host.network().send(peer, ownSync);
        }
        if (ownReport != null && peer == leader() && start == null) {
            host.network().send(peer, ownReport);
        }
    }
}
