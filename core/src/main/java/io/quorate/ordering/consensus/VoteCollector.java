package io.quorate.ordering.consensus;

import static java.util.Objects.requireNonNull;

import io.quorate.chain.Certificate;
import io.quorate.chain.Equivocation;
import io.quorate.chain.Notary;
import io.quorate.chain.SignedVote;
import io.quorate.chain.Subject;
import io.quorate.chain.Vote;
import io.quorate.crypto.Digest;
import io.quorate.membership.Member;
import io.quorate.membership.View;
import io.quorate.message.PeerMessage;
import io.quorate.message.PeerMessage.Ballot;
import io.quorate.message.PeerMessage.Propose;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.BiPredicate;
import java.util.function.ObjIntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Collects proposals and votes for the open instance and, since they may overtake it, for some instances after it.
 * Whether to vote is the caller's decision.
 */
final class VoteCollector {
    /** Messages further ahead are dropped; catch-up brings their decisions. */
    private static final int INSTANCES_AHEAD = 256;

    private static final class Round {
        final Map<Integer, Propose> proposals = new TreeMap<>();
        final VoteTally writes = new VoteTally();
        final VoteTally accepts = new VoteTally();

        @Nullable
        Certificate proof;
    }

    private final LocalReplica self;
    private final Notary notary;
    private final NavigableMap<Long, Round> rounds = new TreeMap<>();
    /** The WRITEs of recent instances, for a follower that finds out late that it was told something else. */
    private final NavigableMap<Long, VoteTally> pastWrites = new TreeMap<>();

    private final ObjIntConsumer<Equivocation> onContradiction;
    private final Map<Integer, Long> heldBytes = new HashMap<>();

    /** What one sender's proposals for later instances may hold. */
    private final long mostBytesAhead;

    private View view;
    private long instance;

    /** Votes that contradict each other are reported with its sender, and the later one's signature unchecked. */
    VoteCollector(
            LocalReplica self,
            Notary notary,
            View view,
            long instance,
            long mostBytesAhead,
            ObjIntConsumer<Equivocation> onContradiction) {
        this.onContradiction = onContradiction;
        this.self = self;
        this.notary = notary;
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
     * Drops what was said ahead of time, unless it is about the new view and its sender has kept its keys. Only a
     * sender's latest word is kept, so a faulty replica that named a far view or regency would otherwise silence the
     * replica that takes over its id. Correct replicas repeat whatever is still needed.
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
     * Keeps a proposal, within a limit for each sender.
     *
     * @param leads whether the sender leads this replica's regency. Only then is there always room for the next two.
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
            VoteTally tally = ballot.subject().kind() == Subject.Kind.WRITE ? round.writes : round.accepts;
            tally.add(voter, ballot, voter == self.id());
        }
    }

    /** Compares a vote with what its voter has told this replica. It counts toward no quorum. */
    void onTestimony(int sender, SignedVote vote) {
        var unused = compare(sender, vote);
    }

    /** Returns false if what the voter said before turns out to be forged, which is no fault of any witness's. */
    private boolean compare(int sender, SignedVote vote) {
        VoteTally tally = tally(vote.subject().kind(), vote.subject().instance());
        SignedVote known = tally == null ? null : tally.of(vote.vote().voter());
        if (tally == null
                || known == null
                || !known.contradicts(vote)
                || known.subject().view() != view.number()) {
            return true;
        }
        if (!notary.isGenuine(view, known.subject(), known.vote())) {
            tally.remove(known.vote().voter());
            return false;
        }
        onContradiction.accept(new Equivocation(known, vote), sender);
        return true;
    }

    /** Looks for those who told this replica one thing and the deciding quorum another. Call it before moving on. */
    void compareVotesWith(Certificate decision) {
        decision.votes().forEach(vote -> onTestimony(vote.voter(), new SignedVote(decision.subject(), vote)));
        VoteTally writes = tally(Subject.Kind.WRITE, instance);
        SignedVote leaders = writes == null ? null : writes.of(view.leader(decision.regency()));
        if (leaders != null
                && leaders.subject().regency() == decision.regency()
                && !leaders.subject().digest().equals(decision.digest())
                && notary.isGenuine(view, leaders.subject(), leaders.vote())) {
            self.broadcast(new PeerMessage.Testimony(leaders));
        }
    }

    private @Nullable VoteTally tally(Subject.Kind kind, long about) {
        Round round = rounds.get(about);
        return round == null ? pastWrites.get(about) : kind == Subject.Kind.WRITE ? round.writes : round.accepts;
    }

    /** Takes a whole ACCEPT certificate, which counts if it is for the open instance. */
    void onProof(int sender, Certificate decision) {
        Round round = decision.instance() == instance ? round(instance) : null;
        if (round == null || round.proof != null) {
            return;
        }
        if (notary.isValid(view, Subject.Kind.ACCEPT, decision)) {
            round.proof = decision;
        } else {
            self.reject(sender);
        }
    }

    /** What this regency's leader proposed for the open instance. */
    @Nullable
    Propose leadersProposal(long regency) {
        Round round = rounds.get(instance);
        Propose proposal = round == null ? null : round.proposals.get(view.leader(regency));
        return proposal != null && proposal.view() == view.number() && proposal.regency() == regency ? proposal : null;
    }

    /** Anyone's proposal of this batch for the open instance. */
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
    Certificate writeCertificate(long regency) {
        Round round = rounds.get(instance);
        return round == null
                ? null
                : round.writes.certificate(view, subject -> subject.regency() == regency, notary, self::reject);
    }

    /** An ACCEPT certificate decides in whatever regency it was made. */
    @Nullable
    Certificate acceptCertificate() {
        Round round = rounds.get(instance);
        if (round != null && round.proof != null) {
            return round.proof;
        }
        return round == null ? null : round.accepts.certificate(view, subject -> true, notary, self::reject);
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
