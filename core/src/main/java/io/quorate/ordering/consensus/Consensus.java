package io.quorate.ordering.consensus;

import io.quorate.crypto.Digest;
import io.quorate.crypto.Signer;
import io.quorate.membership.View;
import io.quorate.message.PeerMessage;
import io.quorate.message.PeerMessage.Ballot;
import io.quorate.message.PeerMessage.Propose;
import io.quorate.protocol.batch.Batch;
import io.quorate.protocol.vote.Decision;
import io.quorate.protocol.vote.Equivocation;
import io.quorate.protocol.vote.LockedBatch;
import io.quorate.protocol.vote.QuorumCertificate;
import io.quorate.protocol.vote.SignedVote;
import io.quorate.protocol.vote.Vote;
import io.quorate.protocol.vote.VoteSignatures;
import io.quorate.protocol.vote.VoteSubject;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Agrees with the other replicas on one batch for each instance, one instance at a time.
 *
 * <pre>
 * leader      PROPOSE --&gt;  WRITE --&gt;  lock, sync  ACCEPT --&gt;  decide
 * follower                 WRITE --&gt;  lock, sync  ACCEPT --&gt;  decide
 * </pre>
 *
 * <p>The owner hands in messages, calls {@link #advance} to let this replica send what it now may, and asks for the
 * {@link #decision}. It then records the decision in the {@link VoteJournal} and calls {@link #open} for the next
 * instance. In the crash model there is no WRITE round, and a valid proposal is locked at once.
 *
 * <h2>Safety rules</h2>
 *
 * <p>Together these rules ensure that no two correct replicas decide different batches in one instance, even across
 * leader changes and restarts. Each is cited by its number where the code keeps it.
 *
 * <ol>
 *   <li><b>One WRITE.</b> A replica sends PROPOSE or WRITE for at most one batch in each regency and instance.
 *       Otherwise a leader that tells followers different things could get two batches certified. Kept by
 *       {@link #advance}.
 *   <li><b>Only a valid proposal.</b> A follower sends WRITE only for what its regency's leader proposed, and only if
 *       the {@link BatchPolicy} has no objection or rule 8 binds that batch. Otherwise one faulty replica could have
 *       forged or repeated requests executed. Kept by {@link #judge}.
 *   <li><b>Only real quorums.</b> A certificate consists of verified votes of distinct members, all on one subject.
 *       Otherwise a faulty replica could make up a quorum from forged or repeated votes. Kept by
 *       {@link VoteTally#certificate}, and by {@link VoteSignatures#isValid} for a certificate that arrives whole.
 *   <li><b>Lock, sync, then ACCEPT.</b> A replica sends ACCEPT only after it has logged the batch with a WRITE
 *       certificate of the current regency, and the log has synced that lock. Otherwise a crash could erase the locks
 *       on a decided batch, and the next leader could replace it. Kept by {@link #lockIfCertified} and
 *       {@link #sendSyncedAccepts}.
 *   <li><b>Only an ACCEPT certificate decides.</b> It may be of any regency, and it decides the batch that it names,
 *       even if this replica voted for another. Fewer votes would not ensure that the next leader finds a lock on the
 *       batch. Kept by {@link #decision}.
 *   <li><b>No vote in an earlier regency.</b> A replica that enters a regency drops the ACCEPTs that it has not sent
 *       yet, and reports its lock in STOPDATA only once the entry is synced. Otherwise it could help the old regency
 *       decide a batch after telling the new leader that it had no lock. Kept by {@link #onNewRegency} and
 *       {@code LeaderChange.advance}.
 *   <li><b>No WRITE before the SYNC.</b> After a leader change, a replica sends PROPOSE or WRITE only once it has
 *       verified a quorum of STOPDATA reports, or has seen the new regency decide, and never in an instance that a
 *       report shows to be decided. Otherwise the new leader could ignore what earlier regencies did. Kept by
 *       {@link #advance} and {@code LeaderChange.onSync}.
 *   <li><b>The highest lock binds.</b> If those reports hold locks on the first undecided instance, only the batch of
 *       the lock with the highest regency may be proposed or voted for there. Otherwise a batch that some replica has
 *       already decided could be replaced. Kept by {@link RegencyStart#of}, {@link #propose} and {@link #judge}.
 *   <li><b>No WRITE ahead of the log.</b> A replica proposes or sends WRITE only when the log has synced the current
 *       regency, and a lock or decision on the previous instance. Otherwise the log would not show, after a crash, in
 *       which instances the replica may have voted, and rule 10 would cover too few. Kept by
 *       {@link VoteJournal#mayWrite}.
 *   <li><b>The fence after a restart.</b> PROPOSE and WRITE are not synced, so a restarted replica sends neither where
 *       it may have sent one before. Otherwise it could break rule 1 without knowing. Kept by {@link RestartFence}.
 *   <li><b>No vote after a loss.</b> A replica that has lost its log, or is not a voting member, sends no PROPOSE,
 *       WRITE, ACCEPT, STOP or STOPDATA. It cannot know which earlier votes it would contradict, so it waits for a new
 *       view, in which they do not count. Kept by {@link #advance}, {@code LeaderChange.complain} and
 *       {@code LeaderChange.advance}.
 * </ol>
 *
 * <p>Rules 1, 2, 7, 9 and 10 do not restrict ACCEPT. A WRITE certificate shows that correct replicas have applied them,
 * so a replica locks and accepts a certified batch even if it wrote another, or has not seen the SYNC.
 */
public final class Consensus {
    private static final Logger LOG = LoggerFactory.getLogger(Consensus.class);

    /** Hears of things that do not affect what consensus does next. */
    public interface Listener {
        /** This replica is voting for a proposal, its own included. */
        void onVoting();

        /**
         * Two votes of one replica contradict each other. The signature of the second has not been checked.
         *
         * @param sender the peer from which the second vote came
         */
        void onContradiction(Equivocation claim, int sender);
    }

    /** An ACCEPT that may be sent once the log has synced the record with this ticket. */
    private record UnsentAccept(VoteSubject subject, boolean endsView, long ticket) {
        UnsentAccept(LockedBatch lock, long ticket) {
            this(
                    lock.certificate().subject().as(VoteSubject.Kind.ACCEPT),
                    lock.batch().header().nextView() != null,
                    ticket);
        }
    }

    private final ReplicaContext self;
    private final VoteSignatures signatures;
    private final VoteJournal journal;
    private final BatchStore batches;
    private final BatchPolicy policy;
    private final Listener listener;
    private final VoteCollector collector;
    private final Deque<UnsentAccept> unsentAccepts = new ArrayDeque<>();

    /** What this replica has broadcast in the open instance and the current regency, kept so that it can be repeated. */
    private final List<PeerMessage> sent = new ArrayList<>();

    private View view;
    private long instance;

    /** Whether this replica has already made, voted for or refused a proposal in this regency and instance. */
    private boolean judged;

    private boolean batchWanted;
    private @Nullable VoteSubject accepted;

    /** Continues from the journal, which must already be in a regency of this view, with the instance after its last decision. */
    public Consensus(
            ReplicaContext self,
            VoteSignatures signatures,
            VoteJournal journal,
            BatchStore batches,
            BatchPolicy policy,
            Listener listener,
            View view,
            long instance) {
        this.self = self;
        this.signatures = signatures;
        this.journal = journal;
        this.batches = batches;
        this.policy = policy;
        this.listener = listener;
        this.view = view;
        this.instance = instance;
        collector = new VoteCollector(
                self, signatures, view, instance, batches.mostBytesAhead(), listener::onContradiction);

        // A lock that was found in the log is synced, so its ACCEPT can be sent again if its regency is still current.
        LockedBatch lock = journal.votes().lock();
        if (lock != null) {
            batches.keep(lock.batch());
            if (lock.certificate().regency() == regency() && !journal.votes().lost()) {
                unsentAccepts.add(new UnsentAccept(lock, 0));
            }
        }
    }

    public void onPropose(int sender, Propose proposal) {
        collector.onPropose(sender, proposal, sender == leader());
    }

    /** Takes a peer's WRITE or ACCEPT. */
    public void onBallot(int voter, Ballot ballot) {
        collector.onBallot(voter, ballot);
    }

    /** Takes a whole ACCEPT certificate. It is ignored unless it is for the open instance. */
    public void onProof(int sender, QuorumCertificate decision) {
        collector.onProof(sender, decision);
    }

    /** Takes a vote that a peer has passed on, to compare it with what its voter sent here. It counts toward no quorum. */
    public void onTestimony(int sender, SignedVote vote) {
        collector.onTestimony(sender, vote);
    }

    /** Makes the leader propose a batch in the open instance even if no request is waiting. */
    public void wantBatch() {
        batchWanted = true;
    }

    /**
     * Sends every PROPOSE, WRITE and ACCEPT that the rules now allow.
     *
     * @param start where the current regency starts, or null while it waits for its SYNC
     */
    public void advance(@Nullable RegencyStart start) {
        if (!self.mayVote()) {
            return; // Rule 11
        }
        // Rules 1, 7, 9 and 10, in that order.
        if (!judged && start != null && instance >= start.instance() && journal.mayWrite() && !isFenced()) {
            if (leader() == self.id()) {
                propose(start);
            } else {
                judge(start.boundAt(instance));
            }
        }
        lockIfCertified();
        sendSyncedAccepts();
    }

    private void propose(RegencyStart start) {
        // Rule 8: a bound batch is proposed again, and no new one is built.
        Digest bound = start.boundAt(instance);
        // A new regency proves itself by deciding something, and an undecided lock holds up reads until the instance
        // ends.
        boolean evenIfEmpty =
                batchWanted || start.followsSync() || journal.votes().lock() != null;
        Batch batch = bound == null ? policy.build(evenIfEmpty) : find(bound, view.ids(), true);
        if (batch != null) {
            judged = true;
            batches.keep(batch);
            sendProposal(batch);
            write(batch);
        }
    }

    private void sendProposal(Batch batch) {
        Propose common = proposalFor(self.id(), batch);
        if (batches.inlinesUnevenly()) {
            // A follower keeps the first proposal that it gets, so those with extra bundles go before the broadcast.
            for (int peer : view.ids()) {
                Propose fuller = proposalFor(peer, batch);
                if (fuller.inline().size() > common.inline().size()) {
                    self.send(peer, fuller);
                }
            }
        }
        collector.onPropose(self.id(), common, true);
        broadcast(common, instance);
    }

    private Propose proposalFor(int peer, Batch batch) {
        return new Propose(view.number(), regency(), batch.header(), batches.inline(batch, peer));
    }

    /** Votes for the leader's proposal or refuses it, once all of its batch is here. */
    private void judge(@Nullable Digest bound) {
        Propose proposal = collector.leadersProposal(regency());
        Batch batch = proposal == null ? null : find(proposal.header().digest(), List.of(leader()), false);
        if (batch == null) {
            return;
        }
        judged = true;
        // Rules 2 and 8. A bound batch was checked when it was first proposed, and its date may be too old by now.
        String objection = bound == null
                ? policy.objection(batch, leader())
                : bound.equals(batch.digest()) ? null : "it is not the batch that the SYNC binds";
        if (objection == null) {
            write(batch);
        } else {
            self.reject(leader());
            LOG.warn("Replica {} refuses leader {}'s {}: {}", self.id(), leader(), batch.header(), objection);
        }
    }

    private void write(Batch batch) {
        listener.onVoting();
        VoteSubject subject =
                new VoteSubject(VoteSubject.Kind.WRITE, view.number(), regency(), batch.instance(), batch.digest());
        if (view.quorum().byzantine()) {
            journal.propose(batch);
            vote(subject, false);
        } else if (!isLockedInThisRegency()) {
            lock(batch, new QuorumCertificate(subject, List.of()));
        }
    }

    /** Rule 4, first half. */
    private void lockIfCertified() {
        QuorumCertificate certificate = isLockedInThisRegency() ? null : collector.writeCertificate(regency());
        Batch batch = certificate == null ? null : find(certificate);
        if (certificate != null && batch != null) {
            lock(batch, certificate);
        }
    }

    private boolean isLockedInThisRegency() {
        LockedBatch lock = journal.votes().lock();
        return lock != null && lock.certificate().regency() >= regency();
    }

    private void lock(Batch batch, QuorumCertificate certificate) {
        LockedBatch lock = new LockedBatch(batch, certificate);
        long ticket = journal.lock(lock);
        // The ACCEPT is sent even if the instance is decided first. A faulty replica may have kept its own ACCEPT from
        // some peers, and they then need this one.
        unsentAccepts.add(new UnsentAccept(lock, ticket));
    }

    /** Rule 4, second half. */
    private void sendSyncedAccepts() {
        while (!unsentAccepts.isEmpty()
                && journal.isSynced(unsentAccepts.getFirst().ticket())) {
            UnsentAccept due = unsentAccepts.removeFirst();
            vote(due.subject(), due.endsView());
            accepted = due.subject();
        }
    }

    private void vote(VoteSubject subject, boolean endsView) {
        Signer key = self.voteKey();
        Vote vote = endsView
                ? signatures.signAlways(subject, self.id(), key)
                : signatures.sign(view, subject, self.id(), key);
        Ballot ballot = new Ballot(subject, vote.signature());
        collector.onBallot(self.id(), ballot);
        broadcast(ballot, subject.instance());
    }

    private void broadcast(PeerMessage message, long about) {
        if (about == instance) {
            sent.add(message);
        }
        self.broadcast(message);
    }

    /** Rule 5. Returns the open instance's decision, or null until its certificate and all of its batch are here. */
    public @Nullable Decision decision() {
        QuorumCertificate certificate = collector.acceptCertificate();
        Batch batch = certificate == null ? null : find(certificate);
        return certificate == null || batch == null ? null : new Decision(batch, certificate);
    }

    /** Looks for replicas that told this one something other than what was decided. Call it before {@link #open}. */
    public void compareVotesWith(QuorumCertificate decision) {
        collector.compareVotesWith(decision);
    }

    /** Moves on to a later instance, once the journal holds the decision before it. */
    public void open(View inView, long next) {
        collector.open(inView, next);
        view = inView;
        instance = next;
        sent.clear();
        judged = false;
        batchWanted = false;
    }

    /** Rule 6. Call it when the journal has entered another regency, which includes the first regency of a new view. */
    public void onNewRegency() {
        unsentAccepts.clear();
        sent.clear();
        judged = false;
        batches.clear();
        LockedBatch lock = journal.votes().lock();
        if (lock != null) {
            batches.keep(lock.batch());
        }
    }

    /** Sends a peer again what this replica has sent in the open instance, since messages may be lost. */
    public void repeatTo(int peer) {
        sent.forEach(message -> self.send(peer, message));
    }

    /** Whether this replica holds the batch of a lock. If it does not, it starts to fetch it from the given peer. */
    public boolean holds(QuorumCertificate lock, int holder) {
        return find(lock.digest(), List.of(holder), true) != null;
    }

    /** Whether rule 10 forbids this replica to propose or send WRITE in the open instance. */
    public boolean isFenced() {
        // A follower in the crash model sends nothing that it has not synced, so it has nothing to forget.
        return (view.quorum().byzantine() || leader() == self.id())
                && journal.fence().bars(view.number(), regency(), instance);
    }

    /** Whether this replica has proposed or voted in the open instance, in the current regency. */
    public boolean isUnderWay() {
        return !sent.isEmpty();
    }

    /** The last instance that this replica has locked or decided. */
    public long reached() {
        return instance - 1 + (journal.votes().lock() == null ? 0 : 1);
    }

    /**
     * The last ACCEPT that this replica has sent. Its lock is synced and will be reported to every later leader, so a
     * tentative reply to a client may rely on it.
     */
    public @Nullable VoteSubject accepted() {
        return accepted;
    }

    /** Finds the batch that a certificate is for. Every correct replica that voted for it holds it. */
    private @Nullable Batch find(QuorumCertificate certificate) {
        List<Integer> voters = new ArrayList<>(certificate.votes().size());
        for (Vote vote : certificate.votes()) {
            voters.add(vote.voter());
        }
        return find(certificate.digest(), voters, false);
    }

    private @Nullable Batch find(Digest digest, List<Integer> holders, boolean urgent) {
        return batches.assemble(digest, collector.proposalOf(digest), holders, urgent);
    }

    private long regency() {
        return journal.regency().number();
    }

    private int leader() {
        return view.leader(regency());
    }
}
