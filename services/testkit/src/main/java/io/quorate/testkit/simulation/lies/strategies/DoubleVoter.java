package io.quorate.testkit.simulation.lies.strategies;

import io.quorate.message.Message;
import io.quorate.message.PeerMessage;
import io.quorate.protocol.vote.VoteSubject;
import io.quorate.testkit.simulation.lies.Liar;
import io.quorate.testkit.simulation.lies.LiarTools;
import io.quorate.testkit.simulation.lies.Lie;
import io.quorate.testkit.simulation.world.SentMessage;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Sends each peer a WRITE and an ACCEPT for whichever batch that peer proposes or votes for. This helps an equivocating
 * leader to collect quorums for two batches.
 */
final class DoubleVoter implements Liar {
    private record Echo(int peer, VoteSubject subject) {}

    private final LiarTools tools;
    /** The votes that have been sent. Each is sent once, or two such liars would answer each other for ever. */
    private final Set<Echo> sent = new HashSet<>();

    DoubleVoter(LiarTools tools) {
        this.tools = tools;
    }

    @Override
    public boolean admit(SentMessage incoming) {
        if (incoming.message() instanceof PeerMessage.Propose proposal) {
            echo(incoming.from(), FalseProposer.write(proposal));
        } else if (incoming.message() instanceof PeerMessage.Ballot ballot && incoming.is(VoteSubject.Kind.WRITE)) {
            echo(incoming.from(), ballot.subject());
        }
        return true;
    }

    /**
     * Drops the replica's own votes. Peers count only a voter's first vote, so the honest ones would displace the lies.
     */
    @Override
    public List<Message> rewrite(SentMessage outgoing) {
        return outgoing.is(VoteSubject.Kind.WRITE) || outgoing.is(VoteSubject.Kind.ACCEPT)
                ? List.of()
                : List.of(outgoing.message());
    }

    private void echo(int peer, VoteSubject write) {
        if (sent.add(new Echo(peer, write))) {
            tools.send(peer, tools.ballot(write));
            tools.send(peer, tools.ballot(write.as(VoteSubject.Kind.ACCEPT)));
            tools.count(Lie.DOUBLE_VOTE);
        }
    }
}
