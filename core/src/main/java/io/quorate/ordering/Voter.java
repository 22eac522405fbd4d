package io.quorate.ordering;

import io.quorate.chain.Announcement;
import io.quorate.chain.Batch;
import io.quorate.chain.BatchHeader;
import io.quorate.chain.Bundle;
import io.quorate.chain.Certificate;
import io.quorate.chain.Lock;
import io.quorate.chain.Subject;
import io.quorate.crypto.Digest;
import io.quorate.host.Host;
import io.quorate.host.Probe;
import io.quorate.ledger.BatchRules;
import io.quorate.ledger.Ledger;
import io.quorate.membership.View;
import io.quorate.message.PeerMessage.Propose;
import io.quorate.ordering.consensus.Consensus;
import io.quorate.ordering.leaderchange.LeaderChange;
import io.quorate.ordering.leaderchange.Start;
import io.quorate.ordering.pending.Pending;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The normal phase: when this replica may send PROPOSE, WRITE and ACCEPT. Its safety rests on these rules. */
final class Voter {
    private static final Logger LOG = LoggerFactory.getLogger(Voter.class);

    /** An ACCEPT that waits for the sync of its lock. */
    private record Held(Subject accept, boolean endsView, long ticket) {
        Held(Lock lock, long ticket) {
            this(
                    lock.certificate().subject().as(Subject.Kind.ACCEPT),
                    lock.batch().header().nextView() != null,
                    ticket);
        }
    }

    private final Host host;
    private final Digest clusterId;
    private final Journal journal;
    private final Consensus consensus;
    private final Pending pending;
    private final Batches batches;
    private final Announcements announcements;
    private final Fence fence;
    private final Deque<Held> held = new ArrayDeque<>();

    /** Whether the proposal of this regency and instance has been voted for or refused. Either happens once. */
    private boolean judged;

    private boolean batchWanted;

    private @Nullable Subject accepted;

    Voter(
            Host host,
            Digest clusterId,
            Journal journal,
            Consensus consensus,
            Pending pending,
            Batches batches,
            Announcements announcements) {
        this.host = host;
        this.clusterId = clusterId;
        this.journal = journal;
        this.consensus = consensus;
        this.pending = pending;
        this.batches = batches;
        this.announcements = announcements;
        this.fence = Fence.after(host.storage().log().recovered());
    }

    /** A lock found in the log is synced, so its ACCEPT can be sent again, if its regency still runs. */
    void resume(long regency) {
        Lock lock = journal.votes().lock();
        batches.keepOnly(lock);
        if (lock != null
                && lock.certificate().regency() == regency
                && !journal.votes().lost()) {
            held.add(new Held(lock, 0));
        }
    }

    /** The last ACCEPT that it has cast. Every later STOPDATA owns up to it, so clients may be told of it. */
    @Nullable
    Subject accepted() {
        return accepted;
    }

    void onNewInstance() {
        judged = false;
        batchWanted = false;
    }

    /** Also for a new view. No vote is sent in an earlier regency again. */
    void onNewRegency() {
        judged = false;
        held.clear();
    }

    /** A peer needs another instance, even an empty one. */
    void onBatchWanted() {
        batchWanted = true;
    }

    boolean isFenced(Ledger ledger, LeaderChange term) {
        // A follower in the crash model sends nothing that it has not synced.
        return (ledger.view().quorum().byzantine() || term.leader() == host.self())
                && fence.bars(ledger.view().number(), term.regency(), ledger.instance() + 1);
    }

    void advance(Ledger ledger, LeaderChange term) {
        Start start = term.start();
        long instance = ledger.instance() + 1;
        if (!judged && start != null && instance >= start.instance() && journal.mayWrite() && !isFenced(ledger, term)) {
            if (term.leader() == host.self()) {
                propose(ledger, term, start.boundAt(instance));
            } else {
                judge(ledger, term, start.boundAt(instance));
            }
        }
        if (!isLockedIn(term.regency())) {
            Certificate certificate = consensus.writeCertificate(term.regency());
            Batch batch = certificate == null ? null : batches.get(certificate);
            if (certificate != null && batch != null) {
                lock(batch, certificate);
            }
        }
        while (!held.isEmpty() && journal.isSynced(held.getFirst().ticket())) {
            Held due = held.removeFirst();
            consensus.vote(due.accept(), due.endsView());
            accepted = due.accept();
        }
    }

    private void propose(Ledger ledger, LeaderChange term, @Nullable Digest bound) {
        Batch batch = bound == null
                ? build(ledger, term)
                : batches.get(bound, ledger.view().ids(), 0);
        if (batch != null) {
            judged = true;
            batches.hold(batch);
            IntFunction<Propose> proposalFor = peer ->
                    new Propose(ledger.view().number(), term.regency(), batch.header(), batches.inline(batch, peer));
            Propose common = proposalFor.apply(host.self());
            Map<Integer, Propose> fuller = new TreeMap<>();
            if (batches.inlinesUnevenly()) {
                ledger.view().ids().forEach(peer -> fuller.put(peer, proposalFor.apply(peer)));
                fuller.values()
                        .removeIf(own -> own.inline().size() <= common.inline().size());
            }
            consensus.propose(common, fuller);
            write(ledger.view(), term.regency(), batch);
        }
    }

    private @Nullable Batch build(Ledger ledger, LeaderChange term) {
        boolean evenIfEmpty =
                batchWanted || !term.isProductive() || journal.votes().lock() != null;
        if (pending.isEmpty() && !evenIfEmpty && !announcements.needBatch(ledger)) {
            return null;
        }
        if (ledger.agreedHeapAfter(announcements.waiting()) == null) {
            return null;
        }
        BatchRules rules = new BatchRules(ledger);
        announcements.waiting().forEach(rules::add);
        pending.fill(rules);
        return rules.count() > 0 || evenIfEmpty ? rules.build(clusterId, host.self(), Dates.next(host, ledger)) : null;
    }

    private void judge(Ledger ledger, LeaderChange term, @Nullable Digest bound) {
        Propose proposal = consensus.proposal(term.regency());
        Batch batch = proposal == null
                ? null
                : batches.get(proposal.header().digest(), List.of(term.leader()), Batches.BRIEF_MILLIS);
        if (batch == null) {
            return;
        }
        judged = true;
        String objection = bound == null
                ? objection(ledger, term.leader(), batch)
                : bound.equals(batch.digest()) ? null : "it is not the batch that the SYNC binds";
        if (objection == null) {
            write(ledger.view(), term.regency(), batch);
        } else {
            host.reject(term.leader());
            LOG.warn("Replica {} refuses leader {}'s {}: {}", host.self(), term.leader(), batch.header(), objection);
        }
    }

    private @Nullable String objection(Ledger ledger, int leader, Batch batch) {
        BatchHeader header = batch.header();
        if (!ledger.isExtendedBy(header, clusterId)
                || header.proposer() != leader
                || !BatchRules.allow(ledger, batch)) {
            return "it does not follow from the log";
        }
        if (ledger.agreedHeapAfter(batch.bundles()) == null) {
            return "it lacks the announcements from which the first heap is agreed";
        }
        String misdated = Dates.objection(host, ledger, header.timestampMillis());
        if (misdated != null) {
            return misdated;
        }
        if (!batch.bundles().stream().allMatch(bundle -> isAuthentic(bundle, ledger))) {
            return "a bundle is forged, or requests.signed or request.max-bytes differs between the two replicas";
        }
        return null;
    }

    private boolean isAuthentic(Bundle bundle, Ledger ledger) {
        return bundle instanceof Announcement announcement
                ? announcements.isSigned(announcement, ledger)
                : pending.isAuthentic(bundle);
    }

    private void write(View view, long regency, Batch batch) {
        host.probe().begin(Probe.Stage.AGREEMENT);
        Subject subject = new Subject(Subject.Kind.WRITE, view.number(), regency, batch.instance(), batch.digest());
        if (view.quorum().byzantine()) {
            journal.propose(batch);
            consensus.vote(subject, false);
        } else if (!isLockedIn(regency)) {
            lock(batch, new Certificate(subject, List.of()));
        }
    }

    private boolean isLockedIn(long regency) {
        Lock lock = journal.votes().lock();
        return lock != null && lock.certificate().regency() >= regency;
    }

    private void lock(Batch batch, Certificate certificate) {
        Lock lock = new Lock(batch, certificate);
        long ticket = journal.lock(lock);
        // It is sent even if the others decide first: a faulty one among them may have withheld its vote from some.
        held.add(new Held(lock, ticket));
    }
}
