package io.quorate.testkit.simulation.lies;

import io.quorate.chain.Equivocation;
import io.quorate.chain.SignedVote;
import io.quorate.chain.Subject;
import io.quorate.chain.Vote;
import io.quorate.message.PeerMessage;
import io.quorate.testkit.simulation.world.Envelope;

/** Accuses correct replicas of equivocation, with real votes that do not conflict, or with one that is made up. */
final class Slanderer implements Liar {
    private final Means means;
    private final double rate;

    Slanderer(Means means, double rate) {
        this.means = means;
        this.rate = rate;
    }

    @Override
    public boolean admit(Envelope incoming) {
        if (incoming.message() instanceof PeerMessage.Ballot ballot && means.chance(rate / 4)) {
            SignedVote real = new SignedVote(ballot.subject(), new Vote(incoming.from(), ballot.signature()));
            SignedVote other = other(real);
            means.send(
                    means.pick(means.peers()),
                    means.chance(0.5)
                            ? new PeerMessage.Testimony(other)
                            : new PeerMessage.Accusation(new Equivocation(real, other)));
            means.count(Lie.FALSE_ACCUSATION);
        }
        return true;
    }

    private SignedVote other(SignedVote real) {
        Subject cast = real.subject();
        Subject earlier = means.pick(means.dossier().subjects());
        Vote vote = means.dossier().votesOn(earlier).getOrDefault(real.vote().voter(), real.vote());
        return means.chance(0.5)
                ? new SignedVote(earlier, vote)
                : new SignedVote(
                        new Subject(cast.kind(), cast.view(), cast.regency(), cast.instance(), earlier.digest()), vote);
    }
}
