package io.quorate.testkit.simulation.lies.strategies;

import io.quorate.membership.Quorum;
import io.quorate.message.Message;
import io.quorate.message.PeerMessage;
import io.quorate.message.ReplyMessage;
import io.quorate.protocol.vote.QuorumCertificate;
import io.quorate.protocol.vote.Vote;
import io.quorate.protocol.vote.VoteSubject;
import io.quorate.testkit.simulation.lies.Liar;
import io.quorate.testkit.simulation.lies.LiarTools;
import io.quorate.testkit.simulation.lies.Lie;
import io.quorate.testkit.simulation.world.SentMessage;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Sends certificates for decisions and regencies that no quorum has voted for. They mix real votes with repeated votes,
 * votes under false ids, learners' votes, or votes on a similar subject. Each mixture would get past one missing check
 * in a correct replica.
 */
final class CertificateForger implements Liar {
    private final LiarTools tools;
    private final double rate;

    CertificateForger(LiarTools tools, double rate) {
        this.tools = tools;
        this.rate = rate;
    }

    /**
     * Forges certificates for what the peers are voting on. A deceived peer already holds that batch, so it could
     * really decide it.
     */
    @Override
    public boolean admit(SentMessage incoming) {
        if (incoming.message() instanceof PeerMessage.Ballot ballot
                && incoming.is(VoteSubject.Kind.WRITE)
                && tools.chance(rate / 2)) {
            offer(new PeerMessage.History(forge(tools, ballot.subject().as(VoteSubject.Kind.ACCEPT))));
        } else if (incoming.message() instanceof PeerMessage.Ballot ballot
                && !incoming.is(VoteSubject.Kind.WRITE)
                && !tools.members().heavy().isEmpty()
                && tools.chance(rate)) {
            QuorumCertificate light = light(tools, ballot.subject());
            offer(incoming.is(VoteSubject.Kind.STOP) ? new PeerMessage.Stops(light) : new PeerMessage.History(light));
        } else if (incoming.message() instanceof PeerMessage.Ballot ballot
                && incoming.is(VoteSubject.Kind.STOP)
                && !tools.members().learners().isEmpty()) {
            offer(new PeerMessage.Stops(forge(tools, ballot.subject())));
        }
        return true;
    }

    @Override
    public void onTick() {
        if (tools.chance(rate)) {
            ReplyMessage.StatusReport status = tools.status();
            long regency = status.regency() + tools.random().nextInt(1, 5);
            offer(new PeerMessage.Stops(forge(tools, VoteSubject.stop(status.view(), regency))));
        }
    }

    private void offer(Message evidence) {
        tools.send(tools.pick(tools.peers()), evidence);
        tools.count(Lie.MIXED_EVIDENCE);
    }

    /**
     * Makes a certificate of real votes whose weight falls short of a quorum, though their number may look sufficient.
     */
    private static QuorumCertificate light(LiarTools tools, VoteSubject wanted) {
        Quorum quorum = tools.members().quorum();
        Map<Integer, Vote> votes = new TreeMap<>(tools.seenMessages().votesOn(wanted));
        votes.put(tools.self(), tools.sign(wanted));
        for (int heavy : quorum.heavy()) {
            if (quorum.reachedBy(votes.keySet())) {
                votes.remove(heavy);
            }
        }
        return new QuorumCertificate(wanted, List.copyOf(votes.values()));
    }

    /**
     * Makes a certificate from the real votes that the liar has seen, at least one short of a quorum, and fills it up
     * with invalid ones.
     */
    static QuorumCertificate forge(LiarTools tools, VoteSubject wanted) {
        int quorum = tools.members().quorum().fewest();
        Vote own = tools.sign(wanted);
        List<Vote> votes = new ArrayList<>(List.of(own));
        tools.seenMessages().votesOn(wanted).values().stream()
                .filter(vote -> vote.voter() != own.voter())
                .limit(quorum - 2L)
                .forEach(votes::add);
        List<Vote> learners = tools.learnersVotes(wanted);
        if (!learners.isEmpty() && tools.chance(0.75)) {
            learners.stream().filter(vote -> vote.voter() != own.voter()).forEach(votes::add);
            return new QuorumCertificate(wanted, votes);
        }
        List<Integer> missing = tools.peers().stream()
                .filter(peer -> votes.stream().noneMatch(vote -> vote.voter() == peer))
                .toList();
        List<VoteSubject> similar = similar(tools, wanted);
        int way = tools.random().nextInt(8);
        for (int peer : missing) {
            Vote filler = switch (way) {
                case 0 -> null;
                case 1 -> own;
                case 2 -> new Vote(peer, own.signature());
                case 3 -> new Vote(peer + 1000, own.signature());
                default ->
                    similar.isEmpty()
                            ? null
                            : tools.seenMessages().votesOn(tools.pick(similar)).get(peer);
            };
            if (filler != null && votes.size() < quorum) {
                votes.add(filler);
            }
        }
        return new QuorumCertificate(wanted, votes);
    }

    /** The subjects with votes on them that differ least from this one. */
    private static List<VoteSubject> similar(LiarTools tools, VoteSubject wanted) {
        NavigableMap<Long, List<VoteSubject>> byDifferences = new TreeMap<>();
        for (VoteSubject other : tools.seenMessages().subjects()) {
            long differences = Stream.of(
                            other.kind() != wanted.kind(),
                            other.view() != wanted.view(),
                            other.regency() != wanted.regency(),
                            other.instance() != wanted.instance(),
                            !other.digest().equals(wanted.digest()))
                    .filter(differs -> differs)
                    .count();
            byDifferences
                    .computeIfAbsent(differences, absent -> new ArrayList<>())
                    .add(other);
        }
        Map.Entry<Long, List<VoteSubject>> nearest = byDifferences.higherEntry(0L);
        return nearest == null ? List.of() : nearest.getValue();
    }
}
