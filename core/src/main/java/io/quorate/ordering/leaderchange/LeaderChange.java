package io.quorate.ordering.leaderchange;

import io.quorate.membership.View;
import io.quorate.message.PeerMessage.Ballot;
import io.quorate.message.PeerMessage.Position;
import io.quorate.message.PeerMessage.StopData;
import io.quorate.message.PeerMessage.Stops;
import io.quorate.message.PeerMessage.Sync;
import io.quorate.ordering.consensus.RegencyStart;
import io.quorate.ordering.consensus.ReplicaContext;
import io.quorate.ordering.consensus.VoteJournal;
import io.quorate.protocol.vote.LockedBatch;
import io.quorate.protocol.vote.QuorumCertificate;
import io.quorate.protocol.vote.Regency;
import io.quorate.protocol.vote.Vote;
import io.quorate.protocol.vote.VoteSignatures;
import io.quorate.protocol.vote.VoteSubject;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Replaces the leader within one view, in three steps. First, replicas that suspect the leader send STOP, and a quorum
 * of STOPs installs the next regency. Second, each replica sends the new leader a STOPDATA with its last decision and
 * its lock. Third, the leader broadcasts a quorum of these as SYNC, from which everyone works out the same
 * {@link RegencyStart}.
 *
 * <p>STOPs count only toward the very next regency, which bounds what is stored. A replica that is further behind is
 * brought up by the certificate of STOPs, which every replica passes on. This class keeps parts of safety rules 6, 7
 * and 11, which are listed in {@code Consensus}. It does not decide when to suspect the leader; {@code LeaderMonitor}
 * does.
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
        boolean holds(QuorumCertificate lock, int holder);
    }

    private final ReplicaContext self;
    private final VoteJournal journal;
    private final VoteSignatures signatures;
    private final View view;
    private final Context context;
    private final Map<Integer, Vote> stops = new TreeMap<>();
    private final Map<Integer, StopData> reports = new TreeMap<>();

    private @Nullable StopData ownReport;
    private @Nullable Sync ownSync;
    private @Nullable RegencyStart start;

    private @Nullable String complaint;

    /** Continues in the journal's regency, which must belong to this view. */
    public LeaderChange(
            ReplicaContext self, VoteSignatures signatures, VoteJournal journal, View view, Context context) {
        this.self = self;
        this.signatures = signatures;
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

    /**
     * Where the current regency starts. It is null until this replica has verified the SYNC or seen the regency decide.
     */
    public @Nullable RegencyStart start() {
        return start;
    }

    /**
     * Whether this is regency 0 or has decided an instance. Until then the leader must order a batch, even an empty
     * one, to show that it works.
     */
    public boolean isProductive() {
        return start != null && !start.followsSync();
    }

    public void onDecided(QuorumCertificate decision) {
        if (decision.subject().view() == view.number() && decision.regency() == regency()) {

            // The quorum that decided has checked the SYNC, and the SYNC binds no later instance.
            start = RegencyStart.FREE;
        }
    }

    /**
     * Sends STOP for the next regency. This replica goes on voting in the current one, since the others may not agree.
     */
    public void complain(String reason) {
        if (!self.mayVote() || stops.containsKey(self.id())) {
            return;
        }
        LOG.info("Replica {} asks to replace leader {} of regency {}: {}", self.id(), leader(), regency(), reason);
        complaint = reason;
        VoteSubject subject = VoteSubject.stop(view.number(), regency() + 1);
        Vote vote = signatures.sign(view, subject, self.id(), self.voteKey());
        stops.put(self.id(), vote);
        self.broadcast(new Ballot(subject, vote.signature()));
        installIfAgreed();
    }

    /**
     * Takes a peer's STOP. This replica joins in if the leader itself resigns, or if more than f replicas ask, since
     * one of them is then correct.
     */
    public void onStop(int voter, Ballot ballot) {
        if (!ballot.subject().equals(VoteSubject.stop(view.number(), regency() + 1)) || stops.containsKey(voter)) {
            return;
        }
        Vote vote = new Vote(voter, ballot.signature());
        if (!signatures.isGenuine(view, ballot.subject(), vote)) {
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
            install(new QuorumCertificate(VoteSubject.stop(view.number(), regency() + 1), List.copyOf(stops.values())));
        }
    }

    /** Takes a certificate of STOPs, which installs its regency however far ahead that is. */
    public void onStops(int sender, QuorumCertificate proof) {
        if (proof.regency() <= regency() || proof.subject().view() != view.number()) {
            return;
        }
        if (signatures.isValid(view, VoteSubject.Kind.STOP, proof)) {
            install(proof);
        } else {
            self.reject(sender);
        }
    }

    private void install(QuorumCertificate proof) {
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

    /**
     * Sends this replica's STOPDATA once the regency is synced (rule 6). On the new leader, it also sends SYNC once a
     * quorum of usable reports has arrived.
     */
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
        QuorumCertificate last = journal.votes().decision();
        QuorumCertificate decision = last != null && last.subject().view() == view.number() ? last : null;
        LockedBatch held = journal.votes().lock();
        QuorumCertificate lock = held == null ? null : held.certificate();
        VoteSubject subject = StopData.subject(view.number(), regency(), decision, lock);
        Vote vote = signatures.sign(view, subject, self.id(), self.voteKey());
        return new StopData(view.number(), regency(), decision, lock, vote);
    }

    /**
     * Whether the leader has the decisions and the locked batch that a report cites. A faulty replica could cite a
     * batch and then withhold it, and a SYNC with its report would stall the regency.
     */
    private boolean canHonour(StopData report) {
        long decided = journal.votes().decided();
        QuorumCertificate lock = report.lock();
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

    /**
     * Rule 7. Accepts the leader's SYNC only if it holds valid reports of this regency from a quorum of distinct
     * replicas.
     */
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
        QuorumCertificate decision = report.decision();
        QuorumCertificate lock = report.lock();
        return isCurrent(report.view(), report.regency())
                && signatures.isGenuine(view, StopData.subject(view.number(), regency(), decision, lock), report.vote())
                && (decision == null || signatures.isValid(view, VoteSubject.Kind.ACCEPT, decision))
                && (lock == null
                        || (lock.instance() == RegencyStart.decided(view, report) + 1
                                && lock.regency() <= regency()
                                && signatures.isValid(view, VoteSubject.Kind.WRITE, lock)));
    }

    private boolean isCurrent(long otherView, long otherRegency) {
        return otherView == view.number() && otherRegency == regency();
    }

    /** Sends a peer whatever its position shows that it has missed, and repeats this replica's own STOP. */
    public void onPosition(int peer, Position position) {
        if (position.view() != view.number() || position.regency() > regency()) {
            return;
        }
        QuorumCertificate proof = journal.regency().stops();
        if (proof != null && position.regency() < regency()) {
            self.send(peer, new Stops(proof));
        }
        Vote stop = stops.get(self.id());
        if (stop != null) {
            self.send(peer, new Ballot(VoteSubject.stop(view.number(), regency() + 1), stop.signature()));
        }
        if (ownSync != null && (position.regency() < regency() || !position.synced())) {
            self.send(peer, ownSync);
        }
        if (ownReport != null && peer == leader() && start == null) {
            self.send(peer, ownReport);
        }
    }
}
