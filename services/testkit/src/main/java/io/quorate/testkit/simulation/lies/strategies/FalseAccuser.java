package io.quorate.testkit.simulation.lies.strategies;

import io.quorate.message.PeerMessage;
import io.quorate.protocol.vote.Equivocation;
import io.quorate.protocol.vote.SignedVote;
import io.quorate.protocol.vote.Vote;
import io.quorate.protocol.vote.VoteSubject;
import io.quorate.testkit.simulation.lies.Liar;
import io.quorate.testkit.simulation.lies.LiarTools;
import io.quorate.testkit.simulation.lies.Lie;
import io.quorate.testkit.simulation.world.SentMessage;

/** Accuses correct replicas of equivocation, with real votes that do not conflict, or with one that is made up. */
final class FalseAccuser implements Liar {
    private final LiarTools tools;
    private final double rate;

    FalseAccuser(LiarTools tools, double rate) {
        this.tools = tools;
        this.rate = rate;
    }

    @Override
    public boolean admit(SentMessage incoming) {
        if (incoming.message() instanceof PeerMessage.Ballot ballot && tools.chance(rate / 4)) {
            SignedVote real = new SignedVote(ballot.subject(), new Vote(incoming.from(), ballot.signature()));
            SignedVote other = other(real);
            tools.send(
                    tools.pick(tools.peers()),
                    tools.chance(0.5)
                            ? new PeerMessage.Testimony(other)
                            : new PeerMessage.Accusation(new Equivocation(real, other)));
            tools.count(Lie.FALSE_ACCUSATION);
        }
        return true;
    }

    private SignedVote other(SignedVote real) {
        VoteSubject cast = real.subject();
        VoteSubject earlier = tools.pick(tools.seenMessages().subjects());
        Vote vote =
                tools.seenMessages().votesOn(earlier).getOrDefault(real.vote().voter(), real.vote());
        return tools.chance(0.5)
                ? new SignedVote(earlier, vote)
                : new SignedVote(
                        new VoteSubject(cast.kind(), cast.view(), cast.regency(), cast.instance(), earlier.digest()),
                        vote);
    }
}
