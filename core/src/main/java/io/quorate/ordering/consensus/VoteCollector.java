package io.quorate.ordering.consensus;

import static java.util.Objects.requireNonNull;

import io.quorate.crypto.Digest;
import io.quorate.membership.Member;
import io.quorate.membership.View;
import io.quorate.message.PeerMessage;
import io.quorate.message.PeerMessage.Ballot;
import io.quorate.message.PeerMessage.Propose;
import io.quorate.protocol.vote.Equivocation;
import io.quorate.protocol.vote.QuorumCertificate;
import io.quorate.protocol.vote.SignedVote;
import io.quorate.protocol.vote.Vote;
import io.quorate.protocol.vote.VoteSignatures;
import io.quorate.protocol.vote.VoteSubject;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.BiPredicate;
import java.util.function.ObjIntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Stores the proposals and votes that arrive, and forms certificates from them. It never decides whether this replica
 * votes; {@link Consensus} does.
 *
 * <p>A faster peer's messages for later instances may arrive before the open instance is decided, so they are kept too.
 * The number of instances and the bytes of each sender's proposals are limited, so that a faulty replica cannot fill
 * the heap. Every vote is also compared with the same replica's earlier vote, to find replicas that contradict
 * themselves.
 */
final class VoteCollector {
    /**
     * Messages for instances further ahead than this are dropped. A replica that is so far behind fetches the decisions
     * instead.
     */
    private static final int INSTANCES_AHEAD = 256;

    /** The messages of one instance. */
    private static final class Round {
        final Map<Integer, Propose> proposals = new TreeMap<>();
        final VoteTally writes = new VoteTally();
        final VoteTally accepts = new VoteTally();

        @Nullable
        QuorumCertificate proof;
    }

    private final ReplicaContext self;
    private final VoteSignatures signatures;
    private final NavigableMap<Long, Round> rounds = new TreeMap<>();
    /**
     * The WRITEs of recently decided instances, kept so that a contradicting vote that is passed on late can still be
     * matched.
     */
    private final NavigableMap<Long, VoteTally> pastWrites = new TreeMap<>();

    private final ObjIntConsumer<Equivocation> onContradiction;
    private final Map<Integer, Long> heldBytes = new HashMap<>();

    /** How many bytes of one sender's proposals are kept. */
    private final long mostBytesAhead;

    private View view;
    private long instance;

    /**
     * Opens the given instance.
     *
     * @param onContradiction is given two votes that contradict each other, and the peer that sent the second. The
     *     signature of the second has not been checked.
     */
    VoteCollector(
            ReplicaContext self,
            VoteSignatures signatures,
            View view,
            long instance,
            long mostBytesAhead,
            ObjIntConsumer<Equivocation> onContradiction) {
        this.onContradiction = onContradiction;
        this.self = self;
        this.signatures = signatures;
        this.view = view;
        this.instance = instance;
        this.mostBytesAhead = mostBytesAhead;
    }

    static boolean isLater(long view, long regency, long otherView, long otherRegency) {
        return view != otherView ? view > otherView : regency > otherRegency;
    }

    /** Moves on to a later instance. */
    void open(View inView, long next) {
        instance = next;

        while (!rounds.isEmpty() && rounds.firstKey() < next) {
            Map.Entry<Long, Round> past = rounds.pollFirstEntry();
            past.getValue().proposals.forEach((sender, proposal) -> hold(sender, -size(proposal)));
            pastWrites.put(past.getKey(), past.getValue().writes);
        }
        pastWrites.headMap(next - INSTANCES_AHEAD).clear();
        if (inView.number() != view.number()) {
            forgetAllBut(inView);
        }
        view = inView;
    }

    /**
     * Drops the messages for later instances, except those that name the new view and whose sender has kept its keys.
     * Only each sender's latest message is stored, so a faulty replica that named a distant view or regency would
     * otherwise block the messages of the replica that takes over its id. Correct replicas repeat whatever is still
     * needed.
     */
    private void forgetAllBut(View next) {
        BiPredicate<Integer, Long> stale = (sender, namedView) -> {
            Member before = view.listed(sender);
            return namedView != next.number() || before == null || !next.lists(before);
        };
        for (Round round : rounds.values()) {
            round.writes.removeIf(stale);
            round.accepts.removeIf(stale);
            for (int sender : List.copyOf(round.proposals.keySet())) {
                Propose proposal = requireNonNull(round.proposals.get(sender));
                if (stale.test(sender, proposal.view())) {
                    round.proposals.remove(sender);
                    hold(sender, -size(proposal));
                }
            }
        }
    }

    /**
     * Stores a proposal, unless its sender has used up its limit in bytes. Within one regency the sender's first
     * proposal is the one that is kept.
     *
     * @param leads whether the sender leads this replica's regency. The leader's proposals for the open instance
     *     and the next are exempt from the limit.
     */
    void onPropose(int sender, Propose proposal, boolean leads) {
        long proposed = proposal.header().instance();
        Round round = round(proposed);
        if (round == null
                || (!(leads && proposed <= instance + 1)
                        && heldBytes.getOrDefault(sender, 0L) + size(proposal) > mostBytesAhead)) {
            return;
        }
        Propose before = round.proposals.get(sender);
        if (before == null || isLater(proposal.view(), proposal.regency(), before.view(), before.regency())) {
            round.proposals.put(sender, proposal);
            hold(sender, size(proposal) - (before == null ? 0 : size(before)));
        }
    }

    /** Takes a WRITE or an ACCEPT. */
    void onBallot(int voter, Ballot ballot) {
        if (!compare(voter, new SignedVote(ballot.subject(), new Vote(voter, ballot.signature())))) {
            self.reject(voter);
        }
        Round round = round(ballot.subject().instance());
        if (round != null) {
            VoteTally tally = ballot.subject().kind() == VoteSubject.Kind.WRITE ? round.writes : round.accepts;
            tally.add(voter, ballot, voter == self.id());
        }
    }

    /** Compares a vote with what its voter has told this replica. It counts toward no quorum. */
    void onTestimony(int sender, SignedVote vote) {
        var unused = compare(sender, vote);
    }

    /**
     * Reports a contradiction between this vote and the one that is stored for the same voter. If the stored vote turns
     * out to be forged, it is removed and false is returned. That is the voter's fault, and not that of a peer which
     * passed the new vote on.
     */
    private boolean compare(int sender, SignedVote vote) {
        VoteTally tally = tally(vote.subject().kind(), vote.subject().instance());
        SignedVote known = tally == null ? null : tally.of(vote.vote().voter());
        if (tally == null
                || known == null
                || !known.contradicts(vote)
                || known.subject().view() != view.number()) {
            return true;
        }
        if (!signatures.isGenuine(view, known.subject(), known.vote())) {
            tally.remove(known.vote().voter());
            return false;
        }
        onContradiction.accept(new Equivocation(known, vote), sender);
        return true;
    }

    /**
     * Compares the votes of a decision with those stored here. If the leader sent this replica a WRITE for another
     * batch, that vote is passed on to all peers, which may hold the vote that it contradicts.
     */
    void compareVotesWith(QuorumCertificate decision) {
        decision.votes().forEach(vote -> onTestimony(vote.voter(), new SignedVote(decision.subject(), vote)));
        VoteTally writes = tally(VoteSubject.Kind.WRITE, instance);
        SignedVote leaders = writes == null ? null : writes.of(view.leader(decision.regency()));
        if (leaders != null
                && leaders.subject().regency() == decision.regency()
                && !leaders.subject().digest().equals(decision.digest())
                && signatures.isGenuine(view, leaders.subject(), leaders.vote())) {
            self.broadcast(new PeerMessage.Testimony(leaders));
        }
    }

    private @Nullable VoteTally tally(VoteSubject.Kind kind, long about) {
        Round round = rounds.get(about);
        return round == null ? pastWrites.get(about) : kind == VoteSubject.Kind.WRITE ? round.writes : round.accepts;
    }

    /** Takes a whole ACCEPT certificate, which counts if it is for the open instance. */
    void onProof(int sender, QuorumCertificate decision) {
        Round round = decision.instance() == instance ? round(instance) : null;
        if (round == null || round.proof != null) {
            return;
        }
        if (signatures.isValid(view, VoteSubject.Kind.ACCEPT, decision)) {
            round.proof = decision;
        } else {
            self.reject(sender);
        }
    }

    /** Returns what the leader of this regency proposed for the open instance, or null. */
    @Nullable
    Propose leadersProposal(long regency) {
        Round round = rounds.get(instance);
        Propose proposal = round == null ? null : round.proposals.get(view.leader(regency));
        return proposal != null && proposal.view() == view.number() && proposal.regency() == regency ? proposal : null;
    }

    /** Returns any replica's proposal of this batch for the open instance, or null. */
    @Nullable
    Propose proposalOf(Digest batch) {
        Round round = rounds.get(instance);
        if (round != null) {
            for (Propose proposal : round.proposals.values()) {
                if (proposal.header().digest().equals(batch)) {
                    return proposal;
                }
            }
        }
        return null;
    }

    @Nullable
    QuorumCertificate writeCertificate(long regency) {
        Round round = rounds.get(instance);
        return round == null
                ? null
                : round.writes.certificate(view, subject -> subject.regency() == regency, signatures, self::reject);
    }

    /** Returns an ACCEPT certificate of any regency for the open instance, or null. */
    @Nullable
    QuorumCertificate acceptCertificate() {
        Round round = rounds.get(instance);
        if (round != null && round.proof != null) {
            return round.proof;
        }
        return round == null ? null : round.accepts.certificate(view, subject -> true, signatures, self::reject);
    }

    private @Nullable Round round(long number) {
        return number < instance || number > instance + INSTANCES_AHEAD
                ? null
                : rounds.computeIfAbsent(number, absent -> new Round());
    }

    private void hold(int sender, long bytes) {
        heldBytes.merge(sender, bytes, Long::sum);
    }

    private static long size(Propose proposal) {
        return proposal.encodedBytes();
    }
}
