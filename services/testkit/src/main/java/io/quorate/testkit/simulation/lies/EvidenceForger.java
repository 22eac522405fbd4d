package io.quorate.testkit.simulation.lies;

import io.quorate.chain.Certificate;
import io.quorate.chain.Subject;
import io.quorate.chain.Vote;
import io.quorate.membership.Quorum;
import io.quorate.message.Message;
import io.quorate.message.PeerMessage;
import io.quorate.message.ReplyMessage;
import io.quorate.testkit.simulation.world.Envelope;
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
final class EvidenceForger implements Liar {
    private final Means means;
    private final double rate;

    EvidenceForger(Means means, double rate) {
        this.means = means;
        this.rate = rate;
    }

    /**
     * Forges certificates for what the peers are voting on. A deceived peer already holds that batch, so it could
     * really decide it.
     */
    @Override
    public boolean admit(Envelope incoming) {
        if (incoming.message() instanceof PeerMessage.Ballot ballot
                && incoming.is(Subject.Kind.WRITE)
                && means.chance(rate / 2)) {
            offer(new PeerMessage.History(forge(means, ballot.subject().as(Subject.Kind.ACCEPT))));
        } else if (incoming.message() instanceof PeerMessage.Ballot ballot
                && !incoming.is(Subject.Kind.WRITE)
                && !means.members().heavy().isEmpty()
                && means.chance(rate)) {
            Certificate light = light(means, ballot.subject());
            offer(incoming.is(Subject.Kind.STOP) ? new PeerMessage.Stops(light) : new PeerMessage.History(light));
        } else if (incoming.message() instanceof PeerMessage.Ballot ballot
                && incoming.is(Subject.Kind.STOP)
                && !means.members().learners().isEmpty()) {
            offer(new PeerMessage.Stops(forge(means, ballot.subject())));
        }
        return true;
    }

    @Override
    public void onTick() {
        if (means.chance(rate)) {
            ReplyMessage.StatusReport status = means.status();
            long regency = status.regency() + means.random().nextInt(1, 5);
            offer(new PeerMessage.Stops(forge(means, Subject.stop(status.view(), regency))));
        }
    }

    private void offer(Message evidence) {
        means.send(means.pick(means.peers()), evidence);
        means.count(Lie.MIXED_EVIDENCE);
    }

    /**
     * Makes a certificate of real votes whose weight falls short of a quorum, though their number may look sufficient.
     */
    private static Certificate light(Means means, Subject wanted) {
        Quorum quorum = means.members().quorum();
        Map<Integer, Vote> votes = new TreeMap<>(means.dossier().votesOn(wanted));
        votes.put(means.self(), means.sign(wanted));
        for (int heavy : quorum.heavy()) {
            if (quorum.reachedBy(votes.keySet())) {
                votes.remove(heavy);
            }
        }
        return new Certificate(wanted, List.copyOf(votes.values()));
    }

    /**
     * Makes a certificate from the real votes that the liar has seen, at least one short of a quorum, and fills it up
     * with invalid ones.
     */
    static Certificate forge(Means means, Subject wanted) {
        int quorum = means.members().quorum().fewest();
        Vote own = means.sign(wanted);
        List<Vote> votes = new ArrayList<>(List.of(own));
        means.dossier().votesOn(wanted).values().stream()
                .filter(vote -> vote.voter() != own.voter())
                .limit(quorum - 2L)
                .forEach(votes::add);
        List<Vote> learners = means.learnersVotes(wanted);
        if (!learners.isEmpty() && means.chance(0.75)) {
            learners.stream().filter(vote -> vote.voter() != own.voter()).forEach(votes::add);
            return new Certificate(wanted, votes);
        }
        List<Integer> missing = means.peers().stream()
                .filter(peer -> votes.stream().noneMatch(vote -> vote.voter() == peer))
                .toList();
        List<Subject> similar = similar(means, wanted);
        int way = means.random().nextInt(8);
        for (int peer : missing) {
            Vote filler = switch (way) {
                case 0 -> null;
                case 1 -> own;
                case 2 -> new Vote(peer, own.signature());
                case 3 -> new Vote(peer + 1000, own.signature());
                default ->
                    similar.isEmpty()
                            ? null
                            : means.dossier().votesOn(means.pick(similar)).get(peer);
            };
            if (filler != null && votes.size() < quorum) {
                votes.add(filler);
            }
        }
        return new Certificate(wanted, votes);
    }

    /** The subjects with votes on them that differ least from this one. */
    private static List<Subject> similar(Means means, Subject wanted) {
        NavigableMap<Long, List<Subject>> byDifferences = new TreeMap<>();
        for (Subject other : means.dossier().subjects()) {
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
        Map.Entry<Long, List<Subject>> nearest = byDifferences.higherEntry(0L);
        return nearest == null ? List.of() : nearest.getValue();
    }
}
