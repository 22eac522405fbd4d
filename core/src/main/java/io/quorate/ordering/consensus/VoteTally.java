package io.quorate.ordering.consensus;

import io.quorate.membership.Quorum;
import io.quorate.membership.View;
import io.quorate.message.PeerMessage.Ballot;
import io.quorate.protocol.vote.QuorumCertificate;
import io.quorate.protocol.vote.SignedVote;
import io.quorate.protocol.vote.Vote;
import io.quorate.protocol.vote.VoteSignatures;
import io.quorate.protocol.vote.VoteSubject;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiPredicate;
import java.util.function.IntConsumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The WRITEs or the ACCEPTs of one instance. It holds one vote for each replica: the first that the replica cast in the
 * latest view and regency that it has named. So a repeated vote never counts twice.
 *
 * <p>Signatures are checked only when enough votes agree to make a quorum, and only until the quorum is reached,
 * because checking them is the main cost of an instance.
 */
final class VoteTally {
    private static final class Cast {
        final VoteSubject subject;
        final Vote vote;
        boolean verified;

        Cast(VoteSubject subject, Vote vote, boolean verified) {
            this.subject = subject;
            this.vote = vote;
            this.verified = verified;
        }
    }

    private final Map<Integer, Cast> casts = new TreeMap<>();

    void add(int voter, Ballot ballot, boolean own) {
        VoteSubject subject = ballot.subject();
        Cast before = casts.get(voter);
        if (before == null
                || VoteCollector.isLater(
                        subject.view(), subject.regency(), before.subject.view(), before.subject.regency())) {
            casts.put(voter, new Cast(subject, new Vote(voter, ballot.signature()), own));
        }
    }

    /** Returns the vote that is stored for this replica. Its signature may not have been checked. */
    @Nullable
    SignedVote of(int voter) {
        Cast cast = casts.get(voter);
        return cast == null ? null : new SignedVote(cast.subject, cast.vote);
    }

    /** Drops each vote for which the test is true. The test is given the voter and the view that the vote names. */
    void removeIf(BiPredicate<Integer, Long> stale) {
        casts.values().removeIf(cast -> stale.test(cast.vote.voter(), cast.subject.view()));
    }

    void remove(int voter) {
        casts.remove(voter);
    }

    /**
     * Rule 3 of {@link Consensus}. Returns a quorum of verified votes on one wanted subject, or null. A vote that turns
     * out to be forged is dropped, and its sender is reported.
     */
    @Nullable
    QuorumCertificate certificate(
            View view, Predicate<VoteSubject> wanted, VoteSignatures signatures, IntConsumer onForgery) {
        Quorum quorum = view.quorum();
        if (!quorum.reachedBy(casts.keySet())) {
            return null;
        }
        Map<VoteSubject, List<Cast>> groups = new LinkedHashMap<>();
        for (Cast cast : casts.values()) {
            if (cast.subject.view() == view.number() && wanted.test(cast.subject)) {
                List<Cast> group = groups.computeIfAbsent(cast.subject, subject -> new ArrayList<>());
                group.add(cast.verified ? 0 : group.size(), cast);
            }
        }
        for (List<Cast> group : groups.values()) {
            int claimed = 0;
            for (Cast cast : group) {
                claimed += quorum.weightOf(cast.vote.voter());
            }
            if (!quorum.reachedByWeight(claimed)) {
                continue;
            }
            List<Vote> votes = new ArrayList<>();
            int weight = 0;
            for (Cast cast : group) {
                cast.verified = cast.verified || signatures.isGenuine(view, cast.subject, cast.vote);
                if (!cast.verified) {
                    casts.remove(cast.vote.voter());
                    onForgery.accept(cast.vote.voter());
                    continue;
                }
                votes.add(cast.vote);
                weight += quorum.weightOf(cast.vote.voter());
                if (quorum.reachedByWeight(weight)) {
                    return new QuorumCertificate(cast.subject, votes);
                }
            }
        }
        return null;
    }
}
